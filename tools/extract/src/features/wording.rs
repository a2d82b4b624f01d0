//! Features of the words in the blocks around, which are steadier than one block's own.

use mpp_dom::Tag;

use super::{Lexicon, weight_level};
use crate::forest::{Features, share};
use crate::page::Page;
use crate::survey::{Survey, indices};
use crate::tally::by_field;
use crate::words::is_long;

/// Counts over the first words of some blocks.
#[derive(Clone, Copy, Default)]
pub(super) struct Wording {
    words: i32,
    pub(super) weight: i32,
    pub(super) long: i32,
    /// The long words that are in the page's title, in its description, and in other prose.
    pub(super) in_title: i32,
    in_description: i32,
    pub(super) shared: i32,
}

by_field!(Wording: words weight long in_title in_description shared);

impl Wording {
    #[inline(always)]
    fn describe(self) -> [u8; 4] {
        let of_long = |part: i32| share(part as u32, self.long as u32 + 2);
        [
            weight_level(self.weight.saturating_mul(16) / (self.words + 8)),
            of_long(2 * self.in_title),
            of_long(2 * self.in_description),
            of_long(self.shared),
        ]
    }
}

impl Page {
    /// Each block's own counts.
    pub(super) fn wordings(&self, lexicon: &Lexicon) -> Vec<Wording> {
        let Survey { blocks, tallies, words, .. } = &self.survey;
        let openings = || {
            blocks.iter().zip(tallies).map(|(block, own)| (indices(&block.opening), own.prose > 0))
        };
        let mut uses = [0u8; 4096];
        for (opening, _) in openings().filter(|&(_, is_prose)| is_prose) {
            for &word in &words[opening] {
                let count = &mut uses[word as usize >> 20];
                *count = count.saturating_add(is_long(word).into());
            }
        }
        let count = |(opening, is_prose): (std::ops::Range<usize>, bool)| {
            words[opening].iter().fold(Wording::default(), |sum, &word| {
                let if_long = |holds: bool| i32::from(is_long(word) & holds);
                sum + Wording {
                    words: 1,
                    weight: lexicon.get(word).into(),
                    long: if_long(true),
                    in_title: if_long(self.hints.title.contains(word)),
                    in_description: if_long(self.hints.description.contains(word)),
                    shared: if_long(uses[word as usize >> 20] > is_prose.into()),
                }
            })
        };
        openings().map(count).collect()
    }

    /// The words of the blocks with the same markup, of the section, and of the neighbours.
    pub(super) fn add_wording(&self, features: &mut Features, wordings: &[Wording]) {
        let Survey { blocks, regions, .. } = &self.survey;
        let (paths, path_count) = &self.paths;
        let mut alike = vec![Wording::default(); *path_count];
        let mut before = vec![Wording::default(); blocks.len() + 1];
        for (at, (&own, &path)) in wordings.iter().zip(paths).enumerate() {
            alike[path as usize] = alike[path as usize] + own;
            before[at + 1] = before[at] + own;
        }
        let within = |blocks: std::ops::Range<usize>| before[blocks.end] - before[blocks.start];
        let section = |at: usize| &regions[self.sections[blocks[at].region as usize] as usize];
        features.add(|at| alike[paths[at] as usize].describe());
        features.add(|at| within(indices(&section(at).blocks)).describe());
        features.add(|at| within(at.saturating_sub(4)..blocks.len().min(at + 5)).describe());

        // The first words of a part of a page often name it.
        let mut major_heading = 0;
        features.add(|at| {
            if matches!(blocks[at].tag, Tag::H1 | Tag::H2) {
                major_heading = at;
            }
            let grandparent = &regions[self.parent(self.parent(blocks[at].region as usize))];
            let weight = |at: u32| weight_level(2 * wordings[at as usize].weight);
            [
                weight(grandparent.blocks.start),
                weight(section(at).blocks.start),
                weight(major_heading as u32),
            ]
        });
    }
}
