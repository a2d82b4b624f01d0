//! `mpp serve`: listing and calling tools.

use mpp_test_support::mcp::{Client, Protocol, ToolResult};
use mpp_test_support::{Mpp, Site, eventually, manifest, reply};
use serde_json::{Value, json};
use tokio::sync::watch;

const READ: &str = "ghost-browser_read";

fn client(mpp: &Mpp, arguments: &[&str]) -> Client {
    Client::speaking(Protocol::Stateless).stdio(mpp, arguments)
}

/// An installation with the rogue guest, whose calls outlast any test unless they are stopped.
pub(crate) fn with_rogue(sites: &[&Site]) -> Mpp {
    let mpp = Mpp::reaching(sites);
    let rest = "[runtime]\ntimeout = \"600s\"\n[permissions.network]\nmode = \"fetch-only\"\n\
                allowlist = { domains = [\"*\"], schemes = [\"https\"] }";
    mpp.install("rogue", &manifest("rogue", rest));
    mpp
}

/// A page that keeps each request waiting until it is released.
pub(crate) struct HeldPage {
    pub(crate) url: String,
    released: watch::Sender<bool>,
}

impl HeldPage {
    pub(crate) fn on(site: &Site) -> Self {
        let released = watch::Sender::new(false);
        let sender = released.clone();
        let url = site.route_async("/held", move |_| {
            let mut released = sender.subscribe();
            async move {
                drop(released.wait_for(|&released| released).await);
                reply(200, &[("content-type", "text/html")], "<title>Released</title>")
            }
        });
        Self { url, released }
    }

    /// Waits until exactly so many requests are open.
    #[track_caller]
    pub(crate) fn holds(&self, requests: usize) {
        eventually(|| (self.released.receiver_count() == requests).then_some(()));
    }

    pub(crate) fn release(&self) {
        self.released.send_replace(true);
    }

    /// The rogue guest's input that asks for it.
    pub(crate) fn request(&self) -> Value {
        json!({ "do": "http", "url": self.url })
    }
}

pub(crate) fn long_page(site: &Site) -> String {
    let entries = (0..4000).map(|n| format!("<p>Entry {n:05} of the log, café, calm sea.</p>"));
    site.page("/log", format!("<article>{}", entries.collect::<String>()))
}

#[test]
fn both_versions_read_a_page_as_text_and_as_an_envelope() {
    let site = Site::https();
    let url = site.page("/", "<title>Tides</title><p>High \"water\" is at noon.</p>");
    let mpp = Mpp::reaching(&[&site]);
    for protocol in Protocol::ALL {
        let result = Client::speaking(protocol).stdio(&mpp, &[]).call(READ, json!({ "url": url }));
        assert_eq!(result.data()["title"], "Tides");
        assert_eq!(result.envelope()["meta"]["status_code"], 200);
        assert!(result.text().contains("High \"water\" is at noon."), "{}", result.text());
    }
}

#[test]
fn listing_compiles_nothing() {
    let mut mpp = with_rogue(&[]);
    let cache = mpp.home().join("new-cache");
    let mut client = client(mpp.set_env("MPP_CACHE", cache.to_str().unwrap()), &[]);
    assert!(client.tools().contains(&"rogue_act".into()));
    client.call("mpp_capabilities", json!({})).data();
    assert!(!cache.exists());
}

#[test]
fn definitions_carry_effects_and_no_terminal_escapes() {
    let listed = client(&with_rogue(&[]), &["--only", "rogue"]).ask("tools/list", json!({}));
    let tools = &listed["tools"].as_array().unwrap()[..3];
    let hints = |tool: &Value| {
        assert!(!tool["description"].as_str().unwrap().contains('\u{1b}'));
        json!([
            tool["name"],
            tool["annotations"]["readOnlyHint"],
            tool["annotations"]["destructiveHint"]
        ])
    };
    assert_eq!(
        tools.iter().map(hints).collect::<Value>(),
        json!([
            ["rogue_act", false, false],
            ["rogue_look", true, false],
            ["rogue_wreck", false, true]
        ])
    );
}

