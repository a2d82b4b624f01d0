use serde_json::{Value, json};

use super::call_on;

fn acquire(preset: &str, html: &str) -> Value {
    call_on("acquire", html, json!({"preset": preset}))["data"].take()
}

#[test]
fn an_article_has_its_byline() {
    let html = "<title>Tides</title><meta name=author content='Harbour Office'><meta property=og:image content=/a.png>
        <article><p>High water at the north quay comes about fifty minutes later each day.";
    let wanted = json!({
        "title": "Tides",
        "author": "Harbour Office",
        "image": "https://port.example/a.png",
        "markdown": "High water at the north quay comes about fifty minutes later each day.",
    });
    assert_eq!(acquire("article", html), wanted);
}

#[test]
fn a_catalog_is_found_across_rows_and_among_menus() {
    let card = |n: u32| {
        format!(
            "<div class='item-{n}'><a href=p{n}><img src={n}.png></a><h3><a href=p{n}>Rope {n}</a></h3>
            <p class=price><del>$99</del> <span>$</span>{n}<sup>50</sup></p><a href=/cart>Add</a></div>"
        )
    };
    let rows = format!(
        "<div class=row>{}{}</div><div class=row>{}{}</div>",
        card(1),
        card(2),
        card(3),
        card(4)
    );
    let menu = "<li><a href=/about>About us</a>".repeat(30);
    let data = acquire(
        "catalog",
        &format!("<ul>{menu}</ul><main>{rows}<a href=?page=2>Next ›</a></main>"),
    );
    let item = |n: u32| {
        let (link, image) = (
            format!("https://port.example/shop/p{n}"),
            format!("https://port.example/shop/{n}.png"),
        );
        json!({"name": format!("Rope {n}"), "price": format!("${n}.50"), "link": link, "image": image})
    };
    assert_eq!(data["items"], json!([1, 2, 3, 4].map(item)));
    assert_eq!(data["next_page"], "https://port.example/shop/?page=2");
}

#[test]
fn a_catalog_can_be_a_plain_list_or_table() {
    for html in [
        "<ul><li><a href=a>Rope</a> 4,50 €<li><a href=b>Long oar</a> 19 €</ul>",
        "<table><tr><th>Item<th>Price<tr><td>Rope<td>4,50 €<tr><td>Long oar<td>19 €</table>",
    ] {
        let items = acquire("catalog", html)["items"].take();
        let found: Vec<_> =
            items.as_array().unwrap().iter().map(|item| [&item["name"], &item["price"]]).collect();
        assert_eq!(json!(found), json!([["Rope", "4,50 €"], ["Long oar", "19 €"]]), "{html}");
    }
    assert_eq!(acquire("catalog", "<p>Nothing is for sale."), json!({"title": "", "items": []}));
}

#[test]
fn media_leave_out_trackers_and_repeats() {
    let html = "<meta property=og:image content=/a.png><img src=/t.gif width=1 height=1><img src=/h.png hidden>
        <figure><img src=/a.png alt=Quay width=640><figcaption>At noon</figcaption></figure>
        <video poster=/p.png><source src=/v.mp4></video><iframe src=//maps.example/ title=Map></iframe>";
    let wanted = json!([
        {"kind": "image", "url": "https://port.example/a.png", "text": "Quay", "caption": "At noon", "width": 640},
        {"kind": "video", "url": "https://port.example/v.mp4", "poster": "https://port.example/p.png"},
        {"kind": "embed", "url": "https://maps.example/", "text": "Map"},
    ]);
    assert_eq!(acquire("media", html)["media"], wanted);
}
