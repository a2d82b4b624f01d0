//! Gradient boosting of the trees that `forest` evaluates.

use mpp_extract::forest::{DEPTH, Features, LEAVES, LEVELS, SCORE_SCALE, Tree, chance};

use crate::sample::Target;

const TREES: usize = 512;
const RATE: f32 = 0.08;
/// Holds back leaves that little weight supports.
const PENALTY: f32 = 30.0;
/// About how many blocks, and what share of the features, each question is chosen on.
const SAMPLED_ROWS: f32 = 20_000.0;
const SAMPLED_FEATURES: f32 = 0.15;

/// One page's blocks.
pub(crate) struct Lesson<'s> {
    pub(crate) features: Features,
    pub(crate) targets: &'s [Target],
}

/// The first and second derivatives of the loss, summed over some blocks.
#[derive(Clone, Copy, Default)]
struct Pull(f32, f32);

impl Pull {
    fn add(&mut self, other: Self) {
        *self = Self(self.0 + other.0, self.1 + other.1);
    }

    fn step(self) -> f32 {
        -self.0 / (self.1 + PENALTY)
    }

    fn gain(self) -> f32 {
        -self.0 * self.step()
    }
}

pub(crate) fn fit(lessons: &[&Lesson<'_>]) -> Vec<Tree> {
    let features = lessons.first().map_or(0, |lesson| lesson.features.count());
    let joined =
        |feature| lessons.iter().flat_map(|lesson| lesson.features.column(feature)).collect();
    let columns: Vec<Vec<u8>> = (0..features).map(joined).collect();
    let targets: Vec<_> = lessons.iter().flat_map(|lesson| lesson.targets).copied().collect();
    let mut scores = vec![0; targets.len()];
    let mut random = fastrand::Rng::with_seed(1);
    let next_tree = |_| {
        let pull = |(Target { label, weight }, &score): (&Target, &i32)| {
            let chance = chance(score);
            Pull(weight * (chance - label), weight * chance * (1.0 - chance))
        };
        let pulls: Vec<_> = targets.iter().zip(&scores).map(pull).collect();
        let (questions, leaves) = choose_questions(&columns, &pulls, &mut random);
        let mut sums = [Pull::default(); LEAVES];
        leaves.iter().zip(&pulls).for_each(|(&leaf, &pull)| sums[usize::from(leaf)].add(pull));
        let values = sums.map(|sum| (sum.step() * RATE * SCORE_SCALE as f32).round() as i8);
        scores
            .iter_mut()
            .zip(&leaves)
            .for_each(|(score, &leaf)| *score += i32::from(values[usize::from(leaf)]));
        Tree(questions, values)
    };
    (0..TREES).map(next_tree).collect()
}

/// One tree's questions, and the leaf that they lead each block to.
fn choose_questions(
    columns: &[Vec<u8>],
    pulls: &[Pull],
    random: &mut fastrand::Rng,
) -> ([(u8, u8); DEPTH], Vec<u8>) {
    let rows = sample(pulls, random);
    let (mut features, mut leaves) = (Vec::from_iter(0..columns.len()), vec![0u8; pulls.len()]);
    let questions = std::array::from_fn(|depth| {
        random.shuffle(&mut features);
        let rows: Vec<_> =
            rows.iter().map(|&(row, pull)| (row, leaves[row as usize], pull)).collect();
        let offered = features.iter().take((columns.len() as f32 * SAMPLED_FEATURES) as usize);
        let cuts = offered.map(|&feature| (best_cut(&columns[feature], &rows, depth), feature));
        let ((_, level), feature) =
            cuts.max_by(|((a, _), _), ((b, _), _)| a.total_cmp(b)).unwrap_or_default();
        leaves
            .iter_mut()
            .zip(&columns[feature])
            .for_each(|(leaf, &value)| *leaf = 2 * *leaf + u8::from(value > level));
        (feature as u8, level)
    });
    (questions, leaves)
}

/// Some rows, favouring those that pull hardest, and weighted to make up for that.
fn sample(pulls: &[Pull], random: &mut fastrand::Rng) -> Vec<(u32, Pull)> {
    let strength = |pull: &Pull| pull.0.abs() + pull.1;
    let scale = SAMPLED_ROWS / pulls.iter().map(strength).sum::<f32>();
    let draw = |(row, pull): (u32, &Pull)| {
        let chance = (strength(pull) * scale).min(1.0);
        (random.f32() < chance).then(|| (row, Pull(pull.0 / chance, pull.1 / chance)))
    };
    (0..).zip(pulls).filter_map(draw).collect()
}

/// The gain and the level of the best question about one feature.
fn best_cut(column: &[u8], rows: &[(u32, u8, Pull)], depth: usize) -> (f32, u8) {
    let mut histograms = vec![[Pull::default(); LEVELS]; 1 << depth];
    for &(row, leaf, pull) in rows {
        histograms[usize::from(leaf)][usize::from(column[row as usize])].add(pull);
    }
    let mut gains = [0.0; LEVELS];
    for histogram in &mut histograms {
        (1..LEVELS).for_each(|level| {
            let below = histogram[level - 1];
            histogram[level].add(below);
        });
        let all = histogram[LEVELS - 1];
        for (gain, below) in gains.iter_mut().zip(histogram) {
            *gain += below.gain() + Pull(all.0 - below.0, all.1 - below.1).gain();
        }
    }
    gains.into_iter().zip(0..).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
}
