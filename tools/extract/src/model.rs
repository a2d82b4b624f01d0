//! The trained model, compiled in so that it costs nothing at start-up.

use crate::features::{Lexicon, Page};
use crate::forest::Tree;
use crate::words::{MARKUP, PROSE};

/// The seed, the weight, and the words that have that weight.
const WEIGHTS: &[(u32, i8, &str)] = &include!("../model/lexicon.txt");

static LEXICON: Lexicon = {
    let (mut lexicon, mut at) = (Lexicon::EMPTY, 0);
    while at < WEIGHTS.len() {
        let (seed, weight, words) = WEIGHTS[at];
        lexicon.insert_all(seed, words, weight);
        at += 1;
    }
    lexicon
};

pub static BUILT_IN: Model<'static> = Model {
    lexicon: &LEXICON,
    first: &include!("../model/first.txt"),
    second: &include!("../model/second.txt"),
};

pub struct Model<'m> {
    pub lexicon: &'m Lexicon,
    /// Judges each block by what it is and where it stands.
    pub first: &'m [Tree],
    /// Corrects that by how the rest of the page was judged.
    pub second: &'m [Tree],
}

impl Model<'_> {
    /// Each block's score.
    pub fn scores(&self, page: &Page) -> Vec<i32> {
        let mut columns = page.features(self.lexicon);
        let mut scores = columns.score(self.first);
        page.put_in_context(&mut columns, &scores);
        scores
            .iter_mut()
            .zip(columns.score(self.second))
            .for_each(|(score, correction)| *score += correction);
        scores
    }
}
