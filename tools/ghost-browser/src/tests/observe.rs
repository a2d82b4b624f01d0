use mpp_corpus::Set;
use mpp_page::{Matcher, Page, Selector};
use serde_json::json;

use super::call_on;

#[test]
fn targets_have_roles_names_and_what_a_form_needs() {
    let html = "<title>Book</title><nav aria-label=Site><a href=/>Home</a><a href=/x hidden>No</a></nav>
        <main><h1>Book <i hidden>now</i></h1><h2>Crossing</h2><form method=post action=book>
        <input type=hidden name=token value=t><label for=n>Name</label><input id=n name=name required>
        <label>Port <select name=port><option value=o>Oban<option selected>Mull</select></label><button>Go</button></form>";
    let targets = json!([
        {"role": "navigation", "name": "Site", "selector": "nav"},
        {"role": "link", "name": "Home", "selector": "a[href=\"/\"]", "href": "https://port.example/"},
        {"role": "main", "name": "", "selector": "main"},
        {"role": "heading", "name": "Book", "selector": "h1", "level": 1},
        {"role": "heading", "name": "Crossing", "selector": "h2", "level": 2},
        {"role": "form", "name": "", "selector": "form", "action": "https://port.example/shop/book", "method": "POST",
            "hidden": {"token": "t"}},
        {"role": "textbox", "name": "Name", "selector": "#n", "form": "form", "field": "name", "states": ["required"]},
        {"role": "combobox", "name": "Port", "selector": "select", "form": "form", "field": "port", "value": "Mull",
            "options": {"o": "Oban", "Mull": "Mull"}},
        {"role": "button", "name": "Go", "selector": "button", "form": "form"},
    ]);
    let wanted = json!({"title": "Book", "outline": "# Book\n## Crossing", "targets": targets});
    assert_eq!(call_on("observe", html, json!({}))["data"], wanted);
    assert_eq!(
        call_on("observe", html, json!({"kinds": ["button"]}))["data"]["targets"],
        json!([targets[8]])
    );
}

/// Matching takes a pass over the page, so of each page's targets a seeded sample is tried.
#[test]
fn on_real_pages_each_selector_selects_its_target() {
    let mut random = fastrand::Rng::with_seed(7);
    for real in Set::ALL.into_iter().flat_map(|set| set.load().unwrap()) {
        let envelope = super::call("observe", &json!({"html": real.html, "base_url": real.url}));
        let page = Page::parse(&real.html, real.url.parse().ok()).unwrap();
        let mut matcher = Matcher::default();
        for target in random.choose_multiple(envelope["data"]["targets"].as_array().unwrap(), 25) {
            let selector = Selector::parse(target["selector"].as_str().unwrap()).unwrap();
            let found: Vec<_> = matcher.all(&selector, page.document().root()).collect();
            assert!(
                found.len() == 1 && !found[0].is_hidden(),
                "{}: {target} matches {found:?}",
                real.id
            );
            if let Some(href) = target["href"].as_str() {
                assert_eq!(page.href(found[0]).as_deref(), Some(href), "{}: {target}", real.id);
            }
        }
    }
}
