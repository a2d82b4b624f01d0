//! The `net-scrape` package, against a stand-in for FlareSolverr and TRAWL. CI runs these on PostgreSQL too.

use mpp_test_support::mcp::{Client, Protocol};
use mpp_test_support::{Mpp, Outcome, Reply, Site, reply};
use serde_json::{Value, json};

use crate::net_guarded::with_builtin;

const HTML: &str =
    "<title>Tides</title><main><p id=ready>High water is at noon. <a href=/low>Low</a></main>";

/// An endpoint, and a target that only the endpoint would fetch.
struct Scraping {
    endpoint: Site,
    target: Site,
    mpp: Mpp,
}

fn answer(status: u16, body: Value) -> Reply {
    reply(status, &[("content-type", "application/json")], body.to_string())
}

impl Scraping {
    fn at(path: &str) -> Self {
        let (endpoint, target) = (Site::https(), Site::https());
        let mpp = with_builtin("net-scrape", &[&endpoint, &target]).with_database();
        mpp.configure(&format!(
            "[packages.net-scrape.settings]\nendpoint = {:?}",
            endpoint.url(path)
        ));
        let this = Self { endpoint, target, mpp };
        this.mend();
        this
    }

    /// Has the endpoint serve every page but `/missing`, whose name does not resolve.
    fn mend(&self) {
        let cookies = || json!([{ "name": "cf_clearance", "value": "crumbs" }]);
        self.endpoint.route("/v1", move |request| {
            let order: Value = serde_json::from_slice(&request.body).unwrap();
            assert_eq!(order["cmd"], "request.get");
            let solution = json!({ "url": order["url"], "status": 200, "response": HTML, "cookies": cookies() });
            answer(200, json!({ "status": "ok", "message": "Challenge not detected!", "solution": solution }))
        });
        self.endpoint.route("/scrape", move |request| {
            let order: Value = serde_json::from_slice(&request.body).unwrap();
            let url = order["url"].as_str().unwrap();
            if url.ends_with("/missing") {
                return answer(500, json!({ "error": format!("goto: net::ERR_NAME_NOT_RESOLVED at {url}") }));
            }
            let tier = if order["skipHttp"] == true { 3 } else { 1 };
            answer(200, json!({ "url": url, "html": HTML, "statusCode": 200, "tier": tier, "cookies": cookies() }))
        });
    }

    fn page(&self, path: &str, mut input: Value) -> Outcome {
        input["url"] = self.target.url(path).into();
        self.mpp.run("net-scrape/page", input)
    }

    fn reason(&self) -> Value {
        self.page("/", json!({})).data()["reason"].take()
    }

    fn status(&self) -> Value {
        self.mpp.run("net-scrape/status", json!({})).data()
    }

    fn orders(&self) -> usize {
        self.endpoint.requests().iter().filter(|request| request.method == "POST").count()
    }
}

#[test]
fn either_protocol_gives_a_clean_page_and_no_cookie() {
    for (path, route, tier) in
        [("/v1", "flaresolverr", json!("unknown")), ("/scrape", "trawl", json!(1))]
    {
        let scraping = Scraping::at(path);
        let outcome = scraping.page("/", json!({}));
        let data = outcome.data();
        assert_eq!(
            [&data["route"], &data["tier"], &data["title"]],
            [&json!(route), &tier, &json!("Tides")]
        );
        assert_eq!(data["links"][0]["href"], scraping.target.url("/low"));
        assert!(!outcome.stdout.contains("crumbs") && scraping.target.connections() == 0);
    }
}

#[test]
fn rendering_is_proved_or_fails() {
    let trawl = Scraping::at("/scrape");
    let evidence =
        trawl.page("/", json!({ "ready_selector": "#ready" })).data()["render_evidence"].take();
    assert_eq!(evidence, json!({ "tier": 3, "selector_matches": 1 }));
    trawl.page("/", json!({ "ready_selector": "#absent" })).error(1, "render_unverified");
    Scraping::at("/v1").page("/", json!({ "render": true })).error(1, "render_unsupported");
}