#[test]
fn an_input_that_is_no_object_is_wrapped_and_held_to_its_own_schema() {
    let mpp = Mpp::default();
    let mut client = client(mpp.install("conformance", &manifest("test", "")), &[]);
    assert_eq!(client.call("test_echo_tree", json!({ "input": [1, [2]] })).data(), json!([1, [2]]));
    client.call("test_echo_tree", json!({ "input": [1, [0]] })).fails("invalid_input", "");
    client.call("test_echo_tree", json!({})).fails("invalid_input", "one argument");
}

#[test]
fn an_install_and_an_uninstall_are_announced_and_show_at_once() {
    for protocol in Protocol::ALL {
        let mpp = Mpp::default();
        let mut client = Client::speaking(protocol).stdio(&mpp, &[]);
        if protocol == Protocol::Stateless {
            let filter = json!({ "notifications": { "toolsListChanged": true } });
            client.send("subscriptions/listen", filter);
            client.hear("notifications/subscriptions/acknowledged");
        }
        assert!(!client.tools().contains(&"echo_echo".into()));

        mpp.install("echo", &manifest("echo", ""));
        assert_eq!(client.call("echo_echo", json!({ "a": 1 })).data(), json!({ "a": 1 }));
        client.hear("notifications/tools/list_changed");

        mpp.ok(&["uninstall", "echo"]);
        let id = client.start("echo_echo", json!({}));
        assert_eq!(client.response(id)["error"]["code"], -32602);
        client.hear("notifications/tools/list_changed");
        assert_eq!(client.close(), Some(0));
    }
}

#[test]
fn a_change_of_policy_holds_from_the_next_call_and_a_broken_one_stops_calls() {
    let mpp = with_rogue(&[]);
    let (mut client, count) = (client(&mpp, &[]), json!({ "do": "count" }));
    client.call("rogue_act", count.clone()).data();

    mpp.configure("[approval]\n\"rogue/act\" = \"deny\"");
    client.call("rogue_act", count.clone()).fails("denied", "policy");
    assert!(!client.tools().contains(&"rogue_act".into()));

    mpp.configure("oops");
    client.call("rogue_look", count.clone()).fails("invalid_input", "config.toml");
    mpp.exec(&["serve"]).fails(2, "config.toml");

    mpp.write("config.toml", "");
    client.call("rogue_act", count).data();
}

#[test]
fn a_package_that_loses_its_trust_stops_running() {
    let (mpp, author) = (Mpp::default(), Mpp::default());
    let key = author.key("author");
    mpp.ok(&["trust", "add", &key]);
    mpp.ok(&["install", &author.pack("echo", &manifest("echo", ""), "author"), "--yes"]);
    let mut client = client(&mpp, &[]);
    client.call("echo_echo", json!({})).data();

    mpp.ok(&["trust", "remove", &key]);
    client.call("echo_echo", json!({})).fails("untrusted", "hint: ");
    assert!(!client.tools().contains(&"echo_echo".into()));
}

#[test]
fn only_hides_the_rest_from_lists_reports_and_calls() {
    let mpp = with_rogue(&[]);
    let mut client = client(&mpp, &["--only", "rogue/look"]);
    assert_eq!(client.tools(), ["rogue_look", "mpp_capabilities"]);
    assert!(!client.call("mpp_capabilities", json!({})).text().contains("ghost-browser"));
    for hidden in ["rogue_act", READ] {
        let id = client.start(hidden, json!({ "do": "count" }));
        assert_eq!(client.response(id)["error"]["code"], -32602);
    }
    mpp.exec(&["serve", "--only", "rogue/peek"]).fails(2, "no tool \"peek\"");
    mpp.exec(&["serve", "--only", "absent"]).fails(2, "not installed");
}

