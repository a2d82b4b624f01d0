use mpp_page::{Byline, Mode, Page, Signal};
use serde_json::json;

use crate::{page, read_html};

#[test]
fn the_title_falls_back_to_open_graph() {
    let fallback = "<meta property=og:title content='Fish &amp; chips'>";
    assert_eq!(page(&format!("<title> Two\n words </title>{fallback}")).title(), "Two words");
    assert_eq!(page(&format!("<title> </title>{fallback}")).title(), "Fish & chips");
    assert_eq!(page("<svg><title>icon</title></svg>").title(), "");
}

#[test]
fn links_are_absolute_visible_and_listed_once() {
    let html = "<base href=/v2/><a href='x?a=1&amp;b=2'></a><a href='x?a=1&b=2'> Two\n words </a><a href=#>Top</a>
        <a href=' JaVa\nScript:go()'>Run</a><a href=/secret hidden>No</a><a href=//b.example><img alt=Logo></a>";
    let wanted = json!([
        {"text": "Two words", "href": "https://port.example/v2/x?a=1&b=2"},
        {"text": "Logo", "href": "https://b.example/"},
    ]);
    assert_eq!(read_html(html, Mode::Links).unwrap(), wanted);
    assert_eq!(
        Page::parse("<a href=' ../x '>a</a>", None).unwrap().links().unwrap()[0].href,
        "../x"
    );
}

#[test]
fn a_long_base_cannot_multiply_the_page() {
    let html = format!(
        "<base href=/{}/>{}",
        "a".repeat(100_000),
        "<p><a href=b>The next sailing is at noon.</a>".repeat(1000)
    );
    let page = page(&html);
    assert_eq!(page.links().unwrap_err().code, "page_too_large");
    assert_eq!(page.sanitized_html().unwrap_err().code, "page_too_large");
    assert_eq!(page.markdown(page.document().root().walk()).unwrap_err().code, "page_too_large");
}

#[test]
fn meta_is_flat() {
    let html = "<META NAME=Description CONTENT='Ferry times'><meta property=og:image content=a><meta charset=utf-8>
        <meta property=og:image content=b><meta property=article:tag content=sea><meta property=article:tag content=tide>
        <link rel=Canonical href=/tides>";
    let wanted = json!({
        "description": "Ferry times", "og:image": "a", "article:tag": "sea, tide", "canonical": "https://port.example/tides",
    });
    assert_eq!(read_html(html, Mode::Meta).unwrap(), wanted);
}

#[test]
fn json_ld_is_read_as_pages_write_it() {
    let deep = format!("{}1{}", "{\"a\":".repeat(100), "}".repeat(100));
    for (source, wanted) in [
        (r#"[{"a": 1}, 2, {"b": 3}]"#, json!([{"a": 1}, {"b": 3}])),
        ("/*<![CDATA[*/ {\"a\": \"x\ny\"}; /*]]>*/", json!([{"a": "x y"}])),
        (r#"{"a": "x\udb40\udc41"}"#, json!([{"a": "x"}])),
        ("{broken", json!([])),
        (&deep, json!([])),
    ] {
        let html = format!(
            "<script type='Application/LD+JSON'>{source}</script><script>{{\"no\": 1}}</script>"
        );
        assert_eq!(read_html(&html, Mode::JsonLd).unwrap(), wanted, "{source}");
    }
}

#[test]
fn the_byline_comes_from_wherever_the_page_has_it() {
    let graph = r##"<script type=application/ld+json>{"@graph": [{"@type": "Review", "author": "Reader"},
        {"author": {"@id": "#a"}, "datePublished": "2024-03-05"}, {"@id": "#a", "name": "Harbour Office"}]}</script>"##;
    for html in [
        &format!("<html lang=en-GB><meta name=author content=Site>{graph}"),
        "<meta name=Author content='Harbour Office'><meta property=article:published_time content=2024-03-05>
            <meta property=og:locale content=en_GB>",
        "<html lang=en-GB><aside><time datetime=1999-01-01></time></aside><article><h1>Tides</h1>
            <span class=author>By Harbour Office</span><time datetime=PT5M></time><time datetime=2024-03-05></time>",
    ] {
        let [author, date, language] = ["Harbour Office", "2024-03-05", "en-GB"].map(|fact| Some(fact.to_owned()));
        assert_eq!(page(html).byline(), Byline { author, date, language }, "{html}");
    }
    assert_eq!(
        page("<meta property=article:author content=https://a.example/me>").byline(),
        Byline::default()
    );
}

#[test]
fn a_refresh_is_reported() {
    let target = page("<meta http-equiv=Refresh content=\"0; URL='new?a=1'\">").refresh_url();
    assert_eq!(target.as_deref(), Some("https://port.example/sea/new?a=1"));
    assert_eq!(page("<meta http-equiv=refresh content=30>").refresh_url(), None);
}

#[test]
fn shells_and_walls_are_told_from_short_pages() {
    use Signal::*;
    let prose = "<p>The harbour office posts the week's sailings every Monday.</p>".repeat(20);
    for (html, wanted) in [
        (
            "<div id=root></div><script src=/app.js></script>",
            &[ScriptsWithoutText, EmptyMountPoint][..],
        ),
        ("<nav>Home</nav><main>Loading…</main><script>go()</script>", &[ScriptsWithoutText]),
        ("<noscript>Please enable JavaScript.</noscript><h1>Ferries</h1>", &[AsksForJavascript]),
        ("<form><input name=user><input type=password></form>", &[PasswordForm]),
        ("<h1>Members</h1><p>Sign in to continue.", &[AsksToSignIn]),
        ("<p>No sailings today.</p><script src=/count.js></script>", &[]),
        ("<header><input type=password></header><p>No sailings today.", &[]),
        (&format!("<div id=app></div><script></script><input type=password>{prose}"), &[]),
    ] {
        assert_eq!(page(html).signals(), wanted, "{html}");
    }
}
