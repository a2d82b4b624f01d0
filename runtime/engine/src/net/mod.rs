//! The gate's I/O. Every decision in it is the [`Grant`](mpp_core::Grant)'s.

mod body;
mod client;
mod dial;
mod http;
mod kept;
mod link;
mod tls;

use mpp_core::{ByteSize, Code, Error, Result};
use url::Url;

pub(crate) use self::client::Client;
pub use self::dial::Proxies;
pub(crate) use self::dial::{Dialer, resolve};
pub(crate) use self::http::HttpGate;
pub(crate) use self::kept::{KeptResponse, KeptResponses};
pub(crate) use self::link::Link;

const MAX_URL: ByteSize = ByteSize::kb(64);

/// The one parse of a guest's URL. What is checked and what is sent both come from it.
pub(crate) fn parse_url(text: &str) -> Result<Url> {
    MAX_URL.admit("the URL", text.len())?;
    text.parse().map_err(|error| Error::invalid(format!("that is not a URL: {error}")))
}

/// The host's own error if one is among the causes, or else a `network` error that gives them all.
pub fn network_error(error: &(dyn std::error::Error + 'static)) -> Error {
    let mut causes = Vec::new();
    for cause in std::iter::successors(Some(error), |cause| cause.source()) {
        // An I/O error's `source` skips the error that it wraps.
        let wrapped = cause
            .downcast_ref::<std::io::Error>()
            .and_then(|io| io.get_ref()?.downcast_ref::<Error>());
        if let Some(own) = cause.downcast_ref::<Error>().or(wrapped) {
            return own.clone();
        }
        causes.push(cause.to_string());
    }
    causes.dedup();
    Error::new(Code::NETWORK, causes.join(": "))
}
