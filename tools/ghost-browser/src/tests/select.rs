use serde_json::json;

use super::call_on;

const PAGE: &str = "<title>Shop</title><meta name=stock content=3><ul>
    <li data-sku=1><a href=rope><h3>Rope <i hidden>Buy it now</i></h3></a><img data-src=r.png><b>£4</b>
    <li data-sku=2><h3>Oar</h3><p><b>£9</b>
    <li data-sku=3 hidden><h3>Anchor</h3></ul><input type=hidden name=token value=t>";

#[test]
fn rows_have_named_fields() {
    let fields = json!({
        "name": {"selector": "h3"},
        "sku": {"attribute": "Data-SKU"},
        "link": {"selector": "h3", "link": true},
        "image": {"selector": "img", "link": true},
        "price": {"selector": "> b"},
    });
    let (link, image) = ("https://port.example/shop/rope", "https://port.example/shop/r.png");
    let wanted = json!([
        {"name": "Rope", "sku": "1", "link": link, "image": image, "price": "£4"},
        {"name": "Oar", "sku": "2", "link": null, "image": null, "price": null},
    ]);
    assert_eq!(
        call_on("select", PAGE, json!({"selector": "li", "fields": fields}))["data"]["rows"],
        wanted
    );
}

#[test]
fn the_limit_is_reported() {
    let envelope = call_on("select", PAGE, json!({"selector": "h3", "limit": 1}));
    assert_eq!(envelope["data"]["rows"], json!([{"text": "Rope"}]));
    assert_eq!(
        json!([envelope["meta"]["matches"], envelope["meta"]["truncated"]]),
        json!([2, true])
    );
}

#[test]
fn hidden_text_comes_only_on_request() {
    let rows =
        &call_on("select", PAGE, json!({"selector": "h3", "include_hidden": true}))["data"]["rows"];
    assert_eq!(*rows, json!([{"text": "Rope Buy it now"}, {"text": "Oar"}, {"text": "Anchor"}]));
    assert_eq!(
        call_on("select", PAGE, json!({"selector": "title, meta, input"}))["meta"]["matches"],
        3
    );
}

#[test]
fn a_bad_selector_is_refused_before_anything_is_fetched() {
    let input = json!({"url": "https://port.example/", "selector": "li", "fields": {"name": {"selector": "h3 >> b"}}});
    let error = &super::call("select", &input)["error"];
    assert!(
        error["message"]
            .as_str()
            .unwrap()
            .starts_with("field `name`: bad selector `h3 >> b` at position 4"),
        "{error}"
    );
}
