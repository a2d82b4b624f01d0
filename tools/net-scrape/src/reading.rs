//! From what the endpoint returned to what the caller gets.

use std::time::Duration;

use mpp_net::{Quality, Verdict, clip, keep_within, shown, start_within};
use mpp_page::{Kind, Link, Matcher, Page, Selector};
use mpp_sdk::{Error, Result, Url, gate, json_len, sha256};
use schemars::JsonSchema;
use serde::Serialize;

use crate::endpoint::{Order, Scraped};
use crate::fallback::Fallback;
use crate::scraper::{self, Miss, Report};

const DEFAULT_MAX_BYTES: usize = 22 << 10;
const MAX_TITLE: usize = 300;
const BROWSER_TIERS: std::ops::RangeInclusive<u8> = 2..=4;

/// What the caller wants of each page.
pub(crate) struct Wishes {
    render: bool,
    ready: Option<(String, Selector)>,
    timeout: Option<Duration>,
    max_bytes: usize,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    /// trawl, flaresolverr, or fallback if nothing was read.
    route: &'static str,
    /// The final URL as the endpoint reports it, or else the one asked for.
    url: String,
    #[serde(flatten)]
    fallback: Option<Fallback>,
    #[serde(flatten)]
    reading: Option<Reading>,
    /// Why the circuit breaker could not record this request.
    #[serde(skip_serializing_if = "Option::is_none")]
    storage_error: Option<Error>,
}

