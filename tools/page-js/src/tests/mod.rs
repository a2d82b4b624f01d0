mod limits;
mod network;
mod scripts;
mod window;

use mpp_sdk::testing::{Answer, Host, call};
use serde_json::{Value, json};

/// Serves `(url, content type, body)`. A URL that is only a path is on the page's own origin.
fn serve(files: &'static [(&str, &str, &str)]) {
    let host = Host::default().serve(move |request| {
        let wanted = request.url.as_str().trim_start_matches("https://port.example");
        Ok(match files.iter().find(|(url, ..)| *url == wanted) {
            Some((_, kind, body)) => Answer::new(200, *body).header("content-type", kind),
            None => Answer::new(404, ""),
        })
    });
    host.install();
}

/// Executes `html` as the page at `https://port.example/app/`, where `log(…)` adds to the title.
fn execute(html: &str, mut input: Value) -> Value {
    let log = "<script>log = (...words) => { document.title += ' ' + words.join(' ') }</script>";
    input["html"] = format!("{log}{html}").into();
    input["base_url"] = "https://port.example/app/".into();
    call(crate::TOOLS, "execute", &input)
}

/// What a page logs, which must run without an error.
#[track_caller]
fn logged(html: &str) -> Value {
    let mut envelope = execute(html, json!({"extract": ["title"]}));
    let faults = json!([envelope["data"]["errors"], envelope["meta"]["scripts_failed"]]);
    assert_eq!(faults, json!([[], 0]), "{html}: {envelope}");
    envelope["data"]["title"].take()
}

#[test]
fn tools_json_is_current() {
    mpp_sdk::testing::assert_tools_json(crate::TOOLS);
}

#[test]
fn the_demo_needs_no_network() {
    let envelope = call(crate::TOOLS, "demo", &json!({}));
    let data = &envelope["data"];
    assert!(
        data["markdown"].as_str().is_some_and(|it| it.contains("| Monday | 06:10 |")),
        "{envelope}"
    );
    assert_eq!(data["scripts"], json!([{"status": "ran"}]));
}
