use std::time::Duration;

use mpp_page::{Mode, Part, Reading, Section, Sections, Source};
use mpp_sdk::http::parse_url;
use mpp_sdk::{Reply, Result, context};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::report::{Problem, Script};
use crate::tab::{self, Settings};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const DEFAULT_WAIT: Duration = Duration::from_secs(5);

const NOTICE: &str = "This is not a browser: scripts ran in QuickJS on LinkeDOM, \
    with no layout, input, cookies or external style sheets.";

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Input {
    /// The https:// address to fetch. Give this or html.
    url: Option<String>,
    /// HTML to use in place of fetching.
    html: Option<String>,
    /// The address that html is taken to come from.
    base_url: Option<String>,
    /// What to return, in order. By default title and markdown.
    #[schemars(length(min = 1, max = 16))]
    extract: Option<Vec<Mode>>,
    /// How long scripts and their requests may take. By default 10000.
    #[schemars(range(min = 1, max = 25_000))]
    timeout_ms: Option<u64>,
    /// How far ahead to run the page's timers, which takes no real time. By default 5000.
    #[schemars(range(max = 600_000))]
    wait_ms: Option<u64>,
    /// Other origins whose data the page may read although they send it no CORS header.
    #[serde(default)]
    #[schemars(length(max = 16))]
    readable_origins: Vec<String>,
    /// The meta.next_offset of the previous part.
    #[serde(default)]
    offset: u64,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Nothing {}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
pub(crate) struct Execution {
    /// quickjs, or static if the response was not HTML.
    route: String,
    notice: String,
    #[serde(flatten)]
    reading: Reading,
    scripts: Vec<Script>,
    /// Uncaught errors and failed requests.
    errors: Vec<Problem>,
}

pub(crate) fn demo(Nothing {}: Nothing) -> Result<Reply<Sections<Execution>>> {
    run(Input { html: Some(include_str!("demo.html").to_owned()), ..Input::default() })
}

pub(crate) fn run(input: Input) -> Result<Reply<Sections<Execution>>> {
    let origins = input.readable_origins.iter().map(|origin| Ok(parse_url(origin)?.origin()));
    let settings = Settings {
        timeout: input.timeout_ms.map_or(DEFAULT_TIMEOUT, Duration::from_millis),
        wait: input.wait_ms.map_or(DEFAULT_WAIT, Duration::from_millis),
        readable_origins: origins.collect::<Result<_>>()?,
        offset: input.offset,
    };
    let source = Source::load(input.url, input.html, input.base_url, input.offset)?;

    let mut report = None;
    let Reply { data: reading, mut meta } = source.open_rewritten(
        |html, url| {
            let (rendered, events) = tab::render(html, url, settings)?;
            report = Some(events);
            Ok(Some(rendered))
        },
        |body| body.read(input.extract.as_deref().unwrap_or(Mode::DEFAULT)),
    )?;

    let mut data = Sections::default();
    data.push("route", if report.is_some() { "quickjs" } else { "static" }.to_owned());
    data.push("notice", NOTICE.to_owned());
    data.append(reading);
    let report = report.unwrap_or_default();
    data.push("scripts", Section::list(report.scripts()));
    data.push("errors", Section::list(report.problems()));
    report.summarize(&mut meta);

    let mut part = Part::new(Reply { data, meta }.with_meta("truncated", false), input.offset)?;
    if let Some(budget) = context::output_budget() {
        part.limit(budget.saturating_sub(report.denied_bytes()));
    }
    let reply = part.into_reply()?;
    let is_cut = reply.meta.get("next_offset").is_some();
    Ok(reply.with_meta("truncated", is_cut))
}
