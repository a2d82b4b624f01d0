//! What became of a page's scripts. A page can cause any number of events, so all of it is bounded.

use mpp_page::text;
use mpp_sdk::{Error, Meta, json_len};
use rquickjs::{Coerced, FromJs, Value};
use schemars::JsonSchema;
use serde::Serialize;

const LISTED_SCRIPTS: usize = 200;
const LISTED_PROBLEMS: usize = 50;
const TEXT_BYTES: usize = 300;

/// How many refusals the host adds to the envelope's `meta`.
const SHOWN_REFUSALS: usize = 16;

#[derive(Default)]
pub(crate) struct Report {
    scripts: Vec<Script>,
    /// How many scripts were found, and how many of them ran.
    found: usize,
    ran: usize,
    problems: Vec<Problem>,
    /// Promises that were rejected and have no handler yet, by identity.
    rejections: Vec<(u64, String)>,
    refusal_sizes: Vec<usize>,
    pub(crate) requests: usize,
    pub(crate) navigation: Option<String>,
    pub(crate) ending: Ending,
}

/// Why the page stopped running.
#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Ending {
    /// Nothing was left to do.
    #[default]
    Idle,
    /// Only timers past the wait were left.
    Waited,
    Timeout,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Script {
    /// Absent for an inline script.
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
    status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Ran,
    Failed,
    Unfinished,
}

#[derive(PartialEq, Serialize, JsonSchema)]
pub(crate) struct Problem {
    /// For a request, its address.
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
    message: String,
}

impl Report {
    /// Lists a script, and gives its number.
    pub(crate) fn add_script(&mut self, url: &str) -> usize {
        if self.scripts.len() < LISTED_SCRIPTS {
            let url = (!url.is_empty()).then(|| shown(url));
            self.scripts.push(Script { url, status: Status::Unfinished, error: None });
        }
        self.found += 1;
        self.found - 1
    }

    pub(crate) fn end_script(&mut self, number: usize, error: Option<String>) {
        self.ran += usize::from(error.is_none());
        if let Some(script) = self.scripts.get_mut(number) {
            script.status = if error.is_some() { Status::Failed } else { Status::Ran };
            script.error = error.as_deref().map(shown);
        }
    }

    pub(crate) fn add_problem(&mut self, url: Option<&str>, message: &str) {
        let problem = Problem { url: url.map(shown), message: shown(message) };
        if self.problems.len() < LISTED_PROBLEMS && !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }

    pub(crate) fn add_rejection(&mut self, promise: u64, reason: String) {
        if self.rejections.len() < LISTED_PROBLEMS {
            self.rejections.push((promise, reason));
        }
    }

    pub(crate) fn remove_rejection(&mut self, promise: u64) {
        if let Some(at) = self.rejections.iter().rposition(|(known, _)| *known == promise) {
            self.rejections.remove(at);
        }
    }

    /// Lists the rejections that found no handler, unless a script's own error says the same.
    pub(crate) fn close(&mut self) {
        for (_, reason) in std::mem::take(&mut self.rejections) {
            if self.scripts.iter().all(|script| script.error.as_ref() != Some(&reason)) {
                self.add_problem(None, &reason);
            }
        }
    }

    pub(crate) fn add_refusal(&mut self, refusal: &Error) {
        if self.refusal_sizes.len() < SHOWN_REFUSALS {
            self.refusal_sizes.push(json_len(refusal) + 1);
        }
    }

    /// The room that the host needs to list the refusals.
    pub(crate) fn denied_bytes(&self) -> usize {
        self.refusal_sizes.iter().sum()
    }

    pub(crate) fn scripts(&self) -> &[Script] {
        &self.scripts
    }

    pub(crate) fn problems(&self) -> &[Problem] {
        &self.problems
    }

    pub(crate) fn summarize(&self, meta: &mut Meta) {
        meta.set("ended", serde_json::json!(self.ending));
        meta.set("scripts_ran", self.ran);
        meta.set("scripts_failed", self.found.saturating_sub(self.ran));
        meta.set("requests", self.requests);
        if let Some(url) = &self.navigation {
            meta.set("navigation", text::clip(url.clone(), 2000));
        }
    }
}

/// What was thrown, and where. It may run the page's code, so no part of the tab may be borrowed.
pub(crate) fn describe(thrown: Value<'_>) -> String {
    if thrown.is_null() {
        return "out of memory, or a script threw null".to_owned();
    }
    let ctx = thrown.ctx().clone();
    let place = thrown.as_exception().and_then(|error| error.stack()).and_then(|stack| {
        stack.lines().map(str::trim).find(|frame| frame.contains("://")).map(str::to_owned)
    });
    let said = Coerced::<String>::from_js(&ctx, thrown).map_or_else(
        |_| {
            ctx.catch();
            "a value that has no text".to_owned()
        },
        |text| text.0,
    );
    shown(&format!("{said} {}", place.unwrap_or_default()))
}

/// A page's own words, on one line and without what a person would not see.
fn shown(words: &str) -> String {
    let start = &words[..words.floor_char_boundary(2 * TEXT_BYTES)];
    text::clip(text::collapse(&mpp_dom::strip_invisible(start)), TEXT_BYTES)
}
