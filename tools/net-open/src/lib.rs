//! The widest reach that a package can have: HTTP with any method and the caller's credentials, and TCP.

mod dns;
mod fetch;
mod probe;
mod socket;
mod starttls;
mod tcp;
#[cfg(test)]
mod tests;
mod websocket;

use mpp_sdk::{Error, Result};

const ROUTE: &str = "open";

mpp_sdk::export! {
    /// Sends an HTTP or HTTPS request with any method, headers and body. A 4xx or 5xx is a result.
    /// It keeps no cookies. If meta.next_offset is set, call again with it as offset for the rest.
    "fetch": Destructive => fetch::run,
    /// Connects by TCP, with or without TLS or STARTTLS, sends bytes and returns what comes back
    /// until the peer closes or goes quiet.
    "tcp": Destructive => tcp::run,
    /// Opens a WebSocket, sends messages, and receives until a count or a time is reached.
    "websocket": Destructive => websocket::run,
    /// Asks a DNS server over TCP, and checks its reply against the question. It does not validate DNSSEC.
    "dns": Additive => dns::run,
    /// Tries fetch, tcp, TLS, websocket and dns against a target, and says which work from here.
    "probe": Additive => probe::run,
}

/// The bytes of an input that has the fields `name` and `name_base64`.
fn text_or_base64(name: &str, text: Option<String>, base64: Option<String>) -> Result<Vec<u8>> {
    match (text, base64) {
        (text, None) => Ok(text.unwrap_or_default().into_bytes()),
        (None, Some(base64)) => decode_base64(&format!("{name}_base64"), &base64),
        _ => Err(Error::invalid_input(format!("give `{name}` or `{name}_base64`, not both"))),
    }
}

/// Line breaks and missing padding are accepted, as in a browser's `atob`.
fn decode_base64(field: &str, text: &str) -> Result<Vec<u8>> {
    base64_simd::forgiving_decode_to_vec(text.as_bytes())
        .map_err(|_| Error::invalid_input(format!("`{field}` is not base64")))
}
