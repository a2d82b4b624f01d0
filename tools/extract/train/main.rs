//! Trains the model in `model/`, or scores that training on sites that it has not seen.

mod boost;
mod labels;
mod lexicon;
mod sample;

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;

use boost::{Lesson, Schedule};
use lexicon::Weights;
use mpp_corpus::Set;
use mpp_extract::forest::Tree;
use mpp_extract::model::Model;
use sample::Sample;

const FOLDS: u32 = 5;
const FIRST_ROUND: Schedule = Schedule { trees: 384, rate: 0.1 };
const SECOND_ROUND: Schedule = Schedule { trees: 48, rate: 0.05 };

struct Trained {
    weights: Weights,
    first: Vec<Tree>,
    second: Vec<Tree>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let corpus = Set::ALL
        .into_iter()
        .map(|set| Ok((set, set.load()?)))
        .collect::<std::io::Result<Vec<_>>>()?;
    let pages =
        corpus.iter().flat_map(|(set, pages)| pages.iter().map(|page| Sample::new(*set, page)));
    let samples = pages.collect::<Result<Vec<_>, _>>()?;
    let samples = Vec::from_iter(&samples);
    match std::env::args().nth(1).as_deref() {
        Some("write") => write(&train(&samples), &samples)?,
        Some("evaluate") => evaluate(&samples),
        _ => return Err("usage: train write|evaluate".into()),
    }
    Ok(())
}

/// A result for each sample, from what `fit` makes of the samples in the other folds.
/// A site's pages share a fold, which `shift` draws from other bits of the site's hash.
fn out_of_fold<M, T>(
    samples: &[&Sample<'_>],
    shift: u32,
    fit: impl Fn(&[usize]) -> M,
    apply: impl Fn(&M, usize) -> T,
) -> Vec<T> {
    let fold_of = |at: usize| (samples[at].site >> shift) % FOLDS;
    let others = |fold| Vec::from_iter((0..samples.len()).filter(|&at| fold_of(at) != fold));
    let models: Vec<_> = (0..FOLDS).map(|fold| fit(&others(fold))).collect();
    (0..samples.len()).map(|at| apply(&models[fold_of(at) as usize], at)).collect()
}

fn pick<'a, T>(all: &'a [T], chosen: &[usize]) -> impl Iterator<Item = &'a T> {
    chosen.iter().map(|&at| &all[at])
}

/// Each step learns from what the one before says of sites that it has not seen, as it will in use.
fn train(samples: &[&Sample<'_>]) -> Trained {
    let fit_lexicon =
        |chosen: &[usize]| Weights::fit(&Vec::from_iter(pick(samples, chosen).copied())).lexicon();
    let mut lessons = out_of_fold(samples, 8, fit_lexicon, |lexicon, at| {
        let Sample { page, targets, .. } = samples[at];
        Lesson { columns: page.features(lexicon), targets, scores: vec![0; targets.len()] }
    });
    let first = boost::fit(&Vec::from_iter(&lessons), FIRST_ROUND);

    let fit_first =
        |chosen: &[usize]| boost::fit(&Vec::from_iter(pick(&lessons, chosen)), FIRST_ROUND);
    let scores = out_of_fold(samples, 8, fit_first, |trees, at| lessons[at].columns.score(trees));
    for ((lesson, sample), scores) in lessons.iter_mut().zip(samples).zip(scores) {
        sample.page.put_in_context(&mut lesson.columns, &scores);
        lesson.scores = scores;
    }
    Trained {
        weights: Weights::fit(samples),
        first,
        second: boost::fit(&Vec::from_iter(&lessons), SECOND_ROUND),
    }
}

/// Prints F1 by set and kind of page. Each page is read by a model trained without its site.
fn evaluate(samples: &[&Sample<'_>]) {
    let fit = |chosen: &[usize]| train(&Vec::from_iter(pick(samples, chosen).copied()));
    let texts = out_of_fold(samples, 16, fit, |Trained { weights, first, second }, at| {
        samples[at].text(&Model { lexicon: &weights.lexicon(), first, second })
    });
    for set in Set::ALL {
        let mut kinds = BTreeMap::<_, Vec<_>>::new();
        for (sample, text) in samples.iter().zip(&texts).filter(|(sample, _)| sample.set == set) {
            for kind in ["all", &sample.source.kind] {
                kinds.entry(kind).or_default().push((text.clone(), &*sample.source.text));
            }
        }
        let scores = kinds.iter().map(|(kind, pairs)| format!("{kind} {:.4}", set.f1(pairs)));
        println!("{}: {}", set.name(), Vec::from_iter(scores).join(", "));
    }
}

fn write(trained: &Trained, samples: &[&Sample<'_>]) -> std::io::Result<()> {
    const HEADER: &str =
        "// Written by `cargo run --release -p mpp-extract --example train write`.\n";
    let tree = |Tree(questions, leaves): &Tree| {
        format!("Tree({questions:?},{leaves:?}),\n").replace(' ', "")
    };
    let round = |trees: &[Tree]| trees.iter().map(tree).collect::<String>();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("model");
    let save = |name: &str, rows: String| {
        std::fs::write(folder.join(name), format!("{HEADER}[\n{rows}]\n"))
    };
    save("first.txt", round(&trained.first))?;
    save("second.txt", round(&trained.second))?;
    save("lexicon.txt", trained.weights.to_rows(samples))
}
