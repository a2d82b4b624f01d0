use std::task::Poll;
use std::time::{Duration, Instant};

use super::transfer::Transfer;
use super::{Request, Response};
use crate::{Result, sys};

/// Requests that are under way side by side, each known by a key. Dropping it cancels them.
#[derive(Debug)]
pub struct InFlight<K> {
    transfers: Vec<(K, Result<Transfer>)>,
}

impl<K> Default for InFlight<K> {
    fn default() -> Self {
        Self { transfers: Vec::new() }
    }
}

impl<K> InFlight<K> {
    /// Sends a request. If it cannot be sent, [`wait`](Self::wait) gives that error as its outcome.
    pub fn start(&mut self, key: K, request: Request) {
        self.transfers.push((key, Transfer::start(request)));
    }

    /// How many requests have an outcome still to give.
    pub fn len(&self) -> usize {
        self.transfers.len()
    }

    /// Whether every outcome has been given.
    pub fn is_empty(&self) -> bool {
        self.transfers.is_empty()
    }

    /// The next request to end, or `None` if there is none or `timeout` passes first.
    pub fn wait(&mut self, timeout: Option<Duration>) -> Option<(K, Result<Response>)> {
        let started = Instant::now();
        while !self.is_empty() {
            if let Some(ended) = self.advance() {
                return Some(ended);
            }
            let patience = timeout.map(|timeout| timeout.saturating_sub(started.elapsed()));
            if patience == Some(Duration::ZERO) {
                break;
            }
            let transfers = || self.transfers.iter().flat_map(|(_, transfer)| transfer);
            let soonest = transfers().filter_map(Transfer::time_left).chain(patience).min();
            sys::wait(transfers().flat_map(Transfer::subscribe).collect(), soonest);
        }
        None
    }

    fn advance(&mut self) -> Option<(K, Result<Response>)> {
        let (index, outcome) = self.transfers.iter_mut().enumerate().find_map(
            |(index, (_, transfer))| match transfer.as_mut().map(Transfer::advance) {
                Ok(Poll::Pending) => None,
                Ok(Poll::Ready(outcome)) => Some((index, outcome)),
                Err(error) => Some((index, Err(error.clone()))),
            },
        )?;
        Some((self.transfers.remove(index).0, outcome))
    }
}

/// Sends `requests`, at most `width` at a time, and yields each one's index and outcome as it ends.
///
/// A request is taken from `requests` only when it is about to be sent. One that could not be made
/// fails alone, like any other.
pub fn send_all(
    requests: impl IntoIterator<Item = Result<Request>>,
    width: usize,
) -> impl Iterator<Item = (usize, Result<Response>)> {
    let mut waiting = requests.into_iter().enumerate().fuse();
    let mut in_flight = InFlight::default();
    std::iter::from_fn(move || {
        let started =
            waiting.by_ref().map(|(index, request)| (index, request.and_then(Transfer::start)));
        in_flight.transfers.extend(started.take(width.max(1) - in_flight.len()));
        in_flight.wait(None)
    })
}
