use mpp_page::{Kind, Mode, Source};
use serde_json::json;

use crate::{read, response};

#[test]
fn the_kind_follows_the_header_and_then_the_bytes() {
    let png = &b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01"[..];
    for (content_type, body, kind) in [
        (Some("Text/HTML; charset=utf-8"), &b"plain"[..], Kind::Html),
        (Some("application/xhtml+xml"), b"<p>", Kind::Html),
        (Some("text/plain"), b"<p>", Kind::Text),
        (Some("text/plain"), b"\xff\xfea\0\x04\x04", Kind::Text),
        (Some("text/markdown"), b"# a", Kind::Text),
        (Some("application/problem+json"), b"{}", Kind::Text),
        (Some("application/rss+xml"), b"<rss>", Kind::Text),
        (Some("application/octet-stream"), b"%PDF-1.7", Kind::Pdf),
        (Some("application/zip"), b"PK", Kind::Binary),
        (Some("text/plain"), png, Kind::Binary),
        (None, png, Kind::Binary),
        (None, b"\xef\xbb\xbf\n<!DOCTYPE html>", Kind::Html),
        (None, b"a < b", Kind::Text),
    ] {
        assert_eq!(Kind::of(content_type, body), kind, "{content_type:?} {body:?}");
    }
}

#[test]
fn text_passes_through_with_the_facts_of_its_body() {
    let (data, meta) =
        read(Source::response(response("text/plain", "abc")), &[Mode::Markdown, Mode::Links])
            .unwrap();
    assert_eq!(data, json!({"markdown": "abc", "links": []}));
    let wanted = json!({
        "status_code": 200,
        "url": "https://port.example/sea/tides",
        "content_type": "text/plain",
        "content_length": 3,
        "sha256": "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
    });
    assert_eq!(meta, wanted);
}

#[test]
fn binary_content_is_refused_by_name() {
    let error = read(Source::response(response("image/png", "x")), Mode::DEFAULT).unwrap_err();
    assert_eq!(
        (error.code.as_str(), error.meta.get("status_code")),
        ("unsupported_content", Some(&json!(200)))
    );
    assert!(error.message.contains("image/png"), "{error}");
}

#[test]
fn a_failed_response_gives_the_server_s_reason() {
    let mut refusal = response("application/json", r#"{"error": "no such port"}"#);
    refusal.status = 422;
    let error = Source::successful(refusal).unwrap_err();
    assert_eq!(
        (error.code.as_str(), error.meta.get("status_code")),
        ("http_status", Some(&json!(422)))
    );
    assert_eq!(error.meta.get("excerpt"), Some(&json!(r#"{"error": "no such port"}"#)));
}
