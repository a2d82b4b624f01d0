//! A corpus page, ready to learn from.

use std::collections::HashMap;

use mpp_corpus::Set;
use mpp_dom::{Document, Tag, TooLarge};
use mpp_extract::Content;
use mpp_extract::model::Model;
use mpp_extract::page::Page;
use mpp_extract::words::{PROSE, word};

use crate::labels;

pub(crate) struct Sample<'c> {
    pub(crate) set: Set,
    pub(crate) source: &'c mpp_corpus::Page,
    /// The same for all pages of one site.
    pub(crate) site: u32,
    pub(crate) document: Document<'c>,
    pub(crate) page: Page,
    pub(crate) targets: Vec<Target>,
}

/// What to learn of one block.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    /// The share of its words that are content.
    pub(crate) label: f32,
    /// About how much of its page's F1 hangs on it.
    pub(crate) weight: f32,
}

impl<'c> Sample<'c> {
    pub(crate) fn new(set: Set, source: &'c mpp_corpus::Page) -> Result<Self, TooLarge> {
        let document = Document::parse(&source.html)?;
        let page = Page::of(&document, Some(&source.url));
        let matched = labels::matched(&block_texts(&document, &page), &source.text);
        // There are far fewer pages in the article set.
        let importance = if set == Set::Articles { 160.0 } else { 100.0 };
        let mut targets = targets(&matched, mpp_corpus::words(&source.text).len(), importance);
        excuse_cut_answers(&page, &mut targets);
        Ok(Self {
            set,
            source,
            site: word(PROSE, site_name(&source.url).as_bytes()),
            document,
            page,
            targets,
        })
    }

    pub(crate) fn text(&self, model: &Model<'_>) -> String {
        Content::by_scores(&self.document, &self.page, &model.scores(&self.page)).text()
    }
}

fn block_texts(document: &Document<'_>, page: &Page) -> Vec<String> {
    let mut texts = vec![String::new(); page.survey.blocks.len()];
    let extents = page.survey.extents.iter();
    let starts: HashMap<_, _> =
        extents.map(|extent| (extent.node, extent.blocks.start as usize)).collect();
    let mut block = 0;
    for node in document.root().descendants().filter(|node| !node.is_hidden()) {
        let text = match (starts.get(&node.id()), node.text()) {
            (Some(&start), Some(text)) => {
                block = start;
                text
            }
            _ if node.is_blank() || node.tag() == Tag::Br => " ",
            _ => continue,
        };
        texts.get_mut(block).into_iter().for_each(|block| block.push_str(text));
    }
    texts
}

/// Weights follow the measure: each page counts about the same, and a block by its words.
fn targets(matched: &[(usize, usize)], answer_words: usize, importance: f32) -> Vec<Target> {
    let target = |&(found, all): &(usize, usize)| Target {
        label: found as f32 / all.max(1) as f32,
        weight: (all as f32 + 0.5).powf(0.75),
    };
    let mut targets: Vec<_> = matched.iter().map(target).collect();
    let at_stake: f32 = targets.iter().map(|target| target.weight * (target.label + 0.15)).sum();
    // An answer that is mostly not on the page teaches little.
    let trust =
        matched.iter().map(|(found, _)| found).sum::<usize>() as f32 / answer_words.max(1) as f32;
    targets
        .iter_mut()
        .for_each(|target| target.weight *= importance * trust.min(1.0) / (at_stake + 20.0));
    targets
}

/// `example` for `https://news.example.co.uk/a`.
fn site_name(url: &str) -> &str {
    let mut labels = url.split('/').nth(2).unwrap_or(url).rsplit('.').skip(1);
    labels
        .find(|label| !matches!(*label, "co" | "com" | "org" | "ac" | "gov" | "net"))
        .unwrap_or(url)
}

/// Some answers stop partway through a long text or thread. The model must not learn to do that, so
/// what follows such an answer, in the markup of its bulk, counts for nothing.
fn excuse_cut_answers(page: &Page, targets: &mut [Target]) {
    let ((paths, count), tallies) = (&page.paths, &page.survey.tallies);
    let Some(last) = targets.iter().rposition(|target| target.label > 0.5) else { return };
    let (mut content, mut after) = (vec![0.0; *count], vec![0.0; *count]);
    for (at, (&path, tally)) in paths.iter().zip(tallies).enumerate() {
        content[path as usize] += targets[at].label * tally.size as f32;
        after[path as usize] += if at > last { tally.size as f32 } else { 0.0 };
    }
    let Some(bulk) = (0..*count).max_by(|&a, &b| content[a].total_cmp(&content[b])) else { return };
    if after[bulk] > 1500.0 {
        let end = paths.iter().rposition(|&path| path as usize == bulk).unwrap_or(last);
        targets[last + 1..=end].iter_mut().for_each(|target| target.weight = 0.0);
    }
}
