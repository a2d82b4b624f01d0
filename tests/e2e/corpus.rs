//! ghost-browser on real pages, and on the largest and deepest that it promises to read.

use std::io::{Write, stderr};

use mpp_corpus::{Page, Set};
use mpp_test_support::{Mpp, Site};
use serde_json::{Value, json};

const MODES: [&str; 8] =
    ["title", "markdown", "body_text", "links", "meta", "json_ld", "tables", "raw_html"];

/// The model was trained on these pages, so the floors guard against regressions and are no claim
/// of accuracy. docs/extraction.md has that.
const FLOORS: [(Set, f64); 2] = [(Set::Articles, 0.985), (Set::Mixed, 0.92)];

/// `None` if the corpus is absent, which only CI does not forgive.
fn pages(set: Set) -> Option<Vec<Page>> {
    let skip = |error: &std::io::Error| {
        assert!(std::env::var_os("CI").is_none(), "CI needs the corpus: {error}");
        // The test runner would swallow `eprintln!`.
        let _ = writeln!(stderr(), "skipped, for want of the corpus: {error}");
    };
    set.load().inspect_err(skip).ok()
}

fn read(html: String, modes: &[&str]) -> Value {
    let site = Site::https();
    let input = json!({ "url": site.page("/", html), "extract": modes });
    Mpp::reaching(&[&site]).run("ghost-browser", input).data()
}

#[test]
fn every_page_is_read_in_every_mode() {
    let site = Site::https();
    let mpp = Mpp::reaching(&[&site]);
    for page in Set::ALL.into_iter().filter_map(pages).flatten() {
        let url = site.page("/", page.html);
        let mut envelope = mpp.run("ghost-browser", json!({ "url": url, "extract": MODES })).json();
        assert_eq!(envelope["status"], "ok", "{}: {envelope}", page.id);
        assert_eq!(envelope["meta"]["next_offset"], Value::Null, "{}", page.id);
        let data = envelope["data"].take();
        assert_eq!(Vec::from_iter(data.as_object().unwrap().keys()), MODES, "{}", page.id);
    }
}

#[test]
fn f1_stays_above_the_floors() {
    let mpp = Mpp::default();
    let extract = |page: &Page| {
        let input = json!({ "html": page.html, "base_url": page.url, "extract": ["body_text"] });
        mpp.run("ghost-browser", input).data()["body_text"].as_str().unwrap().to_owned()
    };
    for (set, floor) in FLOORS {
        let Some(pages) = pages(set) else { return };
        let f1 = set.f1(&Vec::from_iter(pages.iter().map(|page| (extract(page), &*page.text))));
        println!("{}: {f1:.4}", set.name());
        assert!(f1 >= floor, "F1 on {} is {f1:.4}, below {floor}", set.name());
    }
}

#[test]
fn ten_megabytes_fit_in_the_manifests_memory() {
    let long_paragraph = format!("<p>Entry. {}</p>", "The sea was calm all day. ".repeat(40));
    // As many of these as the model is ever asked to judge.
    let short_paragraph = format!("<p>Entry. {}</p>", "Calm. ".repeat(16));
    for entry in [
        &long_paragraph,
        &short_paragraph,
        "<div class=entry><h2>Entry</h2><p>The sea was calm all day, and we made <b>good time</b> to the island.</p></div>",
        "<p>Entry of the log &amp; a calm sea.</p>\n",
        "<ul><li><a href=/log>Entry</a></li></ul>",
        "<p>Entry</p>",
    ] {
        let count = (10 << 20) / entry.len();
        let data = read(format!("<article>{}", entry.repeat(count)), &["markdown", "body_text"]);
        for mode in ["markdown", "body_text"] {
            assert_eq!(data[mode].as_str().unwrap().matches("Entry").count(), count, "{entry}");
        }
    }
}

#[test]
fn nesting_a_hundred_thousand_deep_is_read() {
    for open in ["<div>", "<b>", "<ul><li>", "<blockquote>", "<table><tr><td>", "<span class=a>"] {
        let data = read(format!("{}The sea floor.", open.repeat(100_000)), &MODES);
        assert_eq!(data["body_text"], "The sea floor.", "{open}");
    }
}
