//! The public benchmark pages in `../shared/corpus`, and each set's own measure of accuracy.

use std::collections::HashMap;
use std::fs::File;
use std::hash::Hash;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;

use flate2::read::GzDecoder;
use serde::Deserialize;

/// A page with the text that its set counts as the main content.
#[derive(Deserialize)]
pub struct Page {
    /// Its name in the set.
    pub id: String,
    /// Such as `article` or `forum`.
    pub kind: String,
    /// Where it came from.
    pub url: String,
    /// The whole page.
    pub html: String,
    /// The right answer.
    pub text: String,
}

/// One of the two sets of pages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Set {
    /// News and blog articles, from Scrapinghub's article extraction benchmark.
    Articles,
    /// Seven kinds of page, from WCXB.
    Mixed,
}

impl Set {
    /// Both sets.
    pub const ALL: [Self; 2] = [Self::Articles, Self::Mixed];

    /// The name of the set's file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Articles => "articles",
            Self::Mixed => "mixed",
        }
    }

    /// Reads the set's pages.
    pub fn load(self) -> io::Result<Vec<Page>> {
        let path = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join(format!("../../../shared/corpus/{}.jsonl.gz", self.name()));
        let file = File::open(&path)
            .map_err(|error| io::Error::other(format!("{}: {error}", path.display())))?;
        BufReader::new(GzDecoder::new(file))
            .lines()
            .map(|line| Ok(serde_json::from_str(&line?)?))
            .collect()
    }

    /// The pages for a test, which is skipped if the corpus is absent.
    ///
    /// # Panics
    /// If the corpus is absent and the variable `CI` is set.
    pub fn load_or_skip(self) -> Option<Vec<Page>> {
        let skip = |error: &io::Error| {
            assert!(std::env::var_os("CI").is_none(), "CI needs the corpus: {error}");
            // The test runner would swallow `eprintln!`.
            _ = writeln!(io::stderr(), "skipped, for want of the corpus: {error}");
        };
        self.load().inspect_err(skip).ok()
    }

    /// The F1 of pairs of extracted and right text. For articles it comes from the mean precision
    /// and mean recall over runs of four words; for the mixed set it is the mean F1 over words.
    pub fn f1(self, pairs: &[(String, &str)]) -> f64 {
        let overlaps: Vec<_> = pairs.iter().map(|(got, right)| self.overlap(got, right)).collect();
        match self {
            Self::Articles => {
                let precision = mean(overlaps.iter().filter_map(Overlap::precision));
                let recall = mean(overlaps.iter().filter_map(Overlap::recall));
                2.0 * precision * recall / (precision + recall)
            }
            Self::Mixed => mean(
                overlaps
                    .iter()
                    .map(|each| share(2 * each.both, each.got + each.right).unwrap_or(1.0)),
            ),
        }
    }

    fn overlap(self, got: &str, right: &str) -> Overlap {
        fn runs<'w>(words: &'w [&str]) -> impl Iterator<Item = &'w [&'w str]> {
            words.windows(words.len().clamp(1, 4))
        }
        match self {
            Self::Articles => Overlap::of(runs(&words(got)), runs(&words(right))),
            Self::Mixed => Overlap::of(words(&got.to_lowercase()), words(&right.to_lowercase())),
        }
    }
}

/// The runs of letters, digits and underscores.
pub fn words(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect()
}

/// How far two bags of items agree.
pub struct Overlap {
    both: usize,
    got: usize,
    right: usize,
}

impl Overlap {
    /// Compares what was found with what is right.
    pub fn of<T: Hash + Eq>(
        got: impl IntoIterator<Item = T>,
        right: impl IntoIterator<Item = T>,
    ) -> Self {
        let mut counts = HashMap::<T, (usize, usize)>::new();
        got.into_iter().for_each(|item| counts.entry(item).or_default().0 += 1);
        right.into_iter().for_each(|item| counts.entry(item).or_default().1 += 1);
        counts.into_values().fold(Self { both: 0, got: 0, right: 0 }, |sum, (got, right)| Self {
            both: sum.both + got.min(right),
            got: sum.got + got,
            right: sum.right + right,
        })
    }

    /// The share of what was found that is right.
    pub fn precision(&self) -> Option<f64> {
        share(self.both, self.got)
    }

    /// The share of what is right that was found.
    pub fn recall(&self) -> Option<f64> {
        share(self.both, self.right)
    }
}

fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

/// The mean, or 0 of nothing.
pub fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0u32), |(sum, count), value| (sum + value, count + 1));
    sum / f64::from(count.max(1))
}
