//! Pages of the kinds that trip up readers, each with its right result.
#![expect(clippy::unwrap_used, reason = "in a test's helpers too, a panic is the report")]

mod facts;
mod inert;
mod markdown;
mod paging;
#[cfg(feature = "pdf")]
mod pdf;
mod responses;
mod selectors;
mod tables;

use mpp_page::{Mode, Page, Source};
use mpp_sdk::http::Response;
use mpp_sdk::{Result, Url};
use serde_json::{Value, json};

fn url() -> Url {
    Url::parse("https://port.example/sea/tides").unwrap()
}

fn page(html: &str) -> Page<'_> {
    Page::parse(html, Some(url())).unwrap()
}

/// The `data` and `meta` of a whole reading.
fn read(source: Source, modes: &[Mode]) -> Result<(Value, Value)> {
    source.read(modes).map(|reply| (json!(reply.data), json!(reply.meta)))
}

fn read_html(html: &str, mode: Mode) -> Result<Value> {
    read(Source::html(html.to_owned(), Some(url())), &[mode])
        .map(|(mut data, _)| data[mode.name()].take())
}

fn response(content_type: &str, body: impl Into<Vec<u8>>) -> Response {
    let headers = vec![("content-type".to_owned(), content_type.to_owned())];
    Response {
        url: url(),
        redirects: Vec::new(),
        status: 200,
        headers,
        body: body.into(),
        truncated: false,
    }
}

/// Up to `most` of `pieces`, picked at random and joined.
fn jumble(random: &mut fastrand::Rng, pieces: &[&str], most: usize) -> String {
    (0..random.usize(1..=most)).map(|_| pieces[random.usize(..pieces.len())]).collect()
}
