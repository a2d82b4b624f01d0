//! The `net-guarded` package.

use mpp_runtime::core::Digest;
use mpp_test_support::mcp::{Client, Protocol};
use mpp_test_support::{Mpp, Site, reply};
use serde_json::json;

pub(crate) fn with_builtin(name: &str, sites: &[&Site]) -> Mpp {
    let mpp = Mpp::reaching(sites);
    mpp.ok(&["install", name, "--yes"]);
    mpp
}

#[test]
fn a_wider_package_runs_only_once_its_permissions_are_accepted() {
    let mpp = Mpp::default();
    mpp.run("net-open", json!({})).error(2, "not_found");
    let shown = mpp.exec(&["install", "net-open"]);
    assert!(
        shown.exit != 0 && shown.stderr.contains("TCP") && shown.stderr.contains("--yes"),
        "{shown:?}"
    );
    mpp.run("net-open", json!({})).error(2, "not_found");
}

#[test]
fn request_gives_a_verdict_on_the_body() {
    let site = Site::plain();
    let mpp = with_builtin("net-guarded", &[&site]);
    for (html, quality) in [
        ("<title>Tides</title><p>High water is at noon, and low water at six.", "ok"),
        ("", "empty"),
        ("<title>Just a moment...</title><p>One second.", "challenge"),
        ("<div id=root></div><script src=app.js></script>", "app_shell"),
        ("<title>Sign in</title><form><input name=user><input type=password></form>", "login_wall"),
    ] {
        let data = mpp.run("net-guarded/request", json!({ "url": site.page("/", html) })).data();
        assert_eq!(
            (&data["quality"], &data["route"]),
            (&json!(quality), &json!("guarded")),
            "{data}"
        );
    }
    let image = site.route("/image", |_| reply(200, &[("content-type", "image/gif")], "GIF89a\0"));
    assert_eq!(mpp.run("net-guarded/request", json!({ "url": image })).data()["quality"], "binary");
    mpp.run("net-guarded/request", json!({ "url": site.url("/"), "method": "POST" }))
        .error(2, "invalid_input");
}

#[test]
fn over_mcp_a_long_body_comes_in_parts_with_the_hash_of_the_whole() {
    let (site, whole) = (Site::https(), "\"é\" tide\n".repeat(15_000));
    let mpp = with_builtin("net-guarded", &[&site]);
    site.page("/long", whole.clone());
    let url = site.redirect("/", 301, "/long");
    let mut client = Client::speaking(Protocol::Stateless).stdio(&mpp, &[]);
    let (mut text, mut offset) = (String::new(), json!(0));
    while !offset.is_null() {
        let part = client.call("net-guarded_request", json!({ "url": url, "offset": offset }));
        offset = part.envelope()["meta"]["next_offset"].clone();
        let data = part.data();
        assert_eq!(data["truncated"], !offset.is_null());
        assert_eq!(data["url"], site.url("/long"));
        assert_eq!(data["sha256"], format!("{:x}", Digest::of(&whole)));
        text += data["body"].as_str().unwrap();
    }
    assert!(text == whole);
}

#[test]
fn check_links_says_where_each_link_ends_and_each_fails_alone() {
    let (site, private) = (Site::https(), Site::https());
    let mpp = with_builtin("net-guarded", &[&site]);
    let shy = site
        .route("/shy", |request| reply(if request.method == "HEAD" { 405 } else { 200 }, &[], ""));
    let (moved, gone, forbidden) =
        (site.redirect("/moved", 302, "/shy"), site.url("/gone"), private.page("/", ""));
    let text = format!("See [this]({moved}), {gone}, and <{forbidden}>. Again: {gone}.");
    let mut client = Client::speaking(Protocol::Handshake).stdio(&mpp, &[]);
    let links =
        client.call("net-guarded_check-links", json!({ "text": text })).data()["links"].take();
    let outcomes: Vec<_> = links.as_array().unwrap().iter().map(|link| &link["outcome"]).collect();
    assert_eq!(outcomes, ["ok", "http_error", "refused"]);
    assert_eq!((&links[0]["final_url"], private.connections()), (&json!(shy), 0));
}
