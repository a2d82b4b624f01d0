//! Learns a weight for each common word, by logistic regression.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use mpp_extract::features::{Lexicon, WEIGHT_SCALE};
use mpp_extract::forest::{magnitude, share};
use mpp_extract::marks;
use mpp_extract::page::FULL_SAY;
use mpp_extract::survey::indices;
use mpp_extract::words::{self, MARKUP, PROSE, Word};

use crate::sample::Sample;

const MAX_WORDS: usize = 2400;
const MIN_SITES: usize = 10;
/// Pulls the words' weights towards zero.
const PENALTY: f32 = 80.0;
const STEPS: usize = 40;
/// Blocks are told apart by size and links first, so that words get credit only for the rest.
const BASES: usize = 16 * 4;

pub(crate) struct Weights(Vec<(Word, i8)>);

impl Weights {
    pub(crate) fn fit(samples: &[&Sample<'_>]) -> Self {
        let vocabulary = common_words(samples);
        let numbers: HashMap<_, _> =
            vocabulary.iter().zip(BASES..).map(|(&word, number)| (word, number)).collect();
        let numbered = |sample: &&Sample<'_>| {
            sample.page.survey.words.iter().map(|word| numbers.get(word).copied()).collect()
        };
        let pages: Vec<Vec<_>> = samples.iter().map(numbered).collect();
        let weights = descend(BASES + vocabulary.len(), |weights, slopes| {
            samples
                .iter()
                .zip(&pages)
                .for_each(|(sample, words)| add_slopes(sample, words, weights, slopes));
        });
        let rounded =
            weights[BASES..].iter().map(|weight| (weight * WEIGHT_SCALE as f32).round() as i8);
        let mut weights: Vec<_> = vocabulary
            .into_iter()
            .zip(rounded)
            .filter(|(_, weight)| weight.unsigned_abs() > 1)
            .collect();
        weights.sort_by_key(|(_, weight)| std::cmp::Reverse(weight.unsigned_abs()));
        weights.truncate(MAX_WORDS);
        Self(weights)
    }

    pub(crate) fn lexicon(&self) -> Lexicon {
        let mut lexicon = Lexicon::EMPTY;
        self.0.iter().for_each(|&(word, weight)| lexicon.insert(word, weight));
        lexicon
    }

    /// The rows of `model/lexicon.txt`.
    pub(crate) fn to_rows(&self, samples: &[&Sample<'_>]) -> String {
        let mut spellings = HashMap::new();
        let mut note = |seed, word, text: &[u8]| {
            spellings
                .entry(word)
                .or_insert_with(|| (seed, String::from_utf8_lossy(text).to_ascii_lowercase()));
            true
        };
        for sample in samples {
            for node in
                sample.page.survey.extents.iter().map(|extent| sample.document.node(extent.node))
            {
                marks::describe(node, |word, text| _ = note(MARKUP, word, text));
                words::in_prose(node.text().unwrap_or_default().trim_ascii(), |word, text| {
                    note(PROSE, word, text)
                });
            }
        }
        let mut lines = BTreeMap::<_, BTreeSet<_>>::new();
        for (word, weight) in &self.0 {
            let (seed, spelling) = &spellings[word];
            lines
                .entry((if *seed == MARKUP { "MARKUP" } else { "PROSE" }, weight))
                .or_default()
                .insert(&**spelling);
        }
        let line = |((seed, weight), words)| {
            format!("({seed}, {weight}, {:?}),\n", Vec::from_iter(words).join(" "))
        };
        lines.into_iter().map(line).collect()
    }
}

/// Gradient descent with momentum, in which each weight has its own pace (AdaGrad).
fn descend(size: usize, add_slopes: impl Fn(&[f32], &mut [f32])) -> Vec<f32> {
    let [mut weights, mut squares, mut speeds] = [(); 3].map(|()| vec![0.0f32; size]);
    for step in 0..STEPS {
        let mut slopes: Vec<_> = weights.iter().map(|weight| PENALTY * weight).collect();
        slopes[..BASES].fill(0.0);
        add_slopes(&weights, &mut slopes);
        // Words start slowly, so that the bases settle first.
        let word_rate = 0.03 * (1 + step.min(5)) as f32;
        for (at, slope) in slopes.into_iter().enumerate() {
            squares[at] += slope * slope;
            speeds[at] = 0.6 * speeds[at] + slope / (squares[at].sqrt() + PENALTY);
            weights[at] -= speeds[at] * if at < BASES { 0.4 } else { word_rate };
        }
    }
    weights
}

/// Words that many sites use, which leaves out any one site's names for things.
fn common_words(samples: &[&Sample<'_>]) -> Vec<Word> {
    let mut uses = Vec::new();
    for sample in samples {
        uses.extend(
            BTreeSet::from_iter(&sample.page.survey.words)
                .into_iter()
                .map(|&word| (word, sample.site)),
        );
    }
    uses.sort_unstable();
    uses.dedup();
    uses.chunk_by(|a, b| a.0 == b.0)
        .filter(|sites| sites.len() >= MIN_SITES)
        .map(|sites| sites[0].0)
        .collect()
}

/// Adds the slope of one page's loss. `numbers` gives the place in `weights` of each of its words.
fn add_slopes(sample: &Sample<'_>, numbers: &[Option<usize>], weights: &[f32], slopes: &mut [f32]) {
    let (page, survey) = (&sample.page, &sample.page.survey);
    let known = |range| numbers[indices(range)].iter().flatten().copied();
    let say = |region: u32| page.say(region as usize) as f32 / FULL_SAY as f32;
    let mut sums = vec![0.0; survey.regions.len()];
    for (region, words) in &survey.descriptions {
        sums[*region as usize] += say(*region) * known(words).map(|at| weights[at]).sum::<f32>();
    }
    (0..sums.len().saturating_sub(1))
        .rev()
        .for_each(|region| sums[region] += sums[page.parent(region)]);

    let mut errors = vec![0.0; survey.regions.len()];
    for ((block, tally), target) in survey.blocks.iter().zip(&survey.tallies).zip(&sample.targets) {
        let base =
            usize::from(magnitude(tally.size) / 4 * 4 + share(tally.linked, tally.size) / 16);
        let own = || known(&block.opening).chain([base]);
        let odds = sums[block.region as usize] + own().map(|at| weights[at]).sum::<f32>();
        let error = target.weight * (1.0 / (1.0 + (-odds).exp()) - target.label);
        own().for_each(|at| slopes[at] += error);
        errors[block.region as usize] += error;
    }
    (0..errors.len().saturating_sub(1))
        .for_each(|region| errors[page.parent(region)] += errors[region]);
    for (region, words) in &survey.descriptions {
        let error = say(*region) * errors[*region as usize];
        known(words).for_each(|at| slopes[at] += error);
    }
}
