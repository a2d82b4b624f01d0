//! `tools_search`: the tools that a script may call, ranked for a query.

use std::collections::BTreeSet;

use mpp_runtime::core::Approval;
use mpp_runtime::definition::BUDGET;
use mpp_runtime::{Error, PackageInfo, Result, Runtime, Tool};

use super::typescript::signature;
use crate::Selection;
use crate::installed::callable;

const DEFAULT_LIMIT: usize = 5;
const MAX_QUERY: usize = 1000;
/// Words that agree up to here count as forms of one, as `searching` and `searches` do.
const STEM: usize = 5;

/// Signatures, best first. With no query, or none that matches, it gives every tool's name.
pub(super) fn search(
    runtime: &Runtime,
    selection: &Selection,
    query: &str,
    limit: Option<usize>,
) -> Result<String> {
    if query.len() > MAX_QUERY {
        return Err(Error::too_large("the query's length", MAX_QUERY));
    }
    let (policy, packages) = (runtime.policy()?, runtime.packages()?);
    let tools: Vec<_> = callable(&packages)
        .flat_map(|package| package.tools.iter().map(move |tool| (&**package, tool)))
        .filter(|(package, tool)| selection.has_tool(package.name(), &tool.name))
        .filter(|(package, tool)| policy.approval(package.name(), tool) != Approval::Deny)
        .collect();

    let ranked = rank(&tools.iter().copied().map(Document::of).collect::<Vec<_>>(), query);
    if ranked.is_empty() {
        let packages = tools.chunk_by(|(a, _), (b, _)| a.name() == b.name()).map(|tools| {
            let names: Vec<_> = tools.iter().map(|(_, tool)| &*tool.name).collect();
            format!("{}: {}", tools[0].0.name(), names.join(", "))
        });
        let heading = "Search for any of these packages and tools, for its signature:".to_owned();
        return Ok(within_budget([heading].into_iter().chain(packages), "\n"));
    }
    let best = ranked.into_iter().take(limit.unwrap_or(DEFAULT_LIMIT).max(1));
    Ok(within_budget(best.map(|index| signature(tools[index].0, tools[index].1)), "\n\n"))
}

fn within_budget(parts: impl Iterator<Item = String>, separator: &str) -> String {
    let mut text = String::new();
    for part in parts {
        if text.len() + part.len() > BUDGET {
            return text + "// There are more: narrow the query.";
        }
        text = text + &part + separator;
    }
    text.trim_end().into()
}

/// A tool's words, by how much each says of it.
struct Document([(f64, BTreeSet<String>); 4]);

impl Document {
    fn of((package, tool): (&PackageInfo, &Tool)) -> Self {
        let arguments = tool.input_schema["properties"].as_object().into_iter().flatten();
        let about = &package.manifest.package.description;
        let context = arguments.flat_map(|(name, _)| stems(name)).chain(stems(about));
        Self([
            (4.0, stems(&tool.name).collect()),
            (3.0, stems(package.name()).collect()),
            (2.0, stems(&tool.description).collect()),
            (1.0, context.collect()),
        ])
    }

    fn weight_of(&self, stem: &str) -> f64 {
        self.0.iter().filter(|(_, stems)| stems.contains(stem)).map(|(weight, _)| weight).sum()
    }
}

fn stems(text: &str) -> impl Iterator<Item = String> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).map(
        |word| {
            let word = word.to_lowercase();
            if word.contains(|letter: char| letter.is_ascii_digit()) {
                return word;
            }
            let singular = word.strip_suffix('s').filter(|rest| rest.len() > 2).unwrap_or(&word);
            singular.chars().take(STEM).collect()
        },
    )
}

/// The indices of the documents that match, best first. A word counts for more the fewer tools have it.
fn rank(documents: &[Document], query: &str) -> Vec<usize> {
    let mut scores = vec![0.0; documents.len()];
    for stem in stems(query).collect::<BTreeSet<_>>() {
        let weights: Vec<_> = documents.iter().map(|document| document.weight_of(&stem)).collect();
        let matches = weights.iter().filter(|&&weight| weight > 0.0).count().max(1);
        let rarity = (documents.len() as f64 / matches as f64).ln_1p();
        for (score, weight) in scores.iter_mut().zip(weights) {
            *score += rarity * weight.sqrt();
        }
    }
    let mut ranked: Vec<_> = (0..scores.len()).filter(|&index| scores[index] > 0.0).collect();
    ranked.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    ranked
}
