//! The trained model, compiled in so that it costs nothing at start-up.

use crate::features::{Lexicon, Page};
use crate::forest::Tree;

/// The seed, the weight, and the words that have that weight.
const WEIGHTS: &[(u32, i8, &str)] = &{
    #[allow(unused_imports)]
    use crate::words::{MARKUP, PROSE};
    include!("../model/lexicon.txt")
};

static LEXICON: Lexicon = {
    let (mut lexicon, mut at) = (Lexicon::EMPTY, 0);
    while at < WEIGHTS.len() {
        let (seed, weight, words) = WEIGHTS[at];
        lexicon.insert_all(seed, words, weight);
        at += 1;
    }
    lexicon
};

static ROUNDS: &[&[Tree]] = &include!("../model/trees.txt");

/// Each block's score by the built-in model.
pub fn scores(page: &Page) -> Vec<i32> {
    scores_by(page, &LEXICON, ROUNDS)
}

/// Each block's score. Every round after the first also sees the scores of the one before.
pub fn scores_by(page: &Page, lexicon: &Lexicon, rounds: &[impl AsRef<[Tree]>]) -> Vec<i32> {
    let mut columns = page.features(lexicon);
    let (fixed, mut scores) = (columns.count(), Vec::new());
    for (round, trees) in rounds.iter().enumerate() {
        if round > 0 {
            columns.truncate(fixed);
            page.add_context(&mut columns, &scores);
        }
        scores = columns.score(trees.as_ref());
    }
    scores
}
