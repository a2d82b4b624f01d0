//! What a new user does first.

use mpp_test_support::{Mpp, Site, repository};
use serde_json::json;

#[test]
fn the_readmes_first_command_works_offline_in_a_new_home() {
    let example = format!("@{}", repository().join("examples/tides.json").display());
    let data = Mpp::default().exec(&["run", "ghost-browser", "--input", &example]).data();
    assert!(data["title"].as_str().unwrap().contains("Tide"), "{data}");
}

#[test]
fn a_page_is_read_over_https() {
    let site = Site::https();
    let url = site.page("/", "<title>Tides</title><p>High water is at noon.</p>");
    let data = Mpp::reaching(&[&site])
        .run("ghost-browser", json!({ "url": url, "extract": ["title", "body_text"] }))
        .data();
    assert_eq!(data, json!({ "title": "Tides", "body_text": "High water is at noon." }));
}
