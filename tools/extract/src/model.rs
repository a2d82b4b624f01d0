//! The trained model, compiled in so that it costs nothing at start-up.

use crate::features::Lexicon;
use crate::forest::Tree;
use crate::page::Page;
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

pub static BUILT_IN: Model<'static> =
    Model { lexicon: &LEXICON, trees: &include!("../model/trees.txt") };

pub struct Model<'m> {
    pub lexicon: &'m Lexicon,
    pub trees: &'m [Tree],
}

impl Model<'_> {
    /// Each block's score.
    pub fn scores(&self, page: &Page) -> Vec<i32> {
        page.features(self.lexicon).score(self.trees)
    }
}
