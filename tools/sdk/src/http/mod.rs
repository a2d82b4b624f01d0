//! HTTP through the host's gate. The host does TLS, decompression and `User-Agent`. Redirects are
//! followed here, so that each hop meets the gate.

mod in_flight;
mod redirect;
mod request;
mod response;
mod transfer;

pub use in_flight::{InFlight, send_all};
pub use request::{Request, parse_url};
pub use response::Response;

/// Header names in lower case with their values, in order. A name may repeat.
pub type Headers = Vec<(String, String)>;

fn find<'a>(headers: &'a Headers, name: &str) -> Option<&'a str> {
    headers
        .iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(name))
        .map(|(_, value)| value.as_str())
}
