use mpp_sdk::json_len;
use mpp_sdk::testing::{Answer, Host};
use serde_json::json;

use super::execute;

#[test]
fn a_script_that_never_ends_loses_nothing_that_was_built() {
    for endless in [
        "for (;;) try { for (;;); } catch {}",
        "const again = () => Promise.resolve().then(again); again()",
        "(async () => { for (;;) try { await 0 } catch {} })()",
        "/(a+)+b/.test('a'.repeat(99))",
        "onmessage = () => postMessage(0); postMessage(0)",
        "throw {toString() { for (;;); }}",
    ] {
        let html = format!("<script>log('before'); {endless}</script><p>Below</p>");
        let envelope = execute(&html, json!({"timeout_ms": 300}));
        let (data, meta) = (&envelope["data"], &envelope["meta"]);
        assert_eq!(
            json!([data["title"], data["markdown"], meta["ended"]]),
            json!(["before", "Below", "timeout"]),
            "{endless}: {envelope}"
        );
    }
}

#[test]
fn requests_are_bounded_in_number_and_size() {
    let sized = |request: &mpp_sdk::http::Request| request.url.path()[1..].parse().unwrap();
    Host::default().serve(move |request| Ok(Answer::new(200, vec![0; sized(request)]))).install();
    for (bytes, answers, cause) in
        [(1, "200", "200 requests"), (4 << 20, "8", "32 MB"), (9 << 20, "0", "longer than")]
    {
        let html = format!(
            "<script type=module>let count = 0;
            try {{ for (;; count++) await fetch('/{bytes}') }} catch {{ log(count) }}</script>"
        );
        let data = &execute(&html, json!({}))["data"];
        assert!(data["title"] == answers && data["errors"].to_string().contains(cause), "{data}");
    }
}

#[test]
fn a_flood_of_scripts_and_errors_gives_a_short_report() {
    let html = "<script>for (let n = 0; n < 1000; n++) {
        console.error(n + 'x'.repeat(9999));
        document.head.append(Object.assign(document.createElement('script'), {text: '1'}));
        }</script>";
    let envelope = execute(html, json!({}));
    assert_eq!(envelope["meta"]["scripts_ran"], 1002);
    assert!(json_len(&envelope) < 25_000, "{}", json_len(&envelope));
}

#[test]
fn parts_fit_the_budget_and_add_up() {
    let html = "<main></main><script>document.querySelector('main').append('Oban. '.repeat(2000))</script>";
    let whole = execute(html, json!({}))["data"]["markdown"].take();
    Host::default().budget(4000).install();
    let (mut offset, mut joined) = (json!(0), String::new());
    while !offset.is_null() {
        let mut part = execute(html, json!({"offset": offset}));
        offset = part["meta"]["next_offset"].take();
        assert!(json_len(&part) <= 4000 && part["meta"]["truncated"] == offset.is_u64());
        joined += part["data"]["markdown"].as_str().unwrap();
    }
    assert!(joined.len() > 10_000 && joined == whole);
}

#[test]
fn html_past_the_limits_is_refused() {
    for (unit, cause) in [("<div>", "2000 deep"), ("<p>a", "150000 nodes")] {
        let error = &execute(&unit.repeat(100_000), json!({}))["error"];
        assert!(error["code"] == "render_failed" && error.to_string().contains(cause), "{error}");
    }
}
