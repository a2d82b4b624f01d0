//! The Fetch standard's "HTTP-redirect fetch", with a stricter rule for headers.

use super::{Headers, Request};
use crate::{Error, Result};

const BODY_HEADERS: [&str; 5] =
    ["content-encoding", "content-language", "content-length", "content-location", "content-type"];

/// Where a response sends the request next, if anywhere.
pub(super) fn location(status: u16, headers: &Headers) -> Option<&str> {
    super::find(headers, "location").filter(|_| matches!(status, 301 | 302 | 303 | 307 | 308))
}

/// Turns `request` into the one for the next hop.
pub(super) fn follow(request: &mut Request, status: u16, location: &str) -> Result<()> {
    let mut next = request.url.join(location).map_err(|cause| {
        Error::new(
            "bad_redirect",
            format!("the server redirected to something that is not a URL: {cause}"),
        )
    })?;
    if next.fragment().is_none() {
        next.set_fragment(request.url.fragment());
    }

    let method = request.method.as_str();
    if matches!((status, method), (301 | 302, "POST"))
        || (status == 303 && !matches!(method, "GET" | "HEAD"))
    {
        request.method = "GET".to_owned();
        request.body = Vec::new();
        request.headers.retain(|(name, _)| !BODY_HEADERS.contains(&name.as_str()));
    }
    if next.origin() != request.url.origin() {
        request.headers.retain(|(name, _)| carries_no_credential(name));
    }
    request.url = next;
    Ok(())
}

fn carries_no_credential(name: &str) -> bool {
    matches!(
        name,
        "accept"
            | "accept-language"
            | "cache-control"
            | "content-type"
            | "range"
            | "if-match"
            | "if-modified-since"
            | "if-none-match"
            | "if-range"
            | "if-unmodified-since"
    )
}
