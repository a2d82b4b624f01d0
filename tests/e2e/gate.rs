//! A guest that asks wasi-http directly, under `deny` and `fetch-only`.

use mpp_runtime::Call;
use mpp_test_support::{Mpp, Outcome, Proxy, Site, manifest, reply};
use serde_json::{Value, json};

use crate::hosted::builder;

const FETCH_ONLY: &str = "[permissions]\nnetwork = 'fetch-only'\n\
    network.allowlist = { domains = ['localhost', '*.localhost'], schemes = ['https', 'http'] }";

/// An installation whose rogue may fetch from these sites.
pub(crate) fn fetcher(sites: &[&Site]) -> Mpp {
    let mpp = Mpp::reaching(sites);
    mpp.install("rogue", &manifest("rogue", FETCH_ONLY));
    mpp
}

fn request(url: &str, mut more: Value) -> Value {
    (more["do"], more["url"]) = ("http".into(), url.into());
    more
}

pub(crate) fn send(mpp: &Mpp, url: &str, more: Value) -> Outcome {
    mpp.run("rogue", request(url, more))
}

pub(crate) fn get(mpp: &Mpp, url: &str) -> Outcome {
    send(mpp, url, json!({}))
}

#[test]
fn get_head_and_post_work_over_both_http_versions() {
    for (site, version) in [(Site::https(), "HTTP/1.1"), (Site::http2(), "HTTP/2.0")] {
        let (mpp, url) = (fetcher(&[&site]), site.route("/", |got| reply(200, &[], got.body)));
        assert_eq!(
            send(&mpp, &url, json!({ "method": "POST", "body": "hi" })).data()["body"],
            "hi"
        );
        assert_eq!(send(&mpp, &url, json!({ "method": "HEAD" })).data()["status"], 200);
        assert_eq!(format!("{:?}", site.requests()[0].version), version);
    }
}

#[test]
fn what_fetch_only_forbids_opens_no_connection() {
    let (site, plain) = (Site::https(), Site::plain());
    let (mpp, url) = (fetcher(&[&site, &plain]), site.url("/"));
    for (url, more, words) in [
        (&plain.url("/"), json!({}), "may not use http:"),
        (&url, json!({ "method": "PUT" }), "may not send PUT"),
        (&url, json!({ "method": "CONNECT" }), "tunnelled"),
        (&url, json!({ "headers": { "upgrade": "websocket" } }), "upgraded"),
        (&url, json!({ "headers": { "accept": "text/event-stream" } }), "event stream"),
        (&url, json!({ "headers": { "content-length": "1" }, "body": "a" }), "body with GET"),
        (&url.replace("localhost", "127.0.0.1"), json!({}), "not on rogue's allowlist"),
        (&url.replace("//", "//me:word@"), json!({}), "user name or password"),
    ] {
        let error = send(&mpp, url, more).error(4, "denied");
        assert!(error["message"].as_str().unwrap().contains(words), "{error}");
        assert!(error["hint"].is_string(), "{error}");
    }
    mpp.run("rogue/look", request(&url, json!({ "method": "POST" }))).error(4, "denied");
    assert_eq!(site.connections() + plain.connections(), 0);
}

#[test]
fn with_no_network_permission_nothing_is_reached() {
    let site = Site::https();
    let mpp = Mpp::reaching(&[&site]);
    get(mpp.install("rogue", &manifest("rogue", "")), &site.url("/")).error(4, "denied");
    assert_eq!(site.connections(), 0);
}

#[test]
fn a_private_address_needs_the_exception_that_the_hint_gives() {
    let site = Site::https();
    let (mpp, url) = (fetcher(&[]), site.page("/", "inside"));
    let error = get(&mpp, &url).error(4, "denied");
    assert_eq!(site.connections(), 0);
    mpp.configure(error["hint"].as_str().unwrap().split_once('\n').unwrap().1);
    assert_eq!(get(&mpp, &url).data()["body"], "inside");
}

#[test]
fn a_refusal_that_the_tool_ignores_is_still_reported() {
    let site = Site::https();
    let envelope = send(&fetcher(&[]), &site.url("/"), json!({ "ignore": true })).json();
    assert_eq!([&envelope["status"], &envelope["meta"]["denied"][0]["code"]], ["ok", "denied"]);
}

#[test]
fn cookies_and_keys_pass_in_neither_direction() {
    let site = Site::https();
    let url = site.route("/", |_| reply(200, &[("set-cookie", "id=1"), ("etag", "a")], ""));
    let mpp = fetcher(&[&site]);
    mpp.configure("user_agent = 'owner/1'");
    let headers = json!({
        "cookie": "id=1", "authorization": "Bearer a", "x-api-key": "a", "user-agent": "a",
        "accept-language": "fr",
    });
    let seen = send(&mpp, &url, json!({ "headers": headers })).data()["headers"].take();
    assert!(seen["etag"] == "a" && seen.get("set-cookie").is_none(), "{seen}");
    let sent = &site.requests()[0].headers;
    let mut names: Vec<_> = sent.keys().map(|name| name.as_str()).collect();
    names.sort_unstable();
    assert_eq!(names, ["accept-encoding", "accept-language", "host", "user-agent"]);
    assert_eq!(sent["user-agent"], "owner/1");
}

