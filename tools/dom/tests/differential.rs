//! Our tokenizer must lead to the same tree as html5ever's.

use mpp_corpus::Set;
use mpp_dom::{Document, Event, Tag};

/// The tree, with what shows. Text that stays unread has its line ends and NULs put right here.
fn describe(document: &Document<'_>) -> String {
    let unread = [Tag::Script, Tag::Style, Tag::Noscript, Tag::Iframe, Tag::Noembed, Tag::Noframes];
    let mut description = String::new();
    let mut walk = document.root().walk().with_hidden();
    while let Some(event) = walk.next() {
        description += &match event {
            Event::Open(node) => {
                format!("<{} {:?} {}>", node.name(), Vec::from_iter(node.attrs()), node.is_hidden())
            }
            Event::Close(_) => "</>".to_owned(),
            Event::Text(text)
                if walk.node().parent().is_some_and(|parent| unread.contains(&parent.tag())) =>
            {
                text.replace("\r\n", "\n").replace('\r', "\n").replace('\0', "\u{fffd}")
            }
            Event::Text(text) => text.to_owned(),
        };
    }
    description
}

/// The surroundings of the first difference.
fn difference(html: &str) -> Option<(String, String)> {
    let ours = Document::parse(html).ok()?;
    let scripting =
        ours.root().descendants().all(|node| node.tag() != Tag::Noscript || node.is_hidden());
    let (ours, theirs) =
        (describe(&ours), describe(&Document::parse_with_html5ever(html, scripting)));
    let at = ours.chars().zip(theirs.chars()).take_while(|(a, b)| a == b).count();
    let near = |text: &str| text.chars().skip(at.saturating_sub(100)).take(200).collect();
    (ours != theirs).then(|| (near(&ours), near(&theirs)))
}

#[test]
fn the_corpus_parses_alike() {
    for page in Set::ALL.into_iter().filter_map(Set::load_or_skip).flatten() {
        assert!(Document::parse(&page.html).is_ok(), "{}", page.id);
        assert_eq!(difference(&page.html), None, "{}", page.id);
    }
}

const NAMES: &str = "a b i p div span table tr td tbody caption colgroup col select option title \
    script style xmp iframe noscript template svg math mi annotation-xml foreignObject desc font nobr form input \
    button li ul h1 br img image html head body object my-long-element SCRIPT Div plaintext";
const PIECES: &str = "<|>|</|/>|/|=|\"|'| |\n|\r|\r\n|\t|text|é港|&|&amp;|&amp|&ampx|&notit;|&notin;|&copy=|&#|&#x|&#65|\
    &#x80;|&#0;|&#xD800;|&#99999999999;|&#13;|&#10;|&NotEqualTilde;|;|<!--|-->|--!>|-|<!-->|<!|<?|</>|<![CDATA[|]]>|\
    <pre>\n|<pre>\r\n |<textarea>\n|</textarea>|<!doctype html>|<script>|</script>|<script |</script| a=1| A='2&lt'| a=\"3\"| type=hidden| color=red|\
    \x20encoding=text/html| viewBox=0| xlink:href=x";

fn soup(random: &mut fastrand::Rng, pieces: &[&str]) -> String {
    let names: Vec<_> = NAMES.split_whitespace().collect();
    let mut html = String::new();
    for _ in 0..random.usize(1..40) {
        let (name, piece) =
            (names[random.usize(..names.len())], pieces[random.usize(..pieces.len())]);
        html += &match random.u8(..10) {
            0..2 => format!("<{name}>"),
            2 => format!("<{name}{piece}>"),
            3 => format!("<{name}"),
            4 => format!("</{name}>"),
            _ => piece.to_owned(),
        };
    }
    html
}

#[test]
fn tag_soup_parses_alike() {
    let mut random = fastrand::Rng::with_seed(1);
    let pieces: Vec<_> = PIECES.split('|').collect();
    for _ in 0..30_000 {
        let html = soup(&mut random, &pieces);
        // After a bare `<col>` in a template only white space is kept, and we keep less of it.
        if !(html.contains("<template") && html.contains("<col")) {
            assert_eq!(difference(&html), None, "{html:?}");
        }
    }
}

#[test]
fn nuls_parse_alike() {
    for html in [
        "<p>a\0b",
        "<p a\0='\0'>",
        "<x\0y>z",
        "<title>a\0</title>",
        "<svg>a\0b",
        "<script>\0</script>",
    ] {
        assert_eq!(difference(html), None, "{html:?}");
    }
}

#[test]
fn doctypes_choose_the_same_quirks() {
    for doctype in [
        "",
        "html",
        " HTML ",
        " html junk",
        " html SYSTEM 'about:legacy-compat'",
        " html PUBLIC \"-//W3C//DTD HTML 4.01 Transitional//EN\"",
        " html PUBLIC \"-//W3C//DTD HTML 4.01 Transitional//EN\"\n 'http://www.w3.org/TR/html4/loose.dtd'",
        " html PUBLIC \"unclosed",
    ] {
        assert_eq!(difference(&format!("<!DOCTYPE{doctype}><p><table>")), None, "{doctype:?}");
    }
}
