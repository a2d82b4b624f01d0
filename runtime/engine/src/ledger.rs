//! What one call has cost the host, reached, and been refused.

use std::collections::VecDeque;
use std::sync::Arc;

use mpp_core::{ByteSize, Error, Result};
use parking_lot::Mutex;

use crate::net::KeptResponse;

const MAX_IN_FLIGHT: usize = 32;
const MAX_REQUESTS: usize = 1000;
const MAX_SENT: ByteSize = ByteSize::mb(64);
/// Enough for every request in flight to find its own.
const REFUSALS_KEPT: usize = 2 * MAX_IN_FLIGHT;
const REFUSALS_SHOWN: usize = 16;
/// The most characters kept of a refusal's message or hint, which may quote the tool.
const MAX_TEXT: usize = 1024;

#[derive(Default)]
pub(crate) struct Ledger(Mutex<Entries>);

#[derive(Default)]
struct Entries {
    /// The latest refusals, each with its URL if it had one.
    refusals: VecDeque<(Option<String>, Error)>,
    /// Each different refusal from the start, so that a flood cannot push one out of the audit log.
    distinct: Vec<Error>,
    origins: Vec<String>,
    requests: usize,
    in_flight: usize,
    sent: usize,
    written: usize,
    held: usize,
    responses: Vec<KeptResponse>,
}

/// A request or connection that counts as in flight until dropped.
pub(crate) struct InFlight(Arc<Ledger>);

impl Drop for InFlight {
    fn drop(&mut self) {
        self.0.0.lock().in_flight -= 1;
    }
}

impl Ledger {
    /// Records an error if it is one of the host's refusals, and hands it back.
    pub(crate) fn note(&self, url: Option<&str>, mut error: Error) -> Error {
        if error.code.exit_status() < 3 {
            return error;
        }
        for text in error.hint.iter_mut().chain([&mut error.message]) {
            text.truncate(text.floor_char_boundary(MAX_TEXT));
        }
        let mut entries = self.0.lock();
        if entries.refusals.len() == REFUSALS_KEPT {
            entries.refusals.pop_front();
        }
        entries.refusals.push_back((url.map(str::to_owned), error.clone()));
        if entries.distinct.len() < MAX_REQUESTS
            && !entries.distinct.iter().any(|seen| seen.message == error.message)
        {
            entries.distinct.push(error.clone());
        }
        error
    }

    pub(crate) fn refusal_of(&self, url: &str) -> Option<Error> {
        let entries = self.0.lock();
        entries
            .refusals
            .iter()
            .rfind(|(refused, _)| refused.as_deref() == Some(url))
            .map(|(_, error)| error.clone())
    }

    /// The refusal that explains a tool's failure: the last with the code that it gave, or else the last.
    pub(crate) fn refusal_behind(&self, code: &str) -> Option<Error> {
        let entries = self.0.lock();
        let mut latest_first = entries.refusals.iter().rev().map(|(_, error)| error);
        latest_first
            .clone()
            .find(|error| error.code.as_str() == code)
            .or_else(|| latest_first.next())
            .cloned()
    }

    pub(crate) fn refusals(&self) -> Vec<Error> {
        self.0.lock().distinct.iter().take(REFUSALS_SHOWN).cloned().collect()
    }

    /// The origins reached, and the refusals without their hints.
    pub(crate) fn for_audit(&self) -> (Vec<String>, Vec<Error>) {
        let entries = self.0.lock();
        let mut origins = entries.origins.clone();
        origins.sort();
        origins.dedup();
        (
            origins,
            entries.distinct.iter().map(|error| Error { hint: None, ..error.clone() }).collect(),
        )
    }

    /// Counts a request, a connection or a lookup.
    pub(crate) fn begin_request(self: &Arc<Self>) -> Result<InFlight> {
        let mut entries = self.0.lock();
        if entries.requests == MAX_REQUESTS {
            return Err(Error::too_large("the number of requests in one call", MAX_REQUESTS));
        }
        if entries.in_flight == MAX_IN_FLIGHT {
            return Err(Error::too_large("the number of requests in flight", MAX_IN_FLIGHT));
        }
        entries.requests += 1;
        entries.in_flight += 1;
        Ok(InFlight(Arc::clone(self)))
    }

    pub(crate) fn send(&self, bytes: usize) -> Result<()> {
        let mut entries = self.0.lock();
        entries.sent = entries.sent.saturating_add(bytes);
        MAX_SENT.admit("what one call sends", entries.sent)
    }

    /// Counts bytes on their way to a folder, and gives the total.
    pub(crate) fn write(&self, bytes: usize) -> usize {
        let mut entries = self.0.lock();
        entries.written = entries.written.saturating_add(bytes);
        entries.written
    }

    /// Notes an attempt to reach an origin.
    pub(crate) fn reach(&self, origin: String) {
        self.0.lock().origins.push(origin);
    }

    /// Takes back one attempt, which the private-address rule then refused.
    pub(crate) fn not_reached(&self, origin: &str) {
        let origins = &mut self.0.lock().origins;
        if let Some(attempt) = origins.iter().position(|reached| reached == origin) {
            origins.swap_remove(attempt);
        }
    }

    pub(crate) fn offer_response(&self, response: KeptResponse) {
        self.0.lock().responses.push(response);
    }

    /// Counts bytes copied to be kept after the call, and gives the total.
    pub(crate) fn hold(&self, bytes: usize) -> usize {
        let mut entries = self.0.lock();
        entries.held += bytes;
        entries.held
    }

    pub(crate) fn take_responses(&self) -> Vec<KeptResponse> {
        std::mem::take(&mut self.0.lock().responses)
    }
}