#[test]
fn scripts_and_event_streams_are_refused_when_they_arrive() {
    let site = Site::https();
    let mpp = fetcher(&[&site]);
    for kind in ["text/javascript", "application/wasm", "text/event-stream"] {
        let url = site.route("/", move |_| reply(200, &[("content-type", kind)], "code"));
        get(&mpp, &url).error(4, "denied");
    }
}

#[test]
fn the_host_follows_no_redirect() {
    let site = Site::https();
    let url = site.redirect("/", 302, &site.page("/next", "next"));
    assert_eq!(get(&fetcher(&[&site]), &url).data()["status"], 302);
    assert_eq!(site.requests().len(), 1);
}

#[test]
fn a_certificate_needs_a_trusted_authority_and_the_right_name() {
    let (site, proxy) = (Site::https(), Proxy::start());
    let (mpp, url) = (fetcher(&[&site]), site.page("/", ""));
    let policy = "[network]\nallow_private = ['localhost', 'other.localhost']";
    mpp.write("config.toml", policy);
    assert!(
        get(&mpp, &url).error(1, "request_failed")["message"]
            .as_str()
            .unwrap()
            .contains("ca_files")
    );
    mpp.configure(&format!("\nca_files = ['ca.pem']\nproxy = '{}'", proxy.url()));
    let error = get(&mpp, &url.replace("localhost", "other.localhost")).error(1, "request_failed");
    assert!(error["message"].as_str().unwrap().contains("not valid for name"), "{error}");
    assert!(site.requests().is_empty());
}

#[test]
fn what_a_guest_costs_the_host_is_capped() {
    let site = Site::http2();
    let (mpp, url) = (fetcher(&[&site]), site.page("/", ""));
    let stalled = site.route_async("/stalled", |_| std::future::pending());
    for (url, more, words) in [
        (&stalled, json!({ "hold": 32 }), "in flight"),
        (&url, json!({ "times": 1001 }), "requests in one call"),
        (&url, json!({ "method": "POST", "body": "a".repeat(1 << 20), "copies": 65 }), "64MB"),
    ] {
        let error = send(&mpp, url, more).error(5, "too_large");
        assert!(error["message"].as_str().unwrap().contains(words), "{error}");
    }
}

#[tokio::test]
async fn connections_are_pooled_within_a_grant_and_never_across() {
    let site = Site::https();
    let (mpp, url) = (fetcher(&[&site]), site.page("/", ""));
    let runtime = builder().home(mpp.home()).build();
    for (tool, connections) in [("rogue/act", 1), ("rogue/act", 1), ("rogue/look", 2)] {
        let call = Call::new(tool, request(&url, json!({})).to_string());
        runtime.call(call).await.result.unwrap();
        assert_eq!(site.connections(), connections);
    }
}

#[test]
fn a_proxy_is_sent_connect_by_name() {
    let (site, proxy) = (Site::https(), Proxy::start());
    let (mut mpp, url) = (fetcher(&[&site]), site.page("/", "through"));
    mpp.set_env("HTTPS_PROXY", proxy.url().replace("//", "//me:word@"));
    assert_eq!(get(&mpp, &url).data()["body"], "through");
    let head = &proxy.requests()[0];
    assert!(head.starts_with(&format!("CONNECT {} ", site.host())), "{head}");
    assert!(head.contains("Basic bWU6d29yZA=="), "{head}");
    assert!(!site.requests()[0].headers.contains_key("proxy-authorization"));

    get(mpp.set_env("no_proxy", "a.example, localhost"), &url).data();
    assert_eq!(proxy.requests().len(), 1);
}

#[test]
fn a_proxy_is_no_way_around_the_private_address_rule() {
    let (site, proxy) = (Site::https(), Proxy::start());
    let mpp = fetcher(&[]);
    mpp.configure(&format!("proxy = '{}'\nproxy_resolves = true", proxy.url()));
    get(&mpp, &site.url("/")).error(4, "denied");
    assert!(proxy.requests().is_empty());
}

#[test]
fn traffic_never_goes_around_a_proxy_that_cannot_be_used() {
    let site = Site::https();
    let mut mpp = fetcher(&[&site]);
    for proxy in ["socks5://me:hunter2@127.0.0.1:1", "http://me:hunter2@[", "ftp://127.0.0.1"] {
        let outcome = get(mpp.set_env("HTTPS_PROXY", proxy), &site.url("/"));
        assert!(!outcome.error(1, "request_failed").to_string().contains("hunter2"));
    }
    assert_eq!(site.connections(), 0);
}
