use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use linkify::{LinkFinder, LinkKind};
use mpp_net::{clip, keep_within, room, shown};
use mpp_sdk::http::{InFlight, Request, Response, parse_url};
use mpp_sdk::{Error, Reply, Result, context, json_len};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::request::{Method, ROUTE};

const LINKS_PER_CALL: usize = 100;
const IN_FLIGHT: usize = 16;
const MAX_REDIRECTS: usize = 10;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
/// What is kept of the call's time for replying.
const WRAP_UP: Duration = Duration::from_millis(250);
/// What the output takes beside its links.
const FRAME: usize = 160;
/// The host repeats this many refusals in `meta.denied`.
const REFUSALS_SHOWN: usize = 16;
const MAX_TEXT: usize = 500;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Input {
    /// The links to check. Give this or text.
    urls: Option<Vec<String>>,
    /// Text or Markdown to find http:// and https:// links in. Each is checked once.
    text: Option<String>,
    /// The most time for each request. By default 10000.
    #[schemars(range(min = 1))]
    timeout_ms: Option<u64>,
    /// The meta.next_offset of the previous part. One call checks up to 100 links.
    #[serde(default)]
    offset: usize,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    route: &'static str,
    /// How many links the input has.
    total: usize,
    /// Whether links after these are still to be checked.
    truncated: bool,
    links: Vec<Link>,
}

#[derive(Serialize, JsonSchema)]
struct Link {
    url: String,
    outcome: Outcome,
    #[serde(flatten)]
    answer: Option<Answer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Error>,
}

#[derive(Serialize, JsonSchema)]
struct Answer {
    status: u16,
    final_url: String,
    redirects: usize,
    /// GET is tried where HEAD fails, since some servers mishandle it.
    method: Method,
}

#[derive(PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Ok,
    HttpError,
    Unreachable,
    Refused,
    Invalid,
}

pub(crate) fn run(input: Input) -> Result<Reply<Output>> {
    let urls: Vec<&str> = match (&input.urls, &input.text) {
        (Some(urls), None) => urls.iter().map(String::as_str).collect(),
        (None, Some(text)) => find(text),
        _ => return Err(Error::invalid_input("give `urls` or `text`, but not both")),
    };
    let (total, offset) = (urls.len(), input.offset);
    let past_end = || Error::invalid_input(format!("offset {offset} is past the {total} links"));
    let rest = urls.get(offset..).ok_or_else(past_end)?;
    let timeout = input.timeout_ms.map_or(DEFAULT_TIMEOUT, Duration::from_millis);
    let mut links = check(&rest[..rest.len().min(LINKS_PER_CALL)], timeout);

    let refusals = links.iter().filter(|link| link.outcome == Outcome::Refused);
    let repeated: usize = refusals.take(REFUSALS_SHOWN).map(json_len).sum();
    keep_within(&mut links, room().saturating_sub(FRAME + repeated));
    let end = offset + links.len();
    let reply = Reply::new(Output { route: ROUTE, total, truncated: end < total, links });
    Ok(if end < total { reply.with_meta("next_offset", end) } else { reply })
}

fn find(text: &str) -> Vec<&str> {
    let is_web = |url: &str| {
        let scheme = url.split(':').next().unwrap_or_default();
        scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https")
    };
    let (mut finder, mut seen) = (LinkFinder::new(), HashSet::new());
    let found = finder.kinds(&[LinkKind::Url]).links(text).map(|link| link.as_str());
    found.filter(|url| is_web(url) && seen.insert(*url)).collect()
}

/// Checks the first of `urls`: as many as can still be given their whole time.
fn check(urls: &[&str], timeout: Duration) -> Vec<Link> {
    let time_left = || context::time_left().saturating_sub(WRAP_UP);
    // A link may need two requests, and the first links must fit whatever the limit.
    let timeout = timeout.min(time_left() / 3);
    let request = |index: usize, method: Method| -> Result<Request> {
        let request = method.request(urls[index])?.timeout(timeout.min(time_left()));
        Ok(request.max_redirects(MAX_REDIRECTS).truncate_at(0))
    };
    let (mut in_flight, mut links, mut next) = (InFlight::default(), BTreeMap::new(), 0);
    loop {
        while in_flight.len() < IN_FLIGHT && next < urls.len() && time_left() >= 2 * timeout {
            match request(next, Method::Head) {
                Ok(request) => in_flight.start((next, Method::Head), request),
                Err(error) => drop(links.insert(next, Link::new(urls[next], Err(error)))),
            }
            next += 1;
        }
        let Some(((index, method), result)) = in_flight.wait(None) else { break };
        let is_doubtful = match &result {
            Ok(response) => response.status >= 400,
            Err(error) => matches!(&*error.code, "network" | "request_timeout"),
        };
        if method == Method::Head
            && is_doubtful
            && let Ok(again) = request(index, Method::Get)
        {
            in_flight.start((index, Method::Get), again);
        } else {
            links.insert(index, Link::new(urls[index], result.map(|response| (response, method))));
            context::progress(links.len() as u64, Some(urls.len() as u64), None);
        }
    }
    links.into_values().collect()
}

impl Link {
    fn new(url: &str, result: Result<(Response, Method)>) -> Self {
        let url = match parse_url(url) {
            Ok(parsed) if parsed.authority().contains('@') => shown(&parsed),
            _ => clip(url, 4 * MAX_TEXT),
        };
        match result {
            Ok((Response { status, url: end, redirects, .. }, method)) => {
                let outcome = if status / 100 == 2 { Outcome::Ok } else { Outcome::HttpError };
                let (final_url, redirects) = (shown(&end), redirects.len());
                let answer = Some(Answer { status, final_url, redirects, method });
                Self { url, outcome, answer, error: None }
            }
            Err(error) => {
                let outcome = match &*error.code {
                    "denied" | "too_large" => Outcome::Refused,
                    "invalid_input" => Outcome::Invalid,
                    _ => Outcome::Unreachable,
                };
                let error = Error { message: clip(&error.message, 2 * MAX_TEXT), ..error };
                Self { url, outcome, answer: None, error: Some(error) }
            }
        }
    }
}