#[derive(Serialize, JsonSchema)]
struct Reading {
    /// The site's status code. Only TRAWL reports it.
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<u16>,
    /// TRAWL's tier: 1 is plain HTTP, and 2 to 4 are a browser. A /v1 result's is "unknown".
    tier: Tier,
    #[serde(skip_serializing_if = "Option::is_none")]
    render_evidence: Option<Evidence>,
    #[serde(flatten)]
    verdict: Verdict,
    app_shell_suspected: bool,
    /// The size of the whole HTML.
    bytes: usize,
    /// The SHA-256 of the whole HTML.
    sha256: String,
    /// Whether the text or the links are cut.
    truncated: bool,
    /// The size of the whole text.
    text_bytes: usize,
    links_total: usize,
    title: String,
    text: String,
    links: Vec<Link>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum Tier {
    Reported(u8),
    Unknown(&'static str),
}

#[derive(Serialize, JsonSchema)]
struct Evidence {
    /// The browser tier that TRAWL reported.
    tier: u8,
    /// How many visible elements of the returned HTML match ready_selector.
    #[serde(skip_serializing_if = "Option::is_none")]
    selector_matches: Option<usize>,
}

impl Wishes {
    pub(crate) fn new(
        render: Option<bool>,
        ready_selector: Option<String>,
        timeout_ms: Option<u64>,
        max_bytes: Option<usize>,
    ) -> Result<Self> {
        if render == Some(false) && ready_selector.is_some() {
            return Err(Error::invalid_input("`ready_selector` needs `render`"));
        }
        let ready = ready_selector.map(|text| Selector::parse(&text).map(|parsed| (text, parsed)));
        Ok(Self {
            render: render.unwrap_or(ready.is_some()),
            ready: ready.transpose()?,
            timeout: timeout_ms.map(Duration::from_millis),
            max_bytes: max_bytes.unwrap_or(DEFAULT_MAX_BYTES),
        })
    }

    /// Reads each of `urls` into at most `room` bytes, and gives `deliver` its index and result as it ends.
    pub(crate) fn read(
        &self,
        urls: &[String],
        room: usize,
        mut deliver: impl FnMut(usize, Result<Output>),
    ) {
        let ready_selector = self.ready.as_ref().map(|(text, _)| &**text);
        let order = Order { render: self.render, ready_selector };
        scraper::scrape(urls, order, self.timeout, &mut |index, report| {
            deliver(index, report.and_then(|report| self.output(report, room)));
        });
    }

    fn output(&self, report: Report, room: usize) -> Result<Output> {
        let Report { target, result, storage_error } = report;
        let mut output = Output {
            route: "fallback",
            url: shown(&target),
            fallback: None,
            reading: None,
            storage_error,
        };
        let done = match result {
            Ok(scraped) => self.fill(&mut output, &target, &scraped, room),
            Err(Miss::Error(error)) => Err(error),
            Err(Miss::Fallback(fallback)) => {
                return Ok(Output { fallback: Some(fallback), ..output });
            }
        };
        match (done, &output.storage_error) {
            (Ok(()), _) => Ok(output),
            (Err(error), None) => Err(error),
            (Err(error), Some(storage)) => Err(error.with_meta("storage_error", &*storage.message)),
        }
    }

    fn fill(
        &self,
        output: &mut Output,
        target: &Url,
        scraped: &Scraped,
        room: usize,
    ) -> Result<()> {
        let url = final_url(target, scraped)?;
        (output.route, output.url) = (scraped.api.route(), shown(&url));
        let about =
            |error: Error| error.with_meta("route", output.route).with_meta("url", &*output.url);
        let mut reading = self.reading(scraped, url).map_err(about)?;

        let (text, links) = (std::mem::take(&mut reading.text), std::mem::take(&mut reading.links));
        let room = room.saturating_sub(json_len(&output) + json_len(&reading));
        reading.fit(&text, links, room.min(self.max_bytes));
        output.reading = Some(reading);
        Ok(())
    }

    fn reading(&self, scraped: &Scraped, url: Url) -> Result<Reading> {
        let html = &scraped.html;
        let kind =
            scraped.content_type.as_deref().map(|kind| Kind::of(Some(kind), html.as_bytes()));
        let page = match kind.unwrap_or(Kind::Html) {
            Kind::Html => Some(Page::parse(html, Some(url))?),
            Kind::Text => None,
            Kind::Pdf | Kind::Binary => {
                return Err(Error::new("unsupported_content", "the target is not a page or text"));
            }
        };
        let render_evidence =
            self.render.then(|| self.evidence(scraped, page.as_ref())).transpose()?;
        let (verdict, title, text, links) = match &page {
            Some(page) => {
                (Verdict::of_page(page), page.title(), page.main_content().text(), page.links()?)
            }
            None => (Verdict::of_text(html.as_bytes()), String::new(), html.clone(), Vec::new()),
        };
        Ok(Reading {
            status: scraped.status,
            tier: scraped.tier.map_or(Tier::Unknown("unknown"), Tier::Reported),
            render_evidence,
            app_shell_suspected: verdict.quality == Quality::AppShell,
            verdict,
            bytes: html.len(),
            sha256: sha256(html.as_bytes()),
            truncated: false,
            text_bytes: text.len(),
            links_total: links.len(),
            title: clip(&title, MAX_TITLE),
            text,
            links,
        })
    }

    /// TRAWL returns whatever it has when its wait for the selector runs out, so the match is made here.
    fn evidence(&self, scraped: &Scraped, page: Option<&Page<'_>>) -> Result<Evidence> {
        let unproven = |message| Error::new("render_unverified", message);
        let tier = scraped.tier.filter(|tier| BROWSER_TIERS.contains(tier));
        let tier = tier.ok_or_else(|| unproven("the endpoint did not report a browser tier"))?;
        let count = |selector| {
            page.map_or(0, |page| {
                let mut matcher = Matcher::default();
                matcher
                    .all(selector, page.document().root())
                    .filter(|node| !node.is_hidden())
                    .count()
            })
        };
        match self.ready.as_ref().map(|(_, selector)| count(selector)) {
            Some(0) => {
                Err(unproven("nothing visible in the returned page matches `ready_selector`"))
            }
            selector_matches => Ok(Evidence { tier, selector_matches }),
        }
    }
}

/// Where the endpoint ended up. A page from a place that the owner forbids is not passed on.
fn final_url(target: &Url, scraped: &Scraped) -> Result<Url> {
    let Some(reported) = &scraped.url else { return Ok(target.clone()) };
    let url = Url::parse(reported).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| {
        Error::new("target_failed", "the endpoint's browser did not end on a web page")
    })?;
    if url.origin() != target.origin() {
        gate::check(url.as_str())?;
    }
    Ok(url)
}

impl Reading {
    /// The text comes first, but leaves the links a quarter of `room` if they need it.
    fn fit(&mut self, text: &str, mut links: Vec<Link>, room: usize) {
        self.text = start_within(text, room - json_len(&links).min(room / 4)).to_owned();
        let links_are_cut = keep_within(&mut links, room.saturating_sub(json_len(&self.text)));
        (self.truncated, self.links) = (links_are_cut || self.text.len() < text.len(), links);
    }
}
