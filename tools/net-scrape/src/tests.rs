//! Against replies of fixed shape. The stand-in servers are in the end-to-end tests.

use mpp_sdk::kv;
use mpp_sdk::testing::{Answer, Host};
use serde_json::{Value, json};

use crate::breaker::KEY;

const URL: &str = "https://port.example/";

fn call(tool: &str, input: &Value) -> Value {
    mpp_sdk::testing::call(crate::TOOLS, tool, input)
}

fn host() -> Host {
    Host::default().setting("endpoint", "https://trawl.example/scrape").gate(|_| Ok(()))
}

fn replying(status: u16, body: impl ToString) -> Host {
    let body = body.to_string();
    host().serve(move |_| Ok(Answer::new(status, body.clone())))
}

fn trawl(tier: u8, html: &str) -> Host {
    replying(200, json!({"url": URL, "html": html, "tier": tier, "statusCode": 200}))
}

fn long_page() -> String {
    let links = (0..900).map(|n| format!("<a href=/{n}>Link {n}</a> ")).collect::<String>();
    let text = "<p>High \"water\" is at noon, and low water follows in the evening.".repeat(2000);
    format!("<title>Tides</title><nav>{links}</nav><article>{text}</article>")
}

#[test]
fn tools_json_is_current() {
    mpp_sdk::testing::assert_tools_json(crate::TOOLS);
}

#[test]
fn the_setting_names_the_protocol_or_is_refused() {
    for (setting, posted) in [
        ("https://trawl.example/v1/", "https://trawl.example/v1"),
        (" https://trawl.example/a/scrape", "https://trawl.example/a/scrape"),
        ("http://scrape", "http://scrape/scrape"),
    ] {
        let server = host().setting("endpoint", setting).serve(move |request| {
            assert!(request.method == "GET" || request.url.as_str() == posted, "{}", request.url);
            Ok(Answer::new(500, ""))
        });
        server.install();
        assert_eq!(call("page", &json!({"url": URL}))["data"]["reason"], "trawl_error");
    }
    for setting in ["localhost:8191", "https://me:hunter2@trawl.example/v1"] {
        host().setting("endpoint", setting).install();
        let reply = call("page", &json!({"url": URL}));
        assert_eq!(reply["data"]["reason"], "trawl_misconfigured");
        assert!(!reply.to_string().contains("hunter2"));
    }
}

#[test]
fn a_long_page_is_cut_to_22_kb_of_text_and_links() {
    trawl(1, &long_page()).install();
    let data = &call("page", &json!({"url": URL}))["data"];
    let size = data["text"].to_string().len() + data["links"].to_string().len();
    assert!((22_000..=22_532).contains(&size), "{size}");
    assert_eq!((&data["truncated"], &data["links_total"]), (&json!(true), &json!(900)));
    assert!(data["links"].as_array().unwrap().len() > 50);
    assert_eq!(data["sha256"], mpp_sdk::sha256(long_page().as_bytes()));
}

#[test]
fn a_batch_shares_the_budget() {
    trawl(1, &long_page()).budget(20_000).install();
    let reply = call("batch", &json!({"urls": vec![URL; 10]}));
    assert!(reply.to_string().len() <= 20_000);
    for result in reply["data"]["results"].as_array().unwrap() {
        assert!(result["data"]["text"].as_str().unwrap().len() > 500, "{result}");
    }
}

#[test]
fn rendering_needs_a_browser_tier_and_a_visible_match() {
    let input = json!({"url": URL, "ready_selector": ".tide"});
    for (tier, html) in [(1, "<p class=tide>Noon"), (3, "<p>Loading"), (3, "<p class=tide hidden>")]
    {
        trawl(tier, html).install();
        assert_eq!(call("page", &input)["error"]["code"], "render_unverified", "{tier} {html}");
    }
    replying(200, json!({"html": "<p class=tide>Noon"})).install();
    assert_eq!(call("page", &input)["error"]["code"], "render_unverified");
    trawl(2, "<p class=tide>Noon<p class=tide>Midnight").install();
    let evidence = &call("page", &input)["data"]["render_evidence"];
    assert_eq!(evidence, &json!({"tier": 2, "selector_matches": 2}));
}

#[test]
fn half_a_surrogate_pair_in_a_page_is_not_the_endpoints_failure() {
    replying(200, r#"{"html": "<p>Noon \ud83d", "tier": 3}"#).install();
    assert!(
        call("page", &json!({"url": URL}))["data"]["text"].as_str().unwrap().starts_with("Noon")
    );
}

#[test]
fn each_status_is_put_down_to_the_right_party() {
    for (status, body, reason, state) in [
        (500, "{}", "trawl_error", "open"),
        (502, "<h1>Bad Gateway</h1>", "trawl_error", "open"),
        (429, r#"{"status": "error", "solution": {"response": ""}}"#, "trawl_busy", "open"),
        (200, "<h1>Welcome</h1>", "trawl_bad_reply", "open"),
        (404, "", "trawl_bad_reply", "open"),
        (403, "", "trawl_auth_failed", "latched"),
        (400, r#"{"error": "bad url"}"#, "endpoint_rejected", "closed"),
        (500, r#"{"error": "No", "timings": [{"status": "blocked"}]}"#, "target_failed", "closed"),
    ] {
        replying(status, body).install();
        let reply = call("page", &json!({"url": URL}));
        assert!(reply["data"]["reason"] == reason || reply["error"]["code"] == reason, "{reply}");
        assert_eq!(call("status", &json!({}))["data"]["state"], state, "{status} {body}");
    }
}

#[test]
fn a_batch_sends_one_probe_and_goes_on_only_if_that_succeeds() {
    for (status, attempts, state) in [(200, 5, "closed"), (500, 2, "open")] {
        replying(500, "").install();
        call("page", &json!({"url": URL}));
        let mut stored: Value = serde_json::from_slice(&kv::get(KEY).unwrap().unwrap()).unwrap();
        stored["state"]["phase"]["open"]["until"] = 0.into();
        replying(status, json!({"html": "<p>Noon"})).install();
        kv::set(KEY, stored.to_string().as_bytes()).unwrap();
        assert_eq!(call("status", &json!({}))["data"]["state"], "half_open");

        call("batch", &json!({"urls": vec![URL; 4]}));
        let status = &call("status", &json!({}))["data"];
        assert_eq!(
            (&status["counters"]["attempts"], &status["state"]),
            (&json!(attempts), &json!(state))
        );
    }
}

#[test]
fn a_storage_failure_is_reported_and_loses_no_page() {
    let server = host().serve(|_| {
        kv::set(KEY, br#"{"format": 2}"#)?;
        Ok(Answer::new(200, json!({"html": "<p>Noon"}).to_string()))
    });
    server.install();
    let data = &call("page", &json!({"url": URL}))["data"];
    assert_eq!(
        (&data["text"], &data["storage_error"]["code"]),
        (&json!("Noon"), &json!("storage"))
    );
    assert_eq!(call("page", &json!({"url": URL}))["error"]["code"], "storage");
    assert_eq!(call("status", &json!({}))["error"]["code"], "storage");
}
