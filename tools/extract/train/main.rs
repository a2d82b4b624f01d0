//! Trains the model in `model/`, or scores that training on sites that it has not seen.

mod boost;
mod labels;
mod lexicon;
mod sample;

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;

use boost::Lesson;
use lexicon::Weights;
use mpp_corpus::Set;
use mpp_extract::forest::Tree;
use mpp_extract::model::Model;
use sample::Sample;

const FOLDS: u32 = 5;

struct Trained {
    weights: Weights,
    trees: Vec<Tree>,
}

impl Trained {
    fn text(&self, sample: &Sample<'_>) -> String {
        sample.text(&Model { lexicon: &self.weights.lexicon(), trees: &self.trees })
    }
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
        Some("write") => {
            let trained = train(&samples);
            write(&trained, &samples)?;
            println!("On the pages that it learned from:");
            print_scores(&samples, &Vec::from_iter(samples.iter().map(|each| trained.text(each))));
        }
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

/// The trees learn from what a lexicon says of sites that it has not seen, as they will in use.
fn train(samples: &[&Sample<'_>]) -> Trained {
    let fit_lexicon =
        |chosen: &[usize]| Weights::fit(&Vec::from_iter(pick(samples, chosen).copied())).lexicon();
    let lessons = out_of_fold(samples, 8, fit_lexicon, |lexicon, at| Lesson {
        features: samples[at].page.features(lexicon),
        targets: &samples[at].targets,
    });
    Trained { weights: Weights::fit(samples), trees: boost::fit(&Vec::from_iter(&lessons)) }
}

/// Prints F1 by set and kind of page. Each page is read by a model trained without its site.
fn evaluate(samples: &[&Sample<'_>]) {
    let fit = |chosen: &[usize]| train(&Vec::from_iter(pick(samples, chosen).copied()));
    let texts = out_of_fold(samples, 16, fit, |trained, at| trained.text(samples[at]));
    print_scores(samples, &texts);
}

fn print_scores(samples: &[&Sample<'_>], texts: &[String]) {
    for set in Set::ALL {
        let mut kinds = BTreeMap::<_, Vec<_>>::new();
        for (sample, text) in samples.iter().zip(texts).filter(|(sample, _)| sample.set == set) {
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
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("model");
    let save = |name: &str, rows: String| {
        std::fs::write(folder.join(name), format!("{HEADER}[\n{rows}]\n"))
    };
    save("trees.txt", trained.trees.iter().map(tree).collect())?;
    save("lexicon.txt", trained.weights.to_rows(samples))
}
