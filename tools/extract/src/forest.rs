//! Boosted decision trees in which every node of a level asks the same question.
//!
//! Such a tree needs no branches: its answers, as bits, number the leaf. One vector instruction
//! puts a question to sixteen blocks, and two more look up their leaves.

use std::array::from_fn;

use wide::{ShuffleExt, i8x16, i16x16, u8x16};

pub const DEPTH: usize = 5;
pub const LEAVES: usize = 1 << DEPTH;
/// Features run from 0 to one less than this.
pub const LEVELS: usize = 64;
/// A score is the log of the odds that a block is content, times this.
pub const SCORE_SCALE: i32 = 512;
const LANES: usize = 16;
const MAX_FEATURES: usize = 13 * LANES;

/// The questions, each whether a feature is above a level, and then the leaves' scores.
#[derive(Clone)]
pub struct Tree(pub [(u8, u8); DEPTH], pub [i8; LEAVES]);

/// Every feature of every block.
#[derive(Clone)]
pub struct Features {
    rows: Vec<[u8; MAX_FEATURES]>,
    count: usize,
}

impl Features {
    pub fn new(blocks: usize) -> Self {
        Self { rows: vec![[0; MAX_FEATURES]; blocks], count: 0 }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// One feature of each block.
    pub fn column(&self, feature: usize) -> impl Iterator<Item = u8> {
        self.rows.iter().map(move |row| row[feature])
    }

    /// Adds the features that `of_block` gives for each block's number.
    #[inline(always)]
    pub fn add<const N: usize>(&mut self, mut of_block: impl FnMut(usize) -> [u8; N]) {
        let added = self.count..self.count + N;
        self.count = added.end;
        for (at, row) in self.rows.iter_mut().enumerate() {
            row[added.clone()].copy_from_slice(&of_block(at));
        }
    }

    /// Adds the first `N` features again, as they are for the block `offset` places later.
    pub fn add_shifted<const N: usize>(&mut self, offset: isize) {
        for at in 0..self.rows.len() {
            let other = self.rows.get(at.wrapping_add_signed(offset));
            let values = other.and_then(|row| row.first_chunk()).map_or([0; N], |n| *n);
            self.rows[at][self.count..][..N].copy_from_slice(&values);
        }
        self.count += N;
    }

    /// Each block's score.
    pub fn score(&self, trees: &[Tree]) -> Vec<i32> {
        let mut scores = Vec::with_capacity(self.rows.len());
        // One for each value of a byte, so that no look-up needs a check.
        let mut columns = [u8x16::ZERO; 256];
        for rows in self.rows.chunks(LANES) {
            let groups = &mut columns.as_chunks_mut().0[..self.count.div_ceil(LANES)];
            for (at, group) in groups.iter_mut().enumerate() {
                let part = |lane: usize| rows[lane.min(rows.len() - 1)].as_chunks().0[at];
                *group = transposed(from_fn(|lane| u8x16::from_array(part(lane))));
            }
            let sums = trees.iter().fold(i16x16::ZERO, |sums, tree| sums + tree.score(&columns));
            scores.extend(sums.as_array()[..rows.len()].iter().map(|&sum| i32::from(sum)));
        }
        scores
    }
}

impl Tree {
    #[inline(always)]
    fn score(&self, columns: &[u8x16; 256]) -> i16x16 {
        // A comparison that holds gives -1.
        let leaves = self.0.iter().fold(i8x16::ZERO, |leaves, &(feature, level)| {
            let values = columns[usize::from(feature)].cast_signed();
            leaves + leaves - values.simd_gt(i8x16::splat(level.cast_signed()))
        });
        let (halves, _) = self.1.as_chunks();
        let scores = [i8x16::from_array(halves[0]), i8x16::from_array(halves[1])];
        i16x16::from_i8x16(scores.shuffle(leaves.cast_unsigned()))
    }
}

/// Each riffle moves one bit of a byte's place from its row to its column.
#[inline(always)]
fn transposed(rows: [u8x16; LANES]) -> [u8x16; LANES] {
    #[inline(always)]
    fn riffle(rows: [u8x16; LANES]) -> [u8x16; LANES] {
        from_fn(|at| {
            let (first, second) = (rows[at / 2], rows[at / 2 + LANES / 2]);
            if at % 2 == 0 { first.interleave_low(second) } else { first.interleave_high(second) }
        })
    }
    riffle(riffle(riffle(riffle(rows))))
}

/// The chance that a block with this score is content.
#[inline]
pub fn chance(score: i32) -> f32 {
    // (1 + x/16)^16 is close enough to e^x, and far cheaper.
    let odds =
        (1.0 + (score as f32 / SCORE_SCALE as f32).abs() / 16.0).powi(2).powi(2).powi(2).powi(2);
    (if score > 0 { odds } else { 1.0 }) / (1.0 + odds)
}

/// A count as a feature: four levels to each doubling.
#[inline(always)]
pub fn magnitude(count: u32) -> u8 {
    (((count as f32 + 1.0).to_bits() >> 21) - 127 * 4).min(LEVELS as u32 - 1) as u8
}

/// A part of a whole as a feature.
#[inline(always)]
pub fn share(part: u32, whole: u32) -> u8 {
    (u64::from(part.min(whole)) * (LEVELS as u64 - 1) / u64::from(whole.max(1))) as u8
}

/// The log of some odds, times `scale`, as a feature: even odds are in the middle.
#[inline(always)]
pub fn level(log_odds: i32, scale: i32) -> u8 {
    (LEVELS as i32 / 2 + log_odds.saturating_mul(5).div_euclid(scale)).clamp(0, LEVELS as i32 - 1)
        as u8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vectors_score_as_walking_each_tree_does() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut features = Features::new(37);
        features.add::<100>(|_| from_fn(|_| random.u8(..64)));
        let mut tree =
            |_| Tree(from_fn(|_| (random.u8(..100), random.u8(..64))), from_fn(|_| random.i8(..)));
        let trees = Vec::from_iter((0..20).map(&mut tree));
        let walk = |row: &[u8], Tree(questions, leaves): &Tree| {
            let answers = questions.iter().map(|&(feature, level)| row[feature as usize] > level);
            i32::from(leaves[answers.fold(0, |leaf, answer| 2 * leaf + usize::from(answer))])
        };
        let walked = features.rows.iter().map(|row| trees.iter().map(|tree| walk(row, tree)).sum());
        assert_eq!(features.score(&trees), walked.collect::<Vec<i32>>());
    }
}
