//! What a tool may say over HTTP, and be told.

use http::{HeaderMap, Method, StatusCode};
use mpp_core::{Effect, Grant, Result, Standing};

use crate::{allowed, grant, grant_of, network};

const URL: &str = "https://a.example/";

fn in_mode(mode: &str, more: &str) -> Grant {
    grant(&(network(mode, "'a.example'") + more), "")
}

fn headers(pairs: &[(&str, &str)]) -> HeaderMap {
    pairs.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect()
}

fn names(headers: &HeaderMap) -> Vec<String> {
    let mut names: Vec<_> = headers.keys().map(ToString::to_string).collect();
    names.sort();
    names
}

/// The names of the headers that pass.
fn request(grant: &Grant, method: &str, url: &str, sent: &[(&str, &str)]) -> Result<Vec<String>> {
    let mut headers = headers(sent);
    grant.admit_request(&method.parse().unwrap(), &url.parse().unwrap(), &mut headers)?;
    Ok(names(&headers))
}

fn response(grant: &Grant, sent: &[(&str, &str)]) -> Result<Vec<String>> {
    let mut headers = headers(sent);
    grant.admit_response(StatusCode::OK, &mut headers)?;
    Ok(names(&headers))
}

#[test]
fn methods_follow_the_mode_and_the_effect() {
    for (mode, effect, expected) in [
        ("fetch-only", Effect::Additive, "GET HEAD POST"),
        ("fetch-only", Effect::ReadOnly, "GET HEAD"),
        ("http", Effect::Additive, "GET HEAD POST PUT DELETE get"),
        ("sockets", Effect::ReadOnly, "GET HEAD"),
    ] {
        let grant = grant_of(&network(mode, "'*'"), effect, "", Standing::Original);
        let methods = ["GET", "HEAD", "POST", "PUT", "DELETE", "get", "CONNECT"];
        let passed =
            methods.into_iter().filter(|method| allowed(request(&grant, method, URL, &[])));
        assert_eq!(passed.collect::<Vec<_>>().join(" "), expected, "{mode} {effect}");
    }
}

#[test]
fn a_request_meets_the_lists() {
    assert!(!allowed(request(&in_mode("http", ""), "GET", "https://b.example", &[])));
    assert!(!allowed(request(&grant("", ""), "GET", URL, &[])));
}

#[test]
fn a_body_needs_an_effect_and_on_a_get_the_http_mode() {
    for (mode, effect, method, expected) in [
        ("fetch-only", Effect::Additive, Method::POST, true),
        ("fetch-only", Effect::Additive, Method::GET, false),
        ("http", Effect::Additive, Method::GET, true),
        ("http", Effect::ReadOnly, Method::GET, false),
    ] {
        let grant = grant_of(&network(mode, "'*'"), effect, "", Standing::Original);
        assert_eq!(allowed(grant.admit_body(&method)), expected, "{mode} {effect} {method}");
    }
}

#[test]
fn plain_http_needs_the_mode_and_the_scheme() {
    let url = "http://me:word@a.example/page?q=1";
    let hint = request(&in_mode("fetch-only", ""), "GET", url, &[]).unwrap_err().hint;
    assert_eq!(hint.unwrap(), "try https://a.example/page?q=1");
    assert!(allowed(request(&in_mode("http", ""), "GET", "http://a.example", &[])));
    let https_alone = grant(&network("http", "'*'").replace(", 'http'", ""), "");
    assert!(!allowed(request(&https_alone, "GET", "http://a.example", &[])));
    let http_alone = grant(&network("http", "'*'").replace("'https', ", ""), "");
    assert!(!allowed(request(&http_alone, "GET", URL, &[])));
}

#[test]
fn no_mode_may_upgrade() {
    let grant = in_mode("sockets", "");
    assert!(!allowed(request(&grant, "GET", URL, &[("upgrade", "websocket")])));
    assert!(grant.admit_response(StatusCode::SWITCHING_PROTOCOLS, &mut HeaderMap::new()).is_err());
}

#[test]
fn event_streams_need_the_http_mode() {
    for (mode, expected) in [("fetch-only", false), ("http", true)] {
        let (grant, stream) = (in_mode(mode, ""), "text/html, Text/Event-Stream ;q=1");
        assert_eq!(allowed(request(&grant, "GET", URL, &[("accept", stream)])), expected);
        assert_eq!(allowed(response(&grant, &[("content-type", stream)])), expected);
    }
}

#[test]
fn without_credentials_only_plain_headers_pass() {
    let plain = "accept accept-language cache-control content-type if-match if-modified-since \
                 if-none-match if-range if-unmodified-since range";
    let credentials = "authorization cookie if-secret referer user-agent x-api-key";
    let never = "host content-length connection proxy-authorization x-http-method-override";
    let all = [plain, credentials, never].join(" ");
    let sent: Vec<_> = all.split(' ').map(|name| (name, "1")).collect();
    let passed = |more| request(&in_mode("http", more), "GET", URL, &sent).unwrap();

    assert_eq!(passed("").join(" "), plain);
    let mut with_credentials: Vec<_> = plain.split(' ').chain(credentials.split(' ')).collect();
    with_credentials.sort_unstable();
    assert_eq!(passed("credentials = 'caller'"), with_credentials);
}

#[test]
fn userinfo_and_set_cookie_need_credentials() {
    for (more, expected) in [("", false), ("credentials = 'caller'", true)] {
        let grant = in_mode("http", more);
        for url in ["https://me@a.example", "https://:word@a.example"] {
            assert_eq!(allowed(request(&grant, "GET", url, &[])), expected, "{url}");
        }
        let seen = response(&grant, &[("set-cookie", "a"), ("set-cookie2", "a"), ("etag", "a")]);
        assert_eq!(seen.unwrap().len(), if expected { 3 } else { 1 });
    }
}

#[test]
fn a_strict_csp_refuses_code() {
    let (strict, open) = (in_mode("http", ""), in_mode("http", "[sandbox]\ncsp = 'none'"));
    for (kind, is_code) in [
        ("text/javascript; charset=utf-8", true),
        ("Application/X-JavaScript", true),
        ("text/javascript1.5", true),
        ("text/html, application/ecmascript", true),
        ("application/wasm", true),
        ("application/json", false),
        ("image/javascript", false),
    ] {
        assert_eq!(allowed(response(&strict, &[("content-type", kind)])), !is_code, "{kind}");
        assert!(allowed(response(&open, &[("content-type", kind)])));
    }
}

#[test]
fn ordinary_types_need_no_wider_mode() {
    let grant = in_mode("fetch-only", "");
    assert!(allowed(request(&grant, "GET", URL, &[("accept", "text/html")])));
    assert!(allowed(response(&grant, &[("content-type", "text/html")])));
}
