use std::collections::BTreeMap;
use std::time::Duration;

use mpp_page::{Mode, Part, Reading, page_request};
use mpp_sdk::http::{Request, Response, send_all};
use mpp_sdk::{Error, Meta, Reply, Result, context, json_len};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::acquire::{Preset, acquire};
use crate::target::received;

const IN_FLIGHT: usize = 8;

/// With these, the bodies in flight and the results so far fit the manifest's memory together.
const ITEM_BYTES: usize = 5 << 20;
const RESULT_BYTES: usize = 16 << 20;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

/// What is kept of the call's time for reading the last pages and replying.
const WRAP_UP: Duration = Duration::from_millis(500);

/// What `status` and the other keys of one result take.
const RESULT_FRAME: usize = 48;

/// The room for an error that stands in for a part.
const LEAST_ROOM: usize = 256;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Input {
    #[schemars(length(min = 1, max = 32))]
    items: Vec<Item>,
    /// The most time for each item's download. By default 10000.
    #[schemars(range(min = 1))]
    timeout_ms: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Item {
    /// The https:// address to fetch.
    url: String,
    /// As for read. By default title and markdown.
    #[schemars(length(min = 1, max = 16))]
    extract: Option<Vec<Mode>>,
    /// As for acquire, in place of extract.
    preset: Option<Preset>,
    /// The meta.next_offset of this item's previous part.
    #[serde(default)]
    offset: u64,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    results: Vec<Outcome>,
}

/// An envelope, as a call of read or acquire would give it.
#[derive(Serialize, JsonSchema)]
struct Outcome {
    status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Map<String, Value>>")]
    data: Option<mpp_page::Sections<Reading>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Error>,
    #[schemars(with = "Map<String, Value>")]
    meta: Meta,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Ok,
    Error,
}

pub(crate) fn run(Input { items, timeout_ms }: Input) -> Result<Reply<Output>> {
    let timeout = timeout_ms.map_or(DEFAULT_TIMEOUT, Duration::from_millis);
    let requests = items.iter().enumerate().map(|(index, item)| {
        // Stalled items must leave time for those that wait behind them.
        let rounds = (items.len() - index).div_ceil(IN_FLIGHT) as u32;
        let time = context::time_left();
        Ok(item.request()?.timeout(timeout.min((time - WRAP_UP.min(time / 2)) / rounds)))
    });

    let mut parts = BTreeMap::new();
    for (index, response) in send_all(requests, IN_FLIGHT) {
        let mut part = response.and_then(|response| items[index].read(response));
        if let Ok(part) = &mut part {
            part.limit(RESULT_BYTES / items.len());
        }
        parts.insert(index, part);
        context::progress(parts.len() as u64, Some(items.len() as u64), None);
    }
    if let Some(budget) = context::output_budget() {
        share(budget, parts.values_mut().collect());
    }

    let results: Vec<_> =
        parts.into_values().map(|part| Outcome::new(part.and_then(Part::into_reply))).collect();
    let failed = results.iter().filter(|outcome| outcome.error.is_some()).count();
    Ok(Reply::new(Output { results }).with_meta("failed", failed))
}

impl Item {
    fn request(&self) -> Result<Request> {
        if self.extract.is_some() && self.preset.is_some() {
            return Err(Error::invalid_input("give `extract` or `preset`, not both"));
        }
        Ok(page_request("GET", &self.url)?.for_offset(self.offset).max_bytes(ITEM_BYTES))
    }

    fn read(&self, response: Response) -> Result<Part<Reading>> {
        let source = received(response)?;
        let reply = match self.preset {
            Some(preset) => acquire(source, preset)?,
            None => source.read(self.extract.as_deref().unwrap_or(Mode::DEFAULT))?,
        };
        Part::new(reply, self.offset)
    }
}

/// Gives each part an equal share of the budget, and what short parts leave over to the long ones.
fn share(budget: usize, parts: Vec<&mut Result<Part<Reading>>>) {
    let size = |part: &Result<Part<Reading>>| match part {
        Ok(part) => part.size(),
        // The host repeats each refusal in `meta.denied`.
        Err(error) if error.code == "denied" => 2 * json_len(error),
        Err(error) => json_len(error) + json_len(&error.meta),
    };
    let (mut room, count) = (budget.saturating_sub(RESULT_FRAME * (parts.len() + 1)), parts.len());
    let by_need = parts
        .into_iter()
        .enumerate()
        .map(|(index, part)| ((part.is_ok(), size(part), index), part));
    let mut waiting = BTreeMap::new();
    waiting.extend(by_need);
    for (done, part) in waiting.into_values().enumerate() {
        if let Ok(part) = part {
            part.limit(room / (count - done));
        }
        let stand_in = if part.as_ref().is_ok_and(Part::is_stuck) { LEAST_ROOM } else { 0 };
        room = room.saturating_sub(size(part) + stand_in);
    }
}

impl Outcome {
    fn new(result: Result<Reply<mpp_page::Sections<Reading>>>) -> Self {
        match result {
            Ok(Reply { data, meta }) => {
                Self { status: Status::Ok, data: Some(data), error: None, meta }
            }
            Err(error) => Self {
                status: Status::Error,
                data: None,
                meta: error.meta.clone(),
                error: Some(error),
            },
        }
    }
}
