mod acquire;
mod network;
mod observe;
mod select;

use serde_json::{Value, json};

fn call(tool: &str, input: &Value) -> Value {
    mpp_sdk::testing::call(crate::TOOLS, tool, input)
}

/// Calls a tool on `html` as the page at `https://port.example/shop/`.
fn call_on(tool: &str, html: &str, mut input: Value) -> Value {
    (input["html"], input["base_url"]) = (html.into(), "https://port.example/shop/".into());
    call(tool, &input)
}

#[test]
fn tools_json_is_current() {
    mpp_sdk::testing::assert_tools_json(crate::TOOLS);
}

#[test]
fn the_example_reads_without_its_hidden_text() {
    let input = serde_json::from_str(include_str!("../../../../examples/tides.json")).unwrap();
    let data = &call("read", &input)["data"];
    let markdown = data["markdown"].as_str().unwrap();
    assert!(
        markdown.contains("[north chart](https://harbour.example/tides/charts/north.pdf)"),
        "{markdown}"
    );
    assert!(!markdown.contains("dearest cabin"), "{markdown}");
    assert_eq!(
        data["tables"][0][1],
        json!({"Day": "Tuesday", "High water": "07:02", "Height": "3.9 m"})
    );
}

#[test]
fn the_page_must_be_named_in_exactly_one_way() {
    let url = "https://port.example/";
    for input in [
        json!({}),
        json!({"url": url, "html": ""}),
        json!({"url": url, "base_url": url}),
        json!({"url": "port.example"}),
        json!({"html": "", "base_url": "/shop"}),
    ] {
        assert_eq!(call("read", &input)["error"]["code"], "invalid_input", "{input}");
    }
}
