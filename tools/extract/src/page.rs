//! A surveyed page, with its headline and its sections.

use mpp_dom::{Document, Tag};

use crate::forest::share;
use crate::hints::Hints;
use crate::survey::{Block, Survey, indices};
use crate::tally::Tally;

pub const FULL_SAY: i32 = 80;

/// Numbers the distinct keys from 0, and returns each key's number and how many there are.
pub fn group(keys: impl ExactSizeIterator<Item = u32>) -> (Vec<u32>, usize) {
    let size = (2 * keys.len()).next_power_of_two();
    let (mut slots, mut count) = (vec![(0, 0); size], 0);
    let numbers = keys.map(|key| {
        // Probing is bounded, so keys that are chosen to collide cost accuracy and not time.
        let probes = (0..8).map(|step| (key as usize).wrapping_add(step) & (size - 1));
        let at = probes
            .clone()
            .find(|&at| slots[at].1 == 0 || slots[at].0 == key)
            .unwrap_or(key as usize & (size - 1));
        if slots[at].1 == 0 {
            count += 1;
            slots[at] = (key, count);
        }
        slots[at].1 - 1
    });
    (numbers.collect(), count as usize)
}

/// A survey, with what the features need from it.
pub struct Page {
    pub survey: Survey,
    pub hints: Hints,
    pub total: Tally,
    /// Each block's number among the paths, and how many paths there are.
    pub paths: (Vec<u32>, usize),
    /// The block that looks most like the page's title.
    pub headline: Option<usize>,
    /// For each region, the largest one around it that does not hold the headline.
    pub sections: Vec<u32>,
}

impl Page {
    pub fn of(document: &Document<'_>, url: Option<&str>) -> Self {
        let (survey, hints) = (Survey::of(document), Hints::of(document, url));
        let total = survey.regions.last().map(|page| page.tally).unwrap_or_default();
        let paths = group(survey.blocks.iter().map(|block| block.path));
        let mut page = Self { survey, hints, total, paths, headline: None, sections: Vec::new() };
        let rank = |block: &Block| {
            let words = &page.survey.words[indices(&block.opening)];
            let shared = words.iter().filter(|&&word| page.hints.title.contains(word)).count();
            (2 * shared).saturating_sub(words.len()) + if block.tag == Tag::H1 { 6 } else { 0 }
        };
        let headings = page
            .survey
            .blocks
            .iter()
            .enumerate()
            .filter(|(_, block)| block.tag.heading_level().is_some());
        page.headline = headings
            .map(|(at, block)| (rank(block), at))
            .rev()
            .max_by_key(|&(rank, _)| rank)
            .filter(|&(rank, _)| rank > 2)
            .map(|(_, at)| at);
        page.sections = (0..page.survey.regions.len() as u32).collect();
        for at in (0..page.sections.len()).rev() {
            let parent = page.parent(at);
            if !indices(&page.survey.regions[parent].blocks).contains(&page.headline.unwrap_or(0)) {
                page.sections[at] = page.sections[parent];
            }
        }
        page
    }

    /// The region around this one; for the page, itself.
    #[inline]
    pub fn parent(&self, region: usize) -> usize {
        (self.survey.regions[region].parent as usize).min(self.survey.regions.len() - 1)
    }

    /// How much a region's words count, out of [`FULL_SAY`]: those of a wrapper around the whole
    /// page say little.
    #[inline]
    pub fn say(&self, region: usize) -> i32 {
        FULL_SAY - i32::from(share(self.survey.regions[region].tally.size, self.total.size))
    }
}
