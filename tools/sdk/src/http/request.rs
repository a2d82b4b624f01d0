use std::task::Poll;
use std::time::Duration;

use url::{ParseError, Url};

use super::transfer::Transfer;
use super::{Headers, Response};
use crate::{Error, Result, sys};

/// The Fetch standard's limit.
const MAX_REDIRECTS: usize = 20;

/// The methods whose case the Fetch standard normalises, and PATCH, which people also type in lower case.
const USUAL_METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "DELETE", "OPTIONS", "PATCH"];

/// Parses an absolute URL that came in a tool's input.
pub fn parse_url(text: &str) -> Result<Url> {
    Url::parse(text).map_err(|cause| {
        let shown: String = text.trim().chars().take(200).collect();
        match cause {
            ParseError::RelativeUrlWithoutBase => {
                Error::invalid_input(format!("`{shown}` is not an absolute URL"))
                    .with_hint("start the URL with https://")
            }
            _ => Error::invalid_input(format!("`{shown}` is not a URL: {cause}")),
        }
    })
}

/// A request to send. Unless told otherwise, only the host's limits on time and size apply.
#[derive(Debug, Clone)]
#[must_use]
pub struct Request {
    /// The method, such as `GET`.
    pub method: String,
    /// Where it goes. The fragment is not sent.
    pub url: Url,
    /// The headers to send.
    pub headers: Headers,
    /// The body, which is empty if there is none.
    pub body: Vec<u8>,
    pub(super) timeout: Option<Duration>,
    pub(super) max_bytes: usize,
    pub(super) truncate: bool,
    pub(super) max_redirects: usize,
}

impl Request {
    /// A request with any method. A malformed URL is `invalid_input`.
    pub fn new(method: &str, url: &str) -> Result<Self> {
        let method = USUAL_METHODS
            .into_iter()
            .find(|usual| usual.eq_ignore_ascii_case(method))
            .unwrap_or(method);
        Ok(Self {
            method: method.to_owned(),
            url: parse_url(url)?,
            headers: Headers::new(),
            body: Vec::new(),
            timeout: None,
            max_bytes: usize::MAX,
            truncate: false,
            max_redirects: MAX_REDIRECTS,
        })
    }

    /// A GET request.
    pub fn get(url: &str) -> Result<Self> {
        Self::new("GET", url)
    }

    /// A POST request.
    pub fn post(url: &str) -> Result<Self> {
        Self::new("POST", url)
    }

    /// Adds a header.
    pub fn header(mut self, name: &str, value: impl Into<String>) -> Self {
        self.headers.push((name.to_ascii_lowercase(), value.into()));
        self
    }

    /// Sets the body.
    pub fn body(mut self, body: impl Into<Vec<u8>>) -> Self {
        self.body = body.into();
        self
    }

    /// Sets a JSON body and its content type.
    pub fn json(self, body: &serde_json::Value) -> Self {
        self.header("content-type", "application/json").body(body.to_string())
    }

    /// Fails with `request_timeout` unless every hop and the whole body take less than `timeout`.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    /// Fails with `response_too_large` if the decompressed body is longer than `bytes`.
    pub fn max_bytes(mut self, bytes: usize) -> Self {
        (self.max_bytes, self.truncate) = (bytes, false);
        self
    }

    /// Keeps the first `bytes` of a longer body, and sets [`Response::truncated`].
    pub fn truncate_at(mut self, bytes: usize) -> Self {
        (self.max_bytes, self.truncate) = (bytes, true);
        self
    }

    /// Fails with `too_many_redirects` after `count` of them, 20 by default. With 0, a redirect is the response.
    pub fn max_redirects(mut self, count: usize) -> Self {
        self.max_redirects = count;
        self
    }

    /// Says which part of a paged result this serves. Past the first, the host may answer from the copy it kept.
    pub fn for_offset(self, offset: u64) -> Self {
        if offset > 0 { self.header("cache-control", "max-stale") } else { self }
    }

    /// The value of the first header called `name`.
    pub fn header_value(&self, name: &str) -> Option<&str> {
        super::find(&self.headers, name)
    }

    /// Sends the request and reads the whole response, whatever its status.
    ///
    /// A refusal by the host comes back with the host's own code, message and hint. Any other
    /// failure to get an answer is `network`.
    pub fn send(self) -> Result<Response> {
        let mut transfer = Transfer::start(self)?;
        loop {
            match transfer.advance() {
                Poll::Ready(outcome) => return outcome,
                Poll::Pending => sys::wait(transfer.subscribe(), transfer.time_left()),
            }
        }
    }
}
