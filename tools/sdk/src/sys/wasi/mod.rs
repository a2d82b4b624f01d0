mod exchange;
pub mod provider;
mod socket;

use std::time::Duration;

pub(crate) use bindings::mpp::host::digest::sha256;
pub(crate) use bindings::mpp::host::{calls, context, folders, gate, kv};
pub(crate) use exchange::Exchange;
pub(crate) use socket::Socket;
use wasip2::clocks::monotonic_clock;
pub(crate) use wasip2::io::poll::Pollable;

use crate::Error;

mod bindings {
    wit_bindgen::generate!({
        path: "../../wit/host",
        world: "imports",
        with: {
            "wasi:io/error@0.2.0": wasip2::io::error,
            "wasi:io/poll@0.2.0": wasip2::io::poll,
            "wasi:io/streams@0.2.0": wasip2::io::streams,
        },
    });
}

pub(crate) fn fault(fault: bindings::mpp::host::types::Fault) -> Error {
    Error { hint: fault.hint, ..Error::new(fault.code, fault.message) }
}

/// Blocks until one of `pollables` is ready or `timeout` has passed.
pub(crate) fn wait(mut pollables: Vec<Pollable>, timeout: Option<Duration>) {
    let nanoseconds = timeout.map(|timeout| u64::try_from(timeout.as_nanos()).unwrap_or(u64::MAX));
    pollables.extend(nanoseconds.map(monotonic_clock::subscribe_duration));
    if !pollables.is_empty() {
        wasip2::io::poll::poll(&pollables.iter().collect::<Vec<_>>());
    }
}
