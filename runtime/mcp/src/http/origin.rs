//! Keeps web pages away from the server, also those that point a name of their own at its address.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_ORIGIN, ACCESS_CONTROL_EXPOSE_HEADERS,
    ACCESS_CONTROL_REQUEST_HEADERS, HOST, ORIGIN, VARY, WWW_AUTHENTICATE,
};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use url::{Host, Origin, Url};

pub(super) struct Origins {
    /// The one that is bound.
    pub(super) address: IpAddr,
    pub(super) hosts: Vec<Host>,
    pub(super) pages: Vec<Origin>,
}

impl Origins {
    fn check(&self, headers: &HeaderMap) -> Result<(), &'static str> {
        let host = single(headers, HOST).filter(|host| self.has_host(host)).ok_or(
            "this Host is not allowed; the owner can name it with --public-url or --allow-host\n",
        )?;
        let allowed = |origin| self.has_page(origin, host);
        if headers.contains_key(ORIGIN) && !single(headers, ORIGIN).is_some_and(allowed) {
            return Err("this Origin is not allowed; the owner can name it with --allow-origin\n");
        }
        Ok(())
    }

    /// The port does not count, since tunnels and containers change it.
    fn has_host(&self, header: &str) -> bool {
        let authority = header.parse::<Authority>().ok().filter(|_| !header.contains('@'));
        let Some(host) = authority.and_then(|authority| Host::parse(authority.host()).ok()) else {
            return false;
        };
        is_loopback(&host) || address_of(&host) == Some(self.address) || self.hosts.contains(&host)
    }

    /// The server's own origin has no pages, but some clients name it.
    fn has_page(&self, origin: &str, host: &str) -> bool {
        let is_own = origin.split_once("://").is_some_and(|(_, authority)| authority == host);
        is_own || Url::parse(origin).is_ok_and(|origin| self.pages.contains(&origin.origin()))
    }
}

/// Refuses a request with the wrong `Host` or `Origin`, and lets an allowed page read its answers.
pub(super) async fn guard(
    State(origins): State<Arc<Origins>>,
    request: Request,
    next: Next,
) -> Response {
    if let Err(refusal) = origins.check(request.headers()) {
        return (StatusCode::FORBIDDEN, refusal).into_response();
    }
    let Some(origin) = request.headers().get(ORIGIN).cloned() else {
        return next.run(request).await;
    };
    // A browser asks this first, and with no credential.
    let response = if request.method() == Method::OPTIONS {
        let asked = request.headers().get(ACCESS_CONTROL_REQUEST_HEADERS).cloned();
        let allowed = asked.map(|names| [(ACCESS_CONTROL_ALLOW_HEADERS, names)]);
        (StatusCode::NO_CONTENT, allowed, ()).into_response()
    } else {
        next.run(request).await
    };
    let readable = [
        (ACCESS_CONTROL_ALLOW_ORIGIN, origin),
        (ACCESS_CONTROL_EXPOSE_HEADERS, WWW_AUTHENTICATE.into()),
        (VARY, ORIGIN.into()),
    ];
    (readable, response).into_response()
}

/// A header's value, if it is text and comes exactly once.
pub(super) fn single(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    let mut values = headers.get_all(name).iter();
    values.next().filter(|_| values.next().is_none())?.to_str().ok()
}

pub(super) fn is_loopback(host: &Host<impl AsRef<str>>) -> bool {
    matches!(host, Host::Domain(name) if name.as_ref() == "localhost")
        || address_of(host).is_some_and(|address| address.is_loopback())
}

fn address_of<S>(host: &Host<S>) -> Option<IpAddr> {
    match *host {
        Host::Domain(_) => None,
        Host::Ipv4(address) => Some(address.into()),
        Host::Ipv6(address) => Some(address.into()),
    }
}
