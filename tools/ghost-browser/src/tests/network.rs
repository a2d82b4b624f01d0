use mpp_sdk::http::Request;
use mpp_sdk::testing::{Answer, Host};
use mpp_sdk::{Result, json_len};
use serde_json::{Value, json};

use super::call;

/// `/N` is a text of N bytes, `/echo` describes the request, and anything else is missing.
fn site(request: &Request) -> Result<Answer> {
    let (kind, cache) =
        (request.header_value("content-type"), request.header_value("cache-control"));
    let answer = match (request.url.path(), request.url.path()[1..].parse()) {
        (_, Ok(bytes)) => Answer::new(200, "a".repeat(bytes)),
        ("/echo", _) => Answer::new(
            200,
            json!([request.method, kind, cache, str::from_utf8(&request.body).ok()]).to_string(),
        ),
        _ => Answer::new(404, ""),
    };
    Ok(answer.header("content-type", "text/plain"))
}

fn item(path: impl std::fmt::Display) -> Value {
    json!({"url": format!("https://port.example/{path}")})
}

#[test]
fn submit_posts_a_form_or_json() {
    Host::default().serve(site).install();
    for (key, value, kind, body) in [
        (
            "form",
            json!({"q": "a&b é", "n": 2, "on": ["x", true]}),
            "x-www-form-urlencoded",
            "q=a%26b+%C3%A9&n=2&on=x&on=true",
        ),
        ("json", json!({"q": [1]}), "json", r#"{"q":[1]}"#),
    ] {
        let envelope = call("submit", &json!({"url": "https://port.example/echo", key: value}));
        assert_eq!(
            envelope["data"]["markdown"],
            json!(["POST", format!("application/{kind}"), null, body]).to_string()
        );
    }
    for input in [item("echo"), json!({"url": "https://port.example/echo", "form": {"q": {}}})] {
        assert_eq!(call("submit", &input)["error"]["code"], "invalid_input", "{input}");
    }
}

#[test]
fn a_long_answer_to_a_post_invites_no_second_post() {
    Host::default().serve(site).budget(4000).install();
    let meta = &call("submit", &json!({"url": "https://port.example/9000", "form": {}}))["meta"];
    assert_eq!(json!([meta["truncated"], meta["next_offset"]]), json!([true, null]));
}

#[test]
fn a_later_part_accepts_the_host_s_kept_copy() {
    Host::default().serve(site).install();
    let envelope = call("read", &json!({"url": "https://port.example/echo", "offset": 1}));
    assert_eq!(envelope["data"]["markdown"], r#""GET",null,"max-stale",""]"#);
}

#[test]
fn batch_items_keep_their_order_and_fail_alone() {
    Host::default().serve(site).install();
    let catalog = json!({"url": "https://port.example/1", "preset": "catalog"});
    let items = [item(2), item("gone"), json!({"url": "nowhere"}), item(6 << 20), catalog, item(3)];
    let envelope = call("batch", &json!({"items": items}));
    let results = envelope["data"]["results"].as_array().unwrap();
    let outcomes: Vec<_> = results
        .iter()
        .map(|it| it["error"].get("code").unwrap_or(&it["data"]["markdown"]))
        .collect();
    let wanted = json!([
        "aa",
        "http_status",
        "invalid_input",
        "response_too_large",
        "unsupported_content",
        "aaa"
    ]);
    assert_eq!((json!(outcomes), &envelope["meta"]["failed"]), (wanted, &json!(4)));
}

#[test]
fn a_batch_shares_its_budget_and_read_goes_on_from_there() {
    Host::default().serve(site).budget(60_000).install();
    let items: Vec<_> =
        (0..32).map(|index| item(if index % 2 == 0 { 10 } else { 20_000 })).collect();
    let envelope = call("batch", &json!({"items": items}));
    assert!((55_000..59_500).contains(&json_len(&envelope)), "{}", json_len(&envelope));

    let length = |envelope: &Value| envelope["data"]["markdown"].as_str().unwrap().len();
    let (short, long) = (&envelope["data"]["results"][30], &envelope["data"]["results"][31]);
    let rest =
        call("read", &json!({"url": items[31]["url"], "offset": long["meta"]["next_offset"]}));
    assert_eq!((length(short), length(long) + length(&rest)), (10, 20_000));
}
