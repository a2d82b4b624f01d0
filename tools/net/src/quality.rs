//! Whether a body is the content that was asked for, or something in its way.

use mpp_dom::{Event, Node, Tag, decode_html};
use mpp_page::text::Line;
use mpp_page::{Kind, Page, Signal};
use mpp_sdk::http::Response;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

/// A longer page is not parsed, and is taken to have content.
const JUDGED_BYTES: usize = 4 << 20;
/// A page with more text than this may speak of challenges, but is not one.
const CHALLENGE_TEXT: usize = 1500;

const CHALLENGE_HEADERS: [&str; 2] = ["cf-mitigated", "x-amzn-waf-action"];
const CHALLENGE_TITLES: [&str; 7] = [
    "just a moment",
    "attention required! | cloudflare",
    "ddos-guard",
    "checking your browser",
    "pardon our interruption",
    "making sure you're not a bot",
    "human verification",
];
const CHALLENGE_IDS: [&str; 8] = [
    "cf-challenge-running",
    "cf-please-wait",
    "challenge-form",
    "challenge-error-text",
    "challenge-spinner",
    "turnstile-wrapper",
    "px-captcha",
    "anubis_challenge",
];
const CHALLENGE_FRAMES: [&str; 2] = ["captcha-delivery.com", "_Incapsula_Resource"];
const CHALLENGE_PHRASES: [&str; 5] = [
    "verify you are human",
    "verify you are a human",
    "verify that you are human",
    "checking your browser",
    "unusual traffic from your",
];

/// What a body seems to be.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Quality {
    /// None of the others.
    Ok,
    /// Nothing to read.
    Empty,
    /// A test for robots.
    Challenge,
    /// A demand to sign in.
    LoginWall,
    /// A page that its scripts have yet to fill.
    AppShell,
    /// Not text.
    Binary,
    /// The answer to a HEAD request, which has no body to judge.
    Unknown,
}

/// A quality, and the signs of it.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Verdict {
    /// What the body seems to be. Only ok is likely to be the content that was asked for.
    pub quality: Quality,
    /// The signs that led to it.
    #[schemars(with = "Vec<String>")]
    pub quality_reasons: Vec<Value>,
}

impl Verdict {
    fn new(quality: Quality, reason: Option<&str>) -> Self {
        Self { quality, quality_reasons: reason.into_iter().map(Value::from).collect() }
    }

    /// Judges the answer to a GET request, or to a HEAD request if `has_body` is false.
    pub fn of_response(response: &Response, has_body: bool) -> Self {
        let (content_type, body) = (response.header("content-type"), &*response.body);
        if CHALLENGE_HEADERS.iter().any(|name| response.header(name).is_some()) {
            return Self::new(Quality::Challenge, Some("challenge_header"));
        }
        match Kind::of(content_type, body) {
            _ if response.status == 401 => Self::new(Quality::LoginWall, Some("status_401")),
            _ if !has_body => Self::new(Quality::Unknown, None),
            Kind::Html if body.len() <= JUDGED_BYTES => {
                Page::parse(&decode_html(body, content_type), None)
                    .map_or_else(|_| Self::of_text(body), |page| Self::of_page(&page))
            }
            Kind::Html | Kind::Text => Self::of_text(body),
            Kind::Pdf | Kind::Binary => Self::new(Quality::Binary, None),
        }
    }

    /// Judges text that is not HTML.
    pub fn of_text(text: &[u8]) -> Self {
        Self::new(if text.trim_ascii().is_empty() { Quality::Empty } else { Quality::Ok }, None)
    }

    /// Judges a page.
    pub fn of_page(page: &Page<'_>) -> Self {
        let text = sparse_text(page);
        if let Some(sign) = text.as_ref().and_then(|text| challenge_sign(page, text)) {
            return Self::new(Quality::Challenge, Some(sign));
        }
        let signals = page.signals();
        let quality = match &*signals {
            [] if text.is_some_and(|text| text.is_empty()) => Quality::Empty,
            [] => Quality::Ok,
            signals if signals.iter().copied().any(Signal::is_login_wall) => Quality::LoginWall,
            _ => Quality::AppShell,
        };
        Self { quality, quality_reasons: signals.iter().map(|signal| json!(signal)).collect() }
    }
}

/// The visible text in lower case, if there is little of it.
fn sparse_text(page: &Page<'_>) -> Option<String> {
    let (mut line, mut room) = (Line::default(), CHALLENGE_TEXT);
    for event in page.document().root().walk() {
        if let Event::Text(text) = event {
            room = room.checked_sub(text.trim_ascii().len())?;
        }
        line.add(event);
    }
    Some(line.finish().to_lowercase())
}

fn challenge_sign(page: &Page<'_>, text: &str) -> Option<&'static str> {
    let title = page.title().to_lowercase();
    let is_widget = |node: Node<'_>| {
        let source = node.attr("src").filter(|_| node.tag() == Tag::Iframe).unwrap_or_default();
        node.attr("id").is_some_and(|id| CHALLENGE_IDS.contains(&id))
            || CHALLENGE_FRAMES.iter().any(|frame| source.contains(frame))
    };
    if CHALLENGE_TITLES.iter().any(|known| title.starts_with(known)) {
        Some("challenge_title")
    } else if page.document().root().descendants().any(is_widget) {
        Some("challenge_widget")
    } else {
        CHALLENGE_PHRASES.iter().any(|phrase| text.contains(phrase)).then_some("challenge_words")
    }
}