#[test]
fn capabilities_reports_what_is_in_force_and_nothing_of_the_owners_network() {
    let site = Site::https();
    let mpp = with_rogue(&[&site]);
    mpp.configure("[limits]\ntimeout = \"7s\"");
    let result = client(&mpp, &["--max-calls", "9"]).call("mpp_capabilities", json!({}));
    let report = result.data();
    assert!(mpp.ok(&["--version"]).contains(report["fingerprint"].as_str().unwrap()));
    assert_eq!(report["limits"]["calls_running"], 9);
    let rogue = &report["packages"][1];
    assert_eq!(rogue["limits"]["timeout"], "7s");
    assert_eq!(rogue["permissions"]["network"]["mode"], "fetch-only");
    assert_eq!(rogue["tools"][2]["approval"], "ask");
    assert!(!result.text().contains(&site.host()));
}

#[test]
fn failures_are_tool_errors_with_their_hint_and_harm_no_later_call() {
    let (site, mpp) = (Site::https(), with_rogue(&[]));
    let mut client = client(&mpp, &[]);
    for (input, code, words) in [
        (json!({ "do": "http", "url": site.url("/") }), "denied", "allow_private"),
        (json!({ "do": "fail", "code": "own", "hint": "retry" }), "own", "rogue says: retry"),
        (json!({ "do": 1 }), "invalid_input", "hint: "),
        (json!({ "do": "panic" }), "crashed", "panicked"),
        (json!({ "do": "flood", "bytes": 100_000 }), "too_large", "output"),
    ] {
        client.call("rogue_act", input).fails(code, words);
        assert_eq!(client.call("rogue_act", json!({ "do": "count" })).data(), 1);
    }
    assert_eq!(site.connections(), 0);
}

#[test]
fn what_a_guest_prints_stays_out_of_the_protocol() {
    let mpp = with_rogue(&[]);
    let mut client = client(&mpp, &[]);
    assert_eq!(client.call("rogue_act", json!({ "do": "print", "times": 50 })).data(), "printed");
    client.tools();
    assert_eq!(client.unread(), [Value::Null; 0]);
}

#[test]
fn bad_lines_do_not_end_the_server() {
    let mpp = Mpp::default();
    let mut client = client(&mpp, &[]);
    let (deep, long) = (b"[".repeat(100_000), b"x".repeat(65 << 20));
    for line in [&b"{\"jsonrpc\": "[..], b"", b"\xff\xfe", b"[]", b"7", &deep, &long] {
        client.write_line(line);
        assert!(client.tools().contains(&READ.into()));
    }
}

#[test]
fn a_call_that_was_sent_before_the_input_ended_is_answered() {
    let mpp = with_rogue(&[]);
    let mut client = client(&mpp, &[]);
    client.call("rogue_act", json!({ "do": "count" })).data();
    let id = client.start("rogue_act", json!({ "do": "sleep", "ms": 100 }));
    assert_eq!(client.close(), Some(0));
    assert_eq!(ToolResult(client.result(id)).data(), "awake");
}

#[test]
fn busy_and_stuck_guests_delay_no_other() {
    let site = Site::https();
    let (page, mut mpp) = (HeldPage::on(&site), with_rogue(&[&site]));
    let mut client = client(mpp.set_env("TOKIO_WORKER_THREADS", "1"), &[]);
    for _ in 0..3 {
        client.start("rogue_act", json!({ "do": "loop" }));
        client.start("rogue_act", page.request());
    }
    page.holds(3);
    assert_eq!(client.call("rogue_act", json!({ "do": "count" })).data(), 1);
    assert_eq!(client.unread(), [Value::Null; 0]);
}

#[test]
fn cancelling_stops_guests_and_their_requests_and_gets_no_answer() {
    for protocol in Protocol::ALL {
        let site = Site::https();
        let (page, mpp) = (HeldPage::on(&site), with_rogue(&[&site]));
        let mut client = Client::speaking(protocol).stdio(&mpp, &["--max-calls", "4"]);
        for _ in 0..3 {
            // Each round needs all four places, so it also shows that the last one's loops have ended.
            let inputs =
                [json!({ "do": "loop" }), json!({ "do": "loop" }), page.request(), page.request()];
            let calls = inputs.map(|input| client.start("rogue_act", input));
            page.holds(2);
            calls.into_iter().for_each(|id| client.cancel(id));
            page.holds(0);
        }
        client.tools();
        assert_eq!(client.unread(), [Value::Null; 0]);
    }
}

