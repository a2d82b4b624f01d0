//! The way of each target: the gate, the breaker, the endpoint, and the breaker again.

use std::time::{Duration, Instant};

use mpp_net::{clip, shown};
use mpp_sdk::http::{InFlight, Response, parse_url};
use mpp_sdk::{Error, Result, Url, context, gate};

use crate::breaker::{self, Outcome, Ticket};
use crate::diagnosis::target_failure;
use crate::endpoint::{Api, Endpoint, HEALTH_TIMEOUT, Order, Scraped, Wire};
use crate::fallback::{Fallback, Reason};

const IN_FLIGHT: usize = 4;
/// What is kept of the call's time for reading the last pages and replying.
const WRAP_UP: Duration = Duration::from_secs(1);
/// Both servers' own default. An endpoint that was given less is not blamed for running out of it.
const FAIR_TIME: Duration = Duration::from_secs(60);

/// Why there is no page.
pub(crate) enum Miss {
    /// The endpoint cannot be used, so the caller should take another route.
    Fallback(Fallback),
    Error(Error),
}

impl From<Fallback> for Miss {
    fn from(fallback: Fallback) -> Self {
        Self::Fallback(fallback)
    }
}

impl From<Error> for Miss {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

/// How one target ended.
pub(crate) struct Report {
    pub(crate) target: Url,
    pub(crate) result: Result<Scraped, Miss>,
    /// Why the breaker could not record it.
    pub(crate) storage_error: Option<Error>,
}

/// A request that the breaker has let through.
struct Attempt {
    index: usize,
    target: Url,
    ticket: Ticket,
    api: Api,
    deadline: Instant,
    is_fair: bool,
}

struct Scraper<'a> {
    endpoint: Result<Endpoint, Fallback>,
    order: Order<'a>,
    is_alive: bool,
    is_probing: bool,
    in_flight: InFlight<Attempt>,
    deliver: &'a mut dyn FnMut(usize, Result<Report>),
}

/// Scrapes each of `urls`, and gives `deliver` its index and report as it ends.
pub(crate) fn scrape(
    urls: &[String],
    order: Order<'_>,
    timeout: Option<Duration>,
    deliver: &mut dyn FnMut(usize, Result<Report>),
) {
    let (endpoint, in_flight) = (Endpoint::from_setting(), InFlight::default());
    let mut scraper =
        Scraper { endpoint, order, is_alive: false, is_probing: false, in_flight, deliver };
    for (index, url) in urls.iter().enumerate() {
        while scraper.in_flight.len() == IN_FLIGHT || scraper.is_probing {
            scraper.finish_one();
        }
        // Stalled targets must leave time for those that wait behind them.
        let (left, rounds) = (context::time_left(), (urls.len() - index).div_ceil(IN_FLIGHT));
        let share = (left - WRAP_UP.min(left / 2)) / rounds as u32;
        match target(url) {
            Ok(target) => {
                scraper.start(index, target, timeout.map_or(share, |most| most.min(share)))
            }
            Err(error) => (scraper.deliver)(index, Err(error)),
        }
    }
    while !scraper.in_flight.is_empty() {
        scraper.finish_one();
    }
}

/// The endpoint gets this parsed form, so that it reads the same host as the gate.
fn target(text: &str) -> Result<Url> {
    let url = parse_url(text)?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(Error::invalid_input("the URL must start with https://"));
    }
    if url.authority().contains('@') {
        return Err(Error::invalid_input("the URL cannot carry a user name or password"));
    }
    Ok(url)
}

