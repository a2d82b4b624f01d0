//! What a tool may say over HTTP, and what it may be told.

use http::header::{ACCEPT, CONTENT_TYPE, SET_COOKIE, UPGRADE};
use http::{HeaderMap, HeaderName, Method, StatusCode};
use url::Url;

use crate::{Credentials, Csp, Error, Grant, NetworkMode, Result, Scheme};

const EVENT_STREAM: &str = "text/event-stream";

impl Grant {
    /// Decides on a request before any lookup, and removes the headers that may not pass.
    pub fn admit_request(&self, method: &Method, url: &Url, headers: &mut HeaderMap) -> Result<()> {
        self.require_mode(NetworkMode::FetchOnly, "use the network")?;
        self.admit_scheme(url)?;
        self.destination(url)?;
        if method == Method::CONNECT || headers.contains_key(UPGRADE) {
            return Err(Error::denied("an HTTP connection cannot be upgraded or tunnelled")
                .with_hint(
                    "raw connections need, under [permissions] in mpp.toml: network = \"sockets\"",
                ));
        }
        if !matches!(*method, Method::GET | Method::HEAD) {
            let act = format!("send {:.16} requests", method.as_str());
            self.require_mode(
                if method == Method::POST { NetworkMode::FetchOnly } else { NetworkMode::Http },
                &act,
            )?;
            self.require_effect(&act)?;
        }
        if media_types(headers, &ACCEPT).any(|kind| kind == EVENT_STREAM) {
            self.require_mode(NetworkMode::Http, "ask for an event stream")?;
        }
        let anonymous = self.permissions().credentials == Credentials::Deny;
        if anonymous && (!url.username().is_empty() || url.password().is_some()) {
            return Err(Error::denied(format!(
                "{} may not send the user name or password in a URL",
                self.name()
            ))
            .with_hint("its mpp.toml would need, under [permissions]: credentials = \"caller\""));
        }
        let passes = |name: &HeaderName| match name.as_str() {
            "accept" | "accept-language" | "content-type" | "cache-control" | "range" => true,
            "if-match"
            | "if-none-match"
            | "if-modified-since"
            | "if-unmodified-since"
            | "if-range" => true,
            // Some servers obey these in place of the method, which the gate has just ruled on.
            "x-http-method-override" | "x-http-method" | "x-method-override" => false,
            _ => !anonymous && !is_transport_header(name),
        };
        for name in headers.keys().filter(|name| !passes(name)).cloned().collect::<Vec<_>>() {
            headers.remove(name);
        }
        Ok(())
    }

    /// Decides whether a request may carry a body. On a GET or HEAD, some servers would act on it.
    pub fn admit_body(&self, method: &Method) -> Result<()> {
        if matches!(*method, Method::GET | Method::HEAD) {
            self.require_mode(NetworkMode::Http, "send a body with GET or HEAD")?;
        }
        self.require_effect("send a body")
    }

    /// Decides on a response before its body is read, and removes the headers that the tool may not see.
    pub fn admit_response(&self, status: StatusCode, headers: &mut HeaderMap) -> Result<()> {
        if status == StatusCode::SWITCHING_PROTOCOLS {
            return Err(Error::denied("the server tried to upgrade the connection"));
        }
        for kind in media_types(headers, &CONTENT_TYPE) {
            if kind == EVENT_STREAM {
                self.require_mode(NetworkMode::Http, "read an event stream")?;
            }
            if self.package.manifest.sandbox.csp == Csp::Strict && is_code(&kind) {
                return Err(Error::denied(format!(
                    "{} may not download scripts or WebAssembly",
                    self.name()
                ))
                .with_hint("its mpp.toml would need, under [sandbox]: csp = \"none\""));
            }
        }
        if self.permissions().credentials == Credentials::Deny {
            headers.remove(SET_COOKIE);
            headers.remove("set-cookie2");
        }
        Ok(())
    }

    fn admit_scheme(&self, url: &Url) -> Result<()> {
        let network = &self.permissions().network;
        let allowed = |scheme| {
            network.allowlist.schemes.contains(&scheme)
                && (scheme == Scheme::Https || network.mode >= NetworkMode::Http)
        };
        if url.scheme().parse().is_ok_and(allowed) {
            return Ok(());
        }
        let hint = if url.scheme() == "http" {
            // Built from parts, to leave out any user name and password.
            format!("try https://{}", &url[url::Position::BeforeHost..])
        } else {
            "its mpp.toml lists the schemes that it may use, under [permissions.network.allowlist]"
                .to_owned()
        };
        Err(Error::denied(format!("{} may not use {}: URLs", self.name(), url.scheme()))
            .with_hint(hint))
    }
}

/// Headers that frame or route a message, which the host alone sets.
pub(crate) fn is_transport_header(name: &HeaderName) -> bool {
    let name = name.as_str();
    name.starts_with("proxy-")
        || matches!(
            name,
            "host" | "content-length" | "transfer-encoding" | "accept-encoding" | "te" | "trailer"
        )
        || matches!(name, "connection" | "keep-alive" | "upgrade" | "http2-settings" | "expect")
}

/// Every media type in a header, in lower case and without parameters.
fn media_types(headers: &HeaderMap, name: &HeaderName) -> impl Iterator<Item = String> {
    headers
        .get_all(name)
        .into_iter()
        .flat_map(|value| value.as_bytes().split(|&byte| byte == b','))
        .map(|item| {
            let essence = item.split(|&byte| byte == b';').next().unwrap_or_default();
            String::from_utf8_lossy(essence.trim_ascii()).to_ascii_lowercase()
        })
}

/// The JavaScript types of the MIME Sniffing standard, and WebAssembly.
fn is_code(kind: &str) -> bool {
    let Some(("text" | "application", subtype)) = kind.split_once('/') else { return false };
    let subtype = subtype.trim_start_matches("x-");
    subtype.starts_with("javascript")
        || matches!(subtype, "ecmascript" | "jscript" | "livescript" | "wasm")
}