#[test]
fn past_the_running_and_the_waiting_a_call_is_busy() {
    let site = Site::https();
    let (page, mpp) = (HeldPage::on(&site), with_rogue(&[&site]));
    let mut client = client(&mpp, &["--max-calls", "4", "--max-waiting", "2"]);
    let mut calls: Vec<_> = (0..7).map(|_| client.start("rogue_act", page.request())).collect();
    let mut first = client.receive(|_| true);
    calls.retain(|&id| first["id"] != id);
    ToolResult(first["result"].take()).fails("busy", "4 calls are running and 2 are waiting");

    page.holds(4);
    page.release();
    for id in calls {
        assert_eq!(ToolResult(client.result(id)).data()["status"], 200);
    }
}

#[test]
fn progress_rises_and_comes_before_the_result_to_a_client_that_asked() {
    let mpp = Mpp::default();
    let mut client = client(mpp.install("conformance", &manifest("test", "")), &[]);
    client.call("test_tool_with_progress", json!({})).data();
    assert_eq!(client.unread(), [Value::Null; 0]);

    let params = json!({ "name": "test_tool_with_progress", "_meta": { "progressToken": "p" } });
    client.ask("tools/call", params);
    let reports: Vec<_> = client.unread().iter().map(|report| report["params"].clone()).collect();
    assert!(reports.is_sorted_by(|a, b| a["progress"].as_f64() < b["progress"].as_f64()));
    let last = reports.last().unwrap();
    assert!(last["progress"].as_f64() >= Some(100.0) && last["progressToken"] == "p", "{last}");
    assert!(!last["message"].as_str().unwrap().contains('\u{1b}'));
}

#[test]
fn a_silent_call_is_reported_too() {
    let mpp = with_rogue(&[]);
    let mut client = client(&mpp, &[]);
    let arguments = json!({ "do": "sleep", "ms": 500_000 });
    let meta = json!({ "progressToken": 1 });
    client
        .send("tools/call", json!({ "name": "rogue_act", "arguments": arguments, "_meta": meta }));
    let report = client.hear("notifications/progress");
    assert!(report["params"]["message"].as_str().unwrap().starts_with("running for"), "{report}");
}

#[test]
fn a_long_page_is_downloaded_once_for_all_its_parts_and_anew_from_the_start() {
    let site = Site::https();
    let (url, mpp) = (long_page(&site), Mpp::reaching(&[&site]));
    let mut client = client(&mpp, &[]);
    let (mut text, mut offset, mut parts) = (String::new(), json!(0), 0);
    while !offset.is_null() {
        let part =
            client.call(READ, json!({ "url": url, "extract": ["markdown"], "offset": offset }));
        assert!(part.envelope().to_string().len() <= 60_000);
        text += part.data()["markdown"].as_str().unwrap();
        (offset, parts) = (part.envelope()["meta"]["next_offset"].clone(), parts + 1);
    }
    assert!(parts > 2);
    assert_eq!((text.matches("Entry").count(), site.requests().len()), (4000, 1));

    client.call(READ, json!({ "url": url })).data();
    assert_eq!(site.requests().len(), 2);
}

#[test]
fn a_kept_response_serves_no_other_package_and_no_request_that_is_now_denied() {
    let site = Site::https();
    let (url, mpp) = (site.page("/", "<p>Tides"), with_rogue(&[&site]));
    let rest = "[permissions.network]\nmode = \"fetch-only\"\nallowlist = { domains = [\"*\"], schemes = [\"https\"] }";
    let mut client = client(mpp.install("rogue", &manifest("other", rest)), &[]);
    let stale = json!({ "do": "http", "url": url, "headers": { "cache-control": "max-stale" } });
    for (tool, downloads) in [("rogue_act", 1), ("rogue_act", 1), ("other_act", 2)] {
        assert_eq!(client.call(tool, stale.clone()).data()["body"], "<p>Tides");
        assert_eq!(site.requests().len(), downloads);
    }
    mpp.configure("deny = [\"localhost\"]");
    client.call("rogue_act", stale).fails("denied", "");
}
