//! Features of the elements around a block.

use super::{Lexicon, weight_level};
use crate::forest::{Features, magnitude, share};
use crate::marks::MARK_COUNT;
use crate::page::{FULL_SAY, Page, group};
use crate::survey::{Survey, indices};

impl Page {
    /// What the markup around a block says.
    pub(super) fn add_marks(&self, features: &mut Features, lexicon: &Lexicon) {
        let Survey { blocks, regions, words, descriptions, .. } = &self.survey;
        let mut own = vec![0; regions.len()];
        for (region, range) in descriptions {
            own[*region as usize] +=
                words[indices(range)].iter().map(|&word| i32::from(lexicon.get(word))).sum::<i32>();
        }
        // For each mark, how small the nearest region with it is. Then the sum of the weights of
        // the words around, and the lowest weight.
        let mut around = vec![([0u8; MARK_COUNT], 0, 0); regions.len()];
        for (at, region) in regions.iter().enumerate().rev() {
            let (mut marks, sum, lowest) = around[self.parent(at)];
            let smallness = 64 - share(region.tally.size, self.total.size).max(1);
            let mut bits = region.marks.0;
            while bits != 0 {
                marks[bits.trailing_zeros() as usize] = smallness;
                bits &= bits - 1;
            }
            let weight = own[at] * self.say(at) / FULL_SAY;
            around[at] = (marks, sum + weight, lowest.min(weight));
        }
        features.add(|at| around[blocks[at].region as usize].0);
        features.add(|at| {
            let region = blocks[at].region as usize;
            let (_, sum, lowest) = around[region];
            [
                weight_level(sum),
                weight_level(2 * lowest),
                weight_level(2 * own[region]),
                weight_level(2 * own[self.parent(region)]),
            ]
        });
    }

    /// What the block's own region and the three around it hold.
    pub(super) fn add_regions(&self, features: &mut Features) {
        let Survey { blocks, regions, .. } = &self.survey;
        let (kinds, count) = group(
            regions.iter().map(|region| region.signature ^ region.parent.wrapping_mul(0x9e37_79b1)),
        );
        let mut siblings = vec![0; count];
        kinds.iter().for_each(|&kind| siblings[kind as usize] += 1);
        let describe = |at: usize| {
            let (tally, blocks) = (&regions[at].tally, &regions[at].blocks);
            [
                magnitude(siblings[kinds[at] as usize]),
                magnitude(regions[at].wrappers),
                magnitude(tally.images),
                magnitude(tally.size),
                magnitude(blocks.len() as u32),
                share(tally.linked, tally.size),
                share(tally.prose, tally.size),
                share(tally.prose, self.total.prose),
                magnitude(tally.size / tally.elements.max(1)),
                magnitude(tally.controls),
                magnitude(tally.headings),
            ]
        };
        let described: Vec<_> = (0..regions.len()).map(describe).collect();
        let mut current: Vec<_> = blocks.iter().map(|block| block.region as usize).collect();
        features.add(|at| {
            let [siblings, wrappers, images, ..] = described[current[at]];
            let around = &regions[self.parent(current[at])].blocks;
            [
                siblings,
                wrappers,
                images,
                magnitude(at as u32 - around.start),
                magnitude(around.end - 1 - at as u32),
            ]
        });
        for _ in 0..3 {
            current.iter_mut().for_each(|region| *region = self.parent(*region));
            features.add(|at| described[current[at]]);
        }
        // The nearest region that repeats, as a card or a post does.
        let mut cards = vec![regions.len().saturating_sub(1); regions.len()];
        for at in (0..regions.len()).rev() {
            let is_card = siblings[kinds[at] as usize] >= 3 && regions[at].blocks.len() > 1;
            cards[at] = if is_card { at } else { cards[self.parent(at)] };
        }
        features.add(|at| {
            let card = cards[blocks[at].region as usize];
            let [siblings, _, images, size, _, linked, prose, ..] = described[card];
            let deck = &regions[self.parent(card)];
            let order =
                share(regions[card].blocks.start - deck.blocks.start, deck.blocks.len() as u32);
            [siblings, images, size, linked, prose, share(deck.tally.size, self.total.size), order]
        });
        features.add(|at| {
            let section = self.sections[blocks[at].region as usize] as usize;
            let [_, _, _, size, _, linked, prose, of_page, density, ..] = described[section];
            let (around, blocks) = (&regions[self.parent(section)].tally, &regions[section].blocks);
            let (size_around, prose_around) =
                (share(around.size, self.total.size), share(around.prose, self.total.prose));
            [
                size,
                linked,
                prose,
                of_page,
                density,
                size_around,
                prose_around,
                share(4 * regions[section].tally.prices, blocks.len() as u32),
            ]
        });
    }

    /// Where a block stands from the bulk: the blocks of the one path that has the most prose.
    pub(super) fn add_bulk(&self, features: &mut Features) {
        let Survey { blocks, regions, tallies, .. } = &self.survey;
        let (paths, path_count) = &self.paths;
        let mut prose = vec![0; *path_count];
        paths.iter().zip(tallies).for_each(|(&path, tally)| prose[path as usize] += tally.prose);
        let (prose, bulk) = prose.into_iter().zip(0..).max().unwrap_or_default();
        let first = paths.iter().position(|&path| path == bulk).unwrap_or(0);
        let last = paths.iter().rposition(|&path| path == bulk).unwrap_or(0);
        // How far up it is to a region that holds the bulk, and how much of that region the bulk is.
        let mut kinship = vec![(0u8, 0); regions.len()];
        for (at, region) in regions.iter().enumerate().rev() {
            let (steps, part) = kinship[self.parent(at)];
            let held = indices(&region.blocks);
            kinship[at] = if held.start <= first && last < held.end {
                (0, share(prose, region.tally.size))
            } else {
                ((steps + 1).min(16), part)
            };
        }
        let of_all_prose = share(prose, self.total.prose);
        features.add(|at| {
            let (steps, part) = kinship[blocks[at].region as usize];
            let gap = |from: usize, to: usize| magnitude(to.saturating_sub(from) as u32);
            [gap(at, first), gap(last, at), gap(at, last), steps, part, of_all_prose]
        });
    }
}
