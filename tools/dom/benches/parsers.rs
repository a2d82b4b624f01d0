//! Compares parsers on the article pages, for speed and for the words that they keep.

use std::hint::black_box;
use std::time::Instant;

use mpp_corpus::{Overlap, Page, Set, mean, words};
use mpp_dom::{Document, Node};

const ROUNDS: usize = 20;
const NOT_TEXT: [&str; 6] = ["head", "script", "style", "noscript", "template", "iframe"];

fn main() -> std::io::Result<()> {
    let pages = Set::Articles.load()?;
    let tl = |html| tl::parse(html, tl::ParserOptions::default()).ok();
    let html5ever = |html| Document::parse_with_html5ever(html, true);
    let ours = |html| Document::parse(html).ok();
    let right: Vec<_> = pages.iter().map(|page| text_of(&html5ever(&page.html))).collect();
    println!(
        "| Parser | MB/s | Words kept | Pages that lose over 90% | Words that are not the page's |"
    );
    println!("|---|---|---|---|---|");
    report("`tl`", &pages, &right, tl, |dom| dom.as_ref().map(text_of_tl).unwrap_or_default());
    report("html5ever", &pages, &right, html5ever, text_of);
    report("mpp-dom", &pages, &right, ours, |document| {
        document.as_ref().map(text_of).unwrap_or_default()
    });
    Ok(())
}

fn report<'p, T>(
    name: &str,
    pages: &'p [Page],
    right: &[String],
    parse: impl Fn(&'p str) -> T,
    text: impl Fn(&T) -> String,
) {
    let time = |page: &'p Page| {
        let start = Instant::now();
        black_box(parse(black_box(&page.html)));
        start.elapsed().as_secs_f64()
    };
    let mut best = vec![f64::MAX; pages.len()];
    for _ in 0..ROUNDS {
        best.iter_mut().zip(pages).for_each(|(best, page)| *best = best.min(time(page)));
    }
    let speed = pages.iter().map(|page| page.html.len()).sum::<usize>() as f64
        / best.iter().sum::<f64>()
        / 1048576.0;
    let overlap = |(page, right): (&'p Page, &String)| {
        Overlap::of(words(&text(&parse(&page.html))), words(right))
    };
    let overlaps: Vec<_> = pages.iter().zip(right).map(overlap).collect();
    let kept = 100.0 * mean(overlaps.iter().filter_map(Overlap::recall));
    let ruined = overlaps.iter().filter_map(Overlap::recall).filter(|&kept| kept < 0.1).count();
    let foreign = 100.0 - 100.0 * mean(overlaps.iter().filter_map(Overlap::precision));
    println!("| {name} | {speed:.0} | {kept:.1}% | {ruined} of {} | {foreign:.1}% |", pages.len());
}

fn text_of(document: &Document<'_>) -> String {
    let is_text =
        |node: &Node<'_>| !node.ancestors().any(|ancestor| NOT_TEXT.contains(&ancestor.name()));
    let mut text = String::new();
    for node in document.root().descendants().filter(is_text) {
        // Where a run of text is split differs between tokenizers, and means nothing.
        let continues = node.previous_sibling().is_some_and(|previous| !previous.is_element());
        text.extend([if continues { "" } else { " " }, node.text().unwrap_or_default()]);
    }
    text
}

fn text_of_tl(dom: &tl::VDom<'_>) -> String {
    let (mut text, mut stack) = (String::new(), dom.children().to_vec());
    while let Some(handle) = stack.pop() {
        match handle.get(dom.parser()) {
            Some(tl::Node::Raw(raw)) => text.extend([" ", &raw.as_utf8_str()]),
            Some(tl::Node::Tag(tag))
                if !NOT_TEXT.contains(&&*tag.name().as_utf8_str().to_lowercase()) =>
            {
                stack.extend(tag.children().top().iter());
            }
            _ => {}
        }
    }
    text
}
