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

#[test]
fn an_input_file_reads_the_same_however_it_was_saved() {
    let (mpp, text) = (Mpp::default(), "\u{feff}{\r\n\"html\": \"<title>Marée</title>\"\r\n}\r\n");
    for bytes in [text.into(), text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()] {
        mpp.write("input.json", &bytes);
        assert_eq!(
            mpp.exec(&["run", "ghost-browser", "-i", "@input.json"]).data()["title"],
            "Marée"
        );
        assert_eq!(mpp.feed(&["run", "ghost-browser", "-i", "-"], bytes).data()["title"], "Marée");
    }
}

#[test]
fn run_prints_an_envelope_whatever_went_wrong() {
    let mpp = Mpp::default();
    for (arguments, code) in [
        (&["run"][..], "usage"),
        (&["run", "nothing"], "not_found"),
        (&["run", "ghost-browser/nothing"], "not_found"),
        (&["run", "ghost-browser", "--input", "@nothing"], "not_found"),
        (&["run", "ghost-browser", "--input", "{url: 1}"], "invalid_input"),
    ] {
        mpp.exec(arguments).error(2, code);
    }
    let broken = mpp.configure("denny = ['*']").run("ghost-browser", json!({ "html": "" }));
    broken.error(2, "invalid_input");
    broken.fails(2, "config.toml: line 4: unknown field `denny`");
}
