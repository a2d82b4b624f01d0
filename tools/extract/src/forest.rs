//! Boosted decision trees in which every node of a level asks the same question.
//!
//! Such a tree needs no branches: its answers, as bits, number the leaf. With features stored by
//! column, one vector instruction puts a question to sixteen blocks.

pub const DEPTH: usize = 5;
pub const LEAVES: usize = 1 << DEPTH;
/// Features run from 0 to one less than this.
pub const LEVELS: usize = 64;
/// A score is the log of the odds that a block is content, times this.
pub const SCORE_SCALE: f32 = 256.0;
const LANES: usize = 32;

/// The questions, each whether a feature is above a level, and then the leaves' scores.
#[derive(Clone)]
pub struct Tree(pub [(u8, u8); DEPTH], pub [i16; LEAVES]);

/// Every feature of every block.
#[derive(Clone)]
pub struct Columns {
    rows: usize,
    stride: usize,
    values: Vec<u8>,
}

impl Columns {
    pub fn new(rows: usize) -> Self {
        let stride = rows.max(1).next_multiple_of(LANES);
        Self { rows, stride, values: Vec::with_capacity(stride * 200) }
    }

    pub fn count(&self) -> usize {
        self.values.len() / self.stride
    }

    pub fn truncate(&mut self, count: usize) {
        self.values.truncate(count * self.stride);
    }

    pub fn column(&self, index: usize) -> &[u8] {
        &self.values[index * self.stride..][..self.rows]
    }

    /// Adds a column for each value that `row` gives.
    #[inline]
    pub fn add<const N: usize>(&mut self, mut row: impl FnMut(usize) -> [u8; N]) {
        let start = self.values.len();
        self.values.resize(start + N * self.stride, 0);
        let mut columns = self.values[start..].chunks_exact_mut(self.stride);
        let mut columns: [_; N] =
            std::array::from_fn(|_| &mut columns.next().unwrap_or_default()[..self.rows]);
        for index in 0..self.rows {
            columns.iter_mut().zip(row(index)).for_each(|(column, value)| column[index] = value);
        }
    }

    /// Adds a column with the values of an earlier one from `offset` blocks later.
    pub fn add_shifted(&mut self, index: usize, offset: isize) {
        let (start, distance) = (self.values.len(), offset.unsigned_abs().min(self.rows));
        self.values.resize(start + self.stride, 0);
        let (from, to) = if offset > 0 { (distance, 0) } else { (0, distance) };
        let from = index * self.stride + from;
        self.values.copy_within(from..from + self.rows - distance, start + to);
    }

    /// Each block's score.
    pub fn score(&self, trees: &[Tree]) -> Vec<i32> {
        let mut scores = vec![0; self.stride];
        let (columns, _) = self.values.as_chunks::<LANES>();
        let chunks = self.stride / LANES;
        for (chunk, scores) in scores.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            // Four trees at a time, to load and store each score less often.
            for trees in trees.as_chunks::<4>().0 {
                let leaves = trees.each_ref().map(|Tree(questions, _)| {
                    let mut leaves = [0u8; LANES];
                    for &(feature, level) in questions {
                        let values = &columns[usize::from(feature) * chunks + chunk];
                        for (leaf, &value) in leaves.iter_mut().zip(values) {
                            *leaf = leaf
                                .wrapping_add(*leaf)
                                .wrapping_add(u8::from(value as i8 > level as i8));
                        }
                    }
                    leaves
                });
                for (lane, score) in scores.iter_mut().enumerate() {
                    let each = trees
                        .iter()
                        .zip(&leaves)
                        .map(|(tree, leaves)| tree.1[usize::from(leaves[lane]) % LEAVES]);
                    *score += each.map(i32::from).sum::<i32>();
                }
            }
        }
        scores.truncate(self.rows);
        scores
    }
}

/// A count as a feature: four levels to each doubling.
#[inline]
pub fn magnitude(count: u32) -> u8 {
    (((count as f32 + 1.0).to_bits() >> 21) - 127 * 4).min(LEVELS as u32 - 1) as u8
}

/// A part of a whole as a feature.
#[inline]
pub fn share(part: u32, whole: u32) -> u8 {
    level(part as f32 / (whole as f32 + 0.01) * LEVELS as f32)
}

/// The nearest level below a value.
#[inline]
pub fn level(value: f32) -> u8 {
    (value as i32).clamp(0, LEVELS as i32 - 1) as u8
}
