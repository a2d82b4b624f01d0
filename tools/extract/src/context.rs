//! What the second round of trees knows: how the first judged the rest of the page.

use std::ops::Range;

use crate::features::{OWN_FEATURES, Page};
use crate::forest::{Columns, SCORE_SCALE, level, magnitude, share};
use crate::survey::{Survey, indices};

/// The chance that a block with this score is content.
#[inline]
pub fn chance(score: i32) -> f32 {
    // (1 + x/16)^16 is close enough to e^x, and far cheaper.
    let odds = (1.0 + (score as f32 / SCORE_SCALE).abs() / 16.0).powi(2).powi(2).powi(2).powi(2);
    (if score > 0 { odds } else { 1.0 }) / (1.0 + odds)
}

/// Running sums over the blocks, of size and of the size that is expected to be content.
pub struct Expected(Vec<(u32, u32)>);

impl Expected {
    /// Sizes are multiplied by this, so that a small block's chance survives rounding.
    const SCALE: u32 = 8;

    pub fn new(survey: &Survey, scores: &[i32]) -> Self {
        let mut sums = Vec::with_capacity(scores.len() + 1);
        let (mut content, mut all) = (0, 0);
        sums.push((content, all));
        sums.extend(survey.tallies.iter().zip(scores).map(|(tally, &score)| {
            all += tally.size * Self::SCALE;
            content += (chance(score) * (tally.size * Self::SCALE) as f32) as u32;
            (content, all)
        }));
        Self(sums)
    }

    /// The expected content of some blocks, and their whole size.
    #[inline]
    pub fn within(&self, blocks: Range<usize>) -> (u32, u32) {
        let (start, end) = (self.0[blocks.start], self.0[blocks.end]);
        (end.0 - start.0, end.1 - start.1)
    }

    /// The region that would, kept whole, agree best with the scores.
    pub fn core(&self, survey: &Survey) -> Option<usize> {
        let gain = |at: &usize| {
            let (content, all) = self.within(indices(&survey.regions[*at].blocks));
            5 * i64::from(content) - 2 * i64::from(all)
        };
        (0..survey.regions.len()).max_by_key(gain)
    }
}

impl Page {
    /// Replaces all but the blocks' own features.
    pub fn put_in_context(&self, columns: &mut Columns, scores: &[i32]) {
        columns.truncate(OWN_FEATURES);
        let Survey { blocks, regions, .. } = &self.survey;
        let (count, expected) = (blocks.len(), Expected::new(&self.survey, scores));
        let (total, _) = expected.within(0..count);
        let density = |blocks: Range<usize>| {
            let (content, all) = expected.within(blocks);
            share(content, all)
        };

        columns.add(|at| [level(32.0 + scores[at] as f32 * (5.0 / SCORE_SCALE))]);
        [-2, -1, 1, 2].into_iter().for_each(|offset| columns.add_shifted(OWN_FEATURES, offset));

        let (paths, path_count) = &self.paths;
        let mut alike = vec![(0, 0); *path_count];
        for (at, &path) in paths.iter().enumerate() {
            let ((content, all), sum) = (expected.within(at..at + 1), &mut alike[path as usize]);
            *sum = (sum.0 + content, sum.1 + all);
        }
        let core = expected.core(&self.survey);
        let core_blocks = core.map_or(0..0, |core| indices(&regions[core].blocks));
        let mut depths = vec![0u8; regions.len()];
        for at in (0..regions.len()).rev() {
            let above = if Some(at) == core { 1 } else { depths[self.parent(at)] };
            depths[at] = if above > 0 { (above + 1).min(16) } else { 0 };
        }
        let mut last_heading = 0;
        columns.add(|at| {
            let (path_content, path_all) = alike[paths[at] as usize];
            if blocks[at].tag.heading_level().is_some() {
                last_heading = level(32.0 + scores[at] as f32 * (5.0 / SCORE_SCALE));
            }
            [
                density(at.saturating_sub(4)..at),
                density(at + 1..count.min(at + 5)),
                density(at.saturating_sub(15)..at),
                density(at + 1..count.min(at + 16)),
                share(expected.within(0..at).0, total),
                share(expected.within(at + 1..count).0, total),
                share(path_content, path_all),
                share(path_content, total),
                depths[blocks[at].region as usize],
                magnitude(core_blocks.start.saturating_sub(at) as u32),
                magnitude((at + 1).saturating_sub(core_blocks.end) as u32),
                last_heading,
                magnitude(total / Expected::SCALE),
                share(expected.within(core_blocks.clone()).0, total),
                density(core_blocks.clone()),
            ]
        });

        let describe = |at: usize| {
            let (content, all) = expected.within(indices(&regions[at].blocks));
            [share(content, all), share(content, total)]
        };
        let described: Vec<_> = (0..regions.len()).map(describe).collect();
        columns.add(|at| {
            let parent = self.parent(blocks[at].region as usize);
            let grandparent = self.parent(parent);
            let [[a, b], [c, d], [e, f]] =
                [parent, grandparent, self.parent(grandparent)].map(|at| described[at]);
            let [g, h] = described[self.sections[blocks[at].region as usize] as usize];
            [a, b, c, d, e, f, g, h]
        });
    }
}
