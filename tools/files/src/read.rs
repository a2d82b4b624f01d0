use mpp_sdk::{Error, Reply, Result, context, json_len};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{paths, text};

/// The output's keys and numbers, and `next_offset`.
const FRAME: usize = 128;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Input {
    /// Such as /work/src/main.rs.
    path: String,
    /// The first line to give, counted from 1.
    #[schemars(range(min = 1))]
    line: Option<usize>,
    /// How many lines to give. By default all.
    #[schemars(range(min = 1))]
    lines: Option<usize>,
    /// The meta.next_offset of the part before.
    #[serde(default)]
    offset: usize,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    content: String,
    /// How many lines the whole file has.
    total_lines: usize,
}

pub(crate) fn run(input: Input) -> Result<Reply<Output>> {
    let path = paths::resolve(&input.path)?;
    let bytes = paths::contents(&path)?;
    let (text, _) = text::decode(&path, &bytes)?;
    let from_line = &text[after_lines(&text, input.line.map_or(0, |line| line - 1))..];
    let chosen = input.lines.map_or(from_line, |lines| &from_line[..after_lines(from_line, lines)]);
    let rest = chosen.get(input.offset..).ok_or_else(|| {
        Error::invalid_input("that offset is not in the file, which may have changed")
    })?;
    let part =
        context::output_budget().map_or(rest, |budget| fitting(rest, budget.saturating_sub(FRAME)));
    let reply = Reply::new(Output { content: part.into(), total_lines: text.lines().count() });
    Ok(if part.len() < rest.len() {
        reply.with_meta("next_offset", input.offset + part.len())
    } else {
        reply
    })
}

/// Where the line after so many starts.
fn after_lines(text: &str, lines: usize) -> usize {
    text.split_inclusive('\n').take(lines).map(str::len).sum()
}

/// As much as takes `room` bytes as JSON, in whole lines if one fits, and at least a character.
fn fitting(text: &str, room: usize) -> &str {
    let mut used = 0;
    let past = text.char_indices().skip(1).find(|&(_, character)| {
        used += json_len(&character) - "\"\"".len();
        used > room
    });
    past.map_or(text, |(end, _)| &text[..text[..end].rfind('\n').map_or(end, |feed| feed + 1)])
}
