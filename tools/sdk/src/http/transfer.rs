//! One request from its first hop to the end of its body, advanced without blocking.

use std::mem;
use std::task::{Poll, ready};
use std::time::{Duration, Instant};

use url::Url;

use super::{Headers, Request, Response, redirect};
use crate::sys::{Exchange, Pollable};
use crate::{Error, Result, gate};

/// A chunk shorter than this takes the next one in, so that a dripping server costs no more memory than a fast one.
const SMALL_CHUNK: usize = 4096;

/// The host's usual limit on a body.
const MAX_ANNOUNCED: usize = 32 << 20;

#[derive(Debug)]
pub(super) struct Transfer {
    request: Request,
    exchange: Exchange,
    deadline: Option<Instant>,
    redirects: Vec<Url>,
    head: Option<(u16, Headers)>,
    /// Joined once at the end: a growing buffer would need up to four times the body's size.
    chunks: Vec<Vec<u8>>,
    received: usize,
}

impl Transfer {
    pub(super) fn start(request: Request) -> Result<Self> {
        let deadline = request.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let exchange = open(&request)?;
        Ok(Self {
            request,
            exchange,
            deadline,
            redirects: Vec::new(),
            head: None,
            chunks: Vec::new(),
            received: 0,
        })
    }

    /// Takes in whatever has arrived.
    pub(super) fn advance(&mut self) -> Poll<Result<Response>> {
        match (self.receive(), self.request.timeout) {
            (Poll::Pending, Some(timeout)) if self.time_left() == Some(Duration::ZERO) => {
                let message =
                    format!("the server gave no whole answer within {} ms", timeout.as_millis());
                Poll::Ready(Err(Error::new("request_timeout", message)))
            }
            (outcome, _) => outcome,
        }
    }

    /// What to wait for before advancing again.
    pub(super) fn subscribe(&self) -> Vec<Pollable> {
        self.exchange.subscribe()
    }

    pub(super) fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    fn receive(&mut self) -> Poll<Result<Response>> {
        while self.head.is_none() {
            let (status, headers) = ready!(self.exchange.head(&self.request))?;
            match redirect::location(status, &headers).filter(|_| self.request.max_redirects > 0) {
                Some(location) => self.follow(status, location)?,
                None => {
                    self.chunks.extend(self.announced(&headers).map(Vec::with_capacity));
                    self.head = Some((status, headers));
                }
            }
        }
        while self.received <= self.request.max_bytes {
            let Some(chunk) = ready!(self.exchange.chunk(&self.request))? else { break };
            self.received += chunk.len();
            match self.chunks.last_mut() {
                Some(last)
                    if last.len() < SMALL_CHUNK || last.capacity() - last.len() >= chunk.len() =>
                {
                    last.extend_from_slice(&chunk)
                }
                _ => self.chunks.push(chunk),
            }
        }
        Poll::Ready(self.finish())
    }

    /// The body's length, if the server gives one worth making room for. That saves joining the chunks.
    fn announced(&self, headers: &Headers) -> Option<usize> {
        let length = super::find(headers, "content-length")?.parse().ok()?;
        let most = self.request.max_bytes.min(MAX_ANNOUNCED);
        (self.request.method != "HEAD" && length <= most).then_some(length)
    }

    fn follow(&mut self, status: u16, location: &str) -> Result<()> {
        if self.redirects.len() == self.request.max_redirects {
            let message = format!("the server redirected more than {} times", self.redirects.len());
            return Err(Error::new("too_many_redirects", message));
        }
        self.redirects.push(self.request.url.clone());
        redirect::follow(&mut self.request, status, location)?;
        self.exchange = open(&self.request).map_err(|error| match error.code.as_str() {
            "invalid_input" => Error::new("bad_redirect", error.message),
            _ => error,
        })?;
        Ok(())
    }

    fn finish(&mut self) -> Result<Response> {
        let Request { max_bytes, truncate, .. } = self.request;
        let truncated = self.received > max_bytes;
        if truncated && !truncate {
            return Err(Error::new(
                "response_too_large",
                format!("the response is longer than {max_bytes} bytes"),
            ));
        }
        let mut body = <[_; 1]>::try_from(mem::take(&mut self.chunks))
            .map_or_else(|all| all.concat(), |[only]| only);
        body.truncate(max_bytes);
        let (status, headers) = self.head.take().unwrap_or_default();
        let (url, redirects) = (self.request.url.clone(), mem::take(&mut self.redirects));
        Ok(Response { url, redirects, status, headers, body, truncated })
    }
}

fn open(request: &Request) -> Result<Exchange> {
    let scheme = request.url.scheme();
    if !matches!(scheme, "http" | "https") {
        // wasi-http cannot carry this URL to the gate, so the gate is asked, and records its refusal.
        gate::check(request.url.as_str())?;
        return Err(Error::invalid_input(format!("a `{scheme}:` URL cannot be fetched over HTTP")));
    }
    Exchange::open(request)
}
