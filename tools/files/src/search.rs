use std::io;
use std::path::Path;

use grep_matcher::Matcher;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder, Sink, SinkContext, SinkMatch};
use mpp_sdk::{Error, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::paths;
use crate::rows::Rows;
use crate::walk::Filter;

/// The most bytes shown of a line, which may be a whole minified file.
const MAX_SHOWN: usize = 400;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Input {
    /// A regular expression, in ripgrep's syntax.
    pattern: String,
    /// A folder or a file. By default every approved folder.
    path: Option<String>,
    /// Search only the files that match, such as *.rs, or with a leading ! those that do not.
    glob: Option<String>,
    /// Take the pattern as plain text.
    #[serde(default)]
    literal: bool,
    #[serde(default)]
    ignore_case: bool,
    /// Also give so many lines before and after each match.
    #[serde(default)]
    #[schemars(range(max = 20))]
    context: usize,
    /// Also search hidden and ignored files.
    #[serde(default)]
    all: bool,
    /// The most lines to give. By default 200.
    #[schemars(range(min = 1))]
    limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    matches: Vec<Line>,
    /// Whether there are more.
    truncated: bool,
    /// How many files or folders could not be read.
    unreadable: usize,
}

#[derive(Serialize, JsonSchema)]
struct Line {
    path: String,
    line: u64,
    /// A long line is cut around its match, with … at each cut.
    text: String,
    /// True for a line that is only near a match.
    #[serde(skip_serializing_if = "Option::is_none")]
    context: Option<bool>,
}

pub(crate) fn run(input: Input) -> Result<Output> {
    let matcher = RegexMatcherBuilder::new()
        .multi_line(true)
        .crlf(true)
        .line_terminator(Some(b'\n'))
        .fixed_strings(input.literal)
        .case_insensitive(input.ignore_case)
        .build(&input.pattern)
        .map_err(|error| {
            Error::invalid_input(error.to_string()).with_hint("for plain text, set literal to true")
        })?;
    let mut searcher = SearcherBuilder::new()
        .binary_detection(BinaryDetection::quit(0))
        .heap_limit(Some(paths::MAX_FILE))
        .before_context(input.context)
        .after_context(input.context)
        .build();
    let filter = Filter { glob: input.glob.as_deref(), all: input.all, depth: None };
    let (mut lines, mut unreadable) = (Rows::new(input.limit.unwrap_or(200)), 0);
    for root in paths::roots(input.path.as_deref())? {
        for found in filter.walk(&root)? {
            let read = found.is_ok_and(|found| {
                let sink = Collector { path: found.path(), matcher: &matcher, lines: &mut lines };
                !found.file_type().is_some_and(|kind| kind.is_file())
                    || searcher.search_path(&matcher, found.path(), sink).is_ok()
            });
            unreadable += usize::from(!read);
            if lines.truncated {
                break;
            }
        }
    }
    Ok(Output { matches: lines.rows, truncated: lines.truncated, unreadable })
}

struct Collector<'a> {
    path: &'a Path,
    matcher: &'a RegexMatcher,
    lines: &'a mut Rows<Line>,
}

impl Collector<'_> {
    fn add(&mut self, number: Option<u64>, line: &[u8], context: Option<bool>) -> io::Result<bool> {
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        let found = (line.len() > MAX_SHOWN).then(|| self.matcher.find(line).ok()?).flatten();
        let start = found.map_or(0, |found| found.start().saturating_sub(MAX_SHOWN / 4));
        let end = line.len().min(start + MAX_SHOWN);
        let cut = |is_cut| if is_cut { "…" } else { "" };
        let shown = String::from_utf8_lossy(&line[start..end]);
        Ok(self.lines.push(Line {
            path: self.path.display().to_string(),
            line: number.unwrap_or_default(),
            text: [cut(start > 0), &shown, cut(end < line.len())].concat(),
            context,
        }))
    }
}

impl Sink for Collector<'_> {
    type Error = io::Error;

    fn matched(&mut self, _: &Searcher, found: &SinkMatch<'_>) -> io::Result<bool> {
        self.add(found.line_number(), found.bytes(), None)
    }

    fn context(&mut self, _: &Searcher, near: &SinkContext<'_>) -> io::Result<bool> {
        self.add(near.line_number(), near.bytes(), Some(true))
    }
}
