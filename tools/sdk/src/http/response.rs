use url::Url;

use super::Headers;
use crate::{Error, Result};

/// The answer to a request, after any redirects.
#[derive(Debug, Clone)]
pub struct Response {
    /// The final URL.
    pub url: Url,
    /// The URLs that redirected, in order.
    pub redirects: Vec<Url>,
    /// The status code.
    pub status: u16,
    /// The headers that the host let through.
    pub headers: Headers,
    /// The decompressed body.
    pub body: Vec<u8>,
    /// Whether the body was cut at [`truncate_at`](super::Request::truncate_at).
    pub truncated: bool,
}

impl Response {
    /// The value of the first header called `name`.
    pub fn header(&self, name: &str) -> Option<&str> {
        super::find(&self.headers, name)
    }

    /// Fails with `http_status` unless the status is 2xx. The error's `meta` has `status_code` and `url`.
    pub fn error_for_status(self) -> Result<Self> {
        if (200..300).contains(&self.status) { Ok(self) } else { Err(self.status_error()) }
    }

    /// The `http_status` error for this response.
    pub fn status_error(&self) -> Error {
        let error =
            Error::new("http_status", format!("the server answered with status {}", self.status))
                .with_meta("status_code", self.status)
                .with_meta("url", self.url.as_str());
        match self.header("retry-after").and_then(|wait| wait.trim().parse::<u32>().ok()) {
            Some(seconds) => error.with_hint(format!("try again in {seconds} seconds")),
            None => error,
        }
    }
}