#[test]
fn a_target_that_the_owner_forbids_is_not_sent_to_the_endpoint() {
    let (scraping, private) = (Scraping::at("/scrape"), Site::https());
    scraping.mpp.run("net-scrape/page", json!({ "url": private.url("/") })).error(4, "denied");
    scraping.mpp.configure(&format!(
        "[packages.net-scrape.network]\ndeny = [{:?}]",
        scraping.target.host()
    ));
    scraping.page("/", json!({})).error(4, "denied");
    assert_eq!(scraping.orders(), 0);
}

#[test]
fn with_no_usable_endpoint_it_says_so_and_fetches_nothing() {
    let target = Site::https();
    let unset = with_builtin("net-scrape", &[&target])
        .run("net-scrape/page", json!({ "url": target.url("/") }))
        .data();
    assert_eq!(
        (&unset["route"], &unset["reason"]),
        (&json!("fallback"), &json!("trawl_not_configured"))
    );
    assert_eq!(target.connections(), 0);

    let scraping = Scraping::at("/scrape");
    let plain = scraping
        .mpp
        .run("net-scrape/page", json!({ "url": format!("http://{}/", scraping.target.host()) }));
    assert_eq!(plain.data()["reason"], "plain_http_target");
    scraping.endpoint.route_async("/health", |_| std::future::pending());
    assert_eq!((scraping.reason(), scraping.orders()), ("trawl_unreachable".into(), 0));
}

#[test]
fn only_the_endpoints_own_failure_opens_the_circuit_for_every_process() {
    let scraping = Scraping::at("/scrape");
    scraping.page("/missing", json!({})).error(1, "target_failed");
    assert_eq!(scraping.status()["state"], "closed");
    scraping.endpoint.route("/scrape", |_| reply(500, &[], "Internal Server Error"));
    assert_eq!(scraping.reason(), "trawl_error");
    scraping.mend();
    assert_eq!((scraping.reason(), scraping.orders()), ("circuit_open".into(), 2));
    let status = scraping.status();
    assert!(
        status["state"] == "open" && status["incidents"][0]["reason"] == "trawl_error",
        "{status}"
    );
    assert!(!status.to_string().contains("localhost"));
}

#[test]
fn a_refused_token_latches_until_the_owner_clears_it() {
    let scraping = Scraping::at("/scrape");
    scraping.endpoint.route("/scrape", |_| reply(401, &[], ""));
    assert_eq!(scraping.reason(), "trawl_auth_failed");
    scraping.mend();
    let origin = scraping.endpoint.url("/");
    scraping.mpp.feed(&["secret", "set", "net-scrape", "token", "--origin", &origin], "me:tide");
    assert_eq!((scraping.reason(), scraping.orders()), ("trawl_auth_failed".into(), 1));

    scraping.mpp.ok(&["kv", "clear", "net-scrape"]);
    assert_eq!(scraping.page("/", json!({})).data()["title"], "Tides");
    assert_eq!(
        scraping.endpoint.requests().pop().unwrap().headers["authorization"],
        "Basic bWU6dGlkZQ=="
    );
}

#[test]
fn over_mcp_each_page_of_a_batch_fails_alone() {
    let scraping = Scraping::at("/scrape");
    let urls = ["/a", "/missing", "/b"].map(|path| scraping.target.url(path));
    let mut client = Client::speaking(Protocol::Stateless).stdio(&scraping.mpp, &[]);
    let results = client.call("net-scrape_batch", json!({ "urls": urls })).data()["results"].take();
    assert_eq!(
        [0, 1, 2].map(|index| results[index]["status"].as_str().unwrap()),
        ["ok", "error", "ok"]
    );
    assert_eq!(client.call("net-scrape_page", json!({ "url": urls[2] })).data()["url"], urls[2]);
    assert_eq!(client.call("net-scrape_status", json!({})).data()["counters"]["successes"], 3);
}
