//! Secrets, which the host adds to requests and keeps from the tool.

use base64::prelude::*;
use bytes::Bytes;
use futures::{StreamExt, stream};
use mpp_test_support::{Mpp, Site, manifest, reply, streamed};
use serde_json::json;

const VALUE: &str = "tides:high-water";
const PERMISSIONS: &str = r#"[permissions]
network = { mode = "http", allowlist = { domains = ["*"], schemes = ["https", "http"] } }
secrets.token = { header = "Authorization", scheme = "Basic" }"#;

fn holder(bound: &Site, others: &[&Site]) -> Mpp {
    let mpp = Mpp::reaching(&[&[bound], others].concat());
    mpp.install("rogue", &manifest("rogue", PERMISSIONS));
    let set = mpp.feed(
        &["secret", "set", "rogue", "token", "--origin", &bound.url("/")],
        format!("{VALUE}\r\n"),
    );
    assert_eq!(set.exit, 0, "{set:?}");
    mpp
}

fn header() -> String {
    format!("Basic {}", BASE64_STANDARD.encode(VALUE))
}

fn was_sent(site: &Site) -> bool {
    site.requests()
        .pop()
        .unwrap()
        .headers
        .get("authorization")
        .is_some_and(|sent| *sent == header())
}

#[test]
fn a_secret_goes_only_to_its_origin_and_only_over_https() {
    let (bound, other, plain) = (Site::https(), Site::https(), Site::plain());
    let mpp = holder(&bound, &[&other, &plain]);
    for site in [&bound, &other, &plain] {
        mpp.run("rogue", json!({ "do": "http", "url": site.page("/", "") })).data();
    }
    assert_eq!([&bound, &other, &plain].map(was_sent), [true, false, false]);
    mpp.feed(&["secret", "set", "rogue", "token", "--origin", &plain.url("/")], VALUE)
        .fails(2, "HTTPS");
}

#[test]
fn an_echoed_secret_never_reaches_the_tool_or_the_log() {
    let site = Site::https();
    let mpp = holder(&site, &[]);
    let in_header =
        site.route("/header", |_| reply(302, &[("location", &format!("/?{VALUE}"))], ""));
    let in_bytes = site.route("/bytes", |_| {
        let bytes = format!("<{}|{VALUE}>", header()).into_bytes();
        streamed(
            &[],
            stream::iter(bytes).then(async |byte| {
                tokio::task::yield_now().await;
                Bytes::from(vec![byte])
            }),
        )
    });
    let get = |url: &str| mpp.run("rogue", json!({ "do": "http", "url": url })).data();
    assert_eq!(get(&in_header)["headers"]["location"], "/?[redacted]");
    assert_eq!(get(&in_bytes)["body"], "<[redacted]|[redacted]>");

    for (method, headers) in [("TRACE", json!({})), ("GET", json!({ "range": "bytes=0-3" }))] {
        let input = json!({ "do": "http", "url": in_bytes, "method": method, "headers": headers });
        mpp.run("rogue", input).error(4, "denied");
    }
    assert_eq!(site.requests().len(), 2);
    let audit = mpp.ok(&["audit", "--json"]);
    assert!(!audit.contains(VALUE) && !audit.contains(&header()[6..]));
}

#[test]
fn another_publisher_of_the_name_gets_no_secret() {
    let site = Site::https();
    let mpp = holder(&site, &[]);
    mpp.ok(&["uninstall", "rogue", "--purge"]);
    mpp.ok(&["install", &mpp.pack("rogue", &manifest("rogue", PERMISSIONS), "other"), "--yes"]);
    mpp.run("rogue", json!({ "do": "http", "url": site.page("/", "") })).data();
    assert!(!was_sent(&site));
}
