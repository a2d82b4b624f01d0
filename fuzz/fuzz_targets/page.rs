//! Any page reads in every mode, or gives an error.

#![no_main]

use mpp_page::Mode::{BodyText, JsonLd, Links, Markdown, Meta, RawHtml, Tables, Title};
use mpp_page::Source;

libfuzzer_sys::fuzz_target!(|html: &str| {
    let source = Source::html(html.into(), "https://port.example/sea/".parse().ok());
    let modes = [Title, Markdown, BodyText, Links, Meta, JsonLd, Tables, RawHtml];
    if let Ok(reply) = source.read(&modes) {
        serde_json::to_string(&reply.data).unwrap();
    }
});