impl Scraper<'_> {
    fn start(&mut self, index: usize, target: Url, time: Duration) {
        let deadline = Instant::now() + time;
        match self.admit(&target, time) {
            Ok((ticket, api)) => {
                self.is_probing = ticket.is_probe;
                self.send(Attempt {
                    index,
                    target,
                    ticket,
                    api,
                    deadline,
                    is_fair: time >= FAIR_TIME,
                });
            }
            Err(miss) => {
                (self.deliver)(index, Ok(Report { target, result: Err(miss), storage_error: None }))
            }
        }
    }

    fn admit(&self, target: &Url, time: Duration) -> Result<(Ticket, Api), Miss> {
        let endpoint = self.endpoint.as_ref().map_err(Clone::clone)?;
        if target.scheme() == "http" {
            let detail = "only https:// pages are sent to the endpoint";
            return Err(Fallback::new(Reason::PlainHttpTarget, detail).into());
        }
        let api = endpoint.api.unwrap_or(Api::Scrape);
        if self.order.render && api == Api::V1 {
            return Err(render_unsupported().into());
        }
        gate::check(target.as_str())?;
        Ok((breaker::admit(time)??, api))
    }

    fn send(&mut self, attempt: Attempt) {
        let time_left = || attempt.deadline.saturating_duration_since(Instant::now());
        let request = self
            .endpoint
            .as_ref()
            .map_err(|unusable| (Outcome::Inconclusive, unusable.clone().into()));
        let request = request.and_then(|endpoint| {
            if !self.is_alive {
                check_alive(endpoint, time_left())?;
            }
            let request = endpoint.request(attempt.api, &attempt.target, self.order, time_left());
            request.map_err(inconclusive)
        });
        match request {
            Ok(request) => {
                self.is_alive = true;
                self.in_flight.start(attempt, request);
            }
            Err((outcome, miss)) => self.settle(attempt, outcome, Err(miss)),
        }
    }

    fn finish_one(&mut self) {
        let Some((attempt, response)) = self.in_flight.wait(None) else { return };
        let may_be_v1 = self.endpoint.as_ref().is_ok_and(|endpoint| endpoint.api.is_none());
        let result = match response {
            Ok(Response { status: 404, .. }) if may_be_v1 && attempt.api == Api::Scrape => {
                if !self.order.render {
                    return self.send(Attempt { api: Api::V1, ..attempt });
                }
                Err(inconclusive(render_unsupported()))
            }
            Ok(response) => interpret(&attempt, response),
            Err(error) => Err(unanswered(error, attempt.is_fair, Reason::TrawlTimeout)),
        };
        match result {
            Ok(page) => self.settle(attempt, Outcome::Served, Ok(page)),
            Err((outcome, miss)) => self.settle(attempt, outcome, Err(miss)),
        }
    }

    fn settle(&mut self, attempt: Attempt, outcome: Outcome, mut result: Result<Scraped, Miss>) {
        self.is_probing &= !attempt.ticket.is_probe;
        let wait = breaker::settle(&attempt.ticket, outcome);
        if let (Err(Miss::Fallback(fallback)), Ok(wait)) = (&mut result, &wait) {
            fallback.retry_after_ms = *wait;
        }
        let report = Report { target: attempt.target, result, storage_error: wait.err() };
        (self.deliver)(attempt.index, Ok(report));
    }
}

/// What to tell the breaker, and what to tell the caller.
type Failure = (Outcome, Miss);

/// Any answer will do: a proxy in front may know nothing of `/health`.
fn check_alive(endpoint: &Endpoint, time: Duration) -> Result<(), Failure> {
    let answer =
        endpoint.health().and_then(|request| request.timeout(time.min(HEALTH_TIMEOUT)).send());
    match answer {
        Err(error) if error.code != "response_too_large" => {
            Err(unanswered(error, time >= HEALTH_TIMEOUT, Reason::TrawlUnreachable))
        }
        _ => Ok(()),
    }
}

fn unanswered(error: Error, had_fair_time: bool, if_silent: Reason) -> Failure {
    match &*error.code {
        "network" => endpoint_failed(Fallback::new(Reason::TrawlUnreachable, &error.message)),
        "request_timeout" if had_fair_time => {
            endpoint_failed(Fallback::new(if_silent, &error.message))
        }
        _ => inconclusive(error),
    }
}

fn interpret(attempt: &Attempt, response: Response) -> Result<Scraped, Failure> {
    let Response { status, body, .. } = response;
    let wire: Wire = serde_json::from_slice(&body).unwrap_or_default();
    drop(body);
    let message = match wire.into_page(attempt.api) {
        Ok(page) if status == 200 => return Ok(page),
        Ok(_) => String::new(),
        Err(message) => message,
    };
    let said = format!("the endpoint answered with status {status}: {:?}", clip(&message, 300));
    let reason = match (status, target_failure(&message, &attempt.target)) {
        (401 | 403, _) => return Err(endpoint_failed(Fallback::auth_failed())),
        (400 | 413 | 422, _) => return Err(inconclusive(Error::new("endpoint_rejected", said))),
        (200 | 500, Some(cause)) => {
            let error =
                Error::new("target_failed", format!("the page could not be loaded; {said}"));
            let error = error.with_meta("cause", cause).with_meta("url", shown(&attempt.target));
            return Err((
                Outcome::TargetFailed,
                error.with_meta("route", attempt.api.route()).into(),
            ));
        }
        (429 | 503, _) => Reason::TrawlBusy,
        (500.., _) => Reason::TrawlError,
        _ => Reason::TrawlBadReply,
    };
    Err(endpoint_failed(Fallback::new(reason, &said)))
}

fn endpoint_failed(fallback: Fallback) -> Failure {
    (Outcome::EndpointFailed(fallback.reason), fallback.into())
}

fn inconclusive(error: Error) -> Failure {
    (Outcome::Inconclusive, error.into())
}

fn render_unsupported() -> Error {
    Error::new("render_unsupported", "render needs TRAWL's /scrape, and the endpoint is not that")
        .with_hint("leave out `render` and `ready_selector`")
}
