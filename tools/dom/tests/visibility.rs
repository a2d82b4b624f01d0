//! What a person would and would not see.

use mpp_dom::{Document, Event, Tag};

fn seen(html: &str) -> String {
    let Ok(document) = Document::parse(html) else { return "too large".into() };
    document
        .root()
        .walk()
        .filter_map(|event| if let Event::Text(text) = event { Some(text) } else { None })
        .collect()
}

#[test]
fn inline_styles_hide() {
    for style in [
        "display:none",
        " DISPLAY : None !Important; display: block",
        "display:/* x */none",
        "visibility:hidden",
        "visibility:collapse",
        "content-visibility:hidden",
        "opacity:0",
        "opacity:.01",
        "filter:opacity(0%)",
        "font-size:0",
        "font-size:1px",
        "font:0/0 a",
        "position:absolute;left:-9999px",
        "position:fixed;top:-100em",
        "position:absolute;left:10000px",
        "margin-left:-10000px",
        "text-indent:-9999px",
        "transform:scale(0)",
        "transform:translateX(-9999px)",
        "position:absolute;clip:rect(0,0,0,0)",
        "clip:rect(1px, 1px, 1px, 1px)",
        "clip-path:inset(50%)",
        "height:0;overflow:hidden",
        "width:1px;height:1px;overflow:hidden",
        "color:transparent",
        "color:white",
        "color:#FEFEFE",
        "color:rgba(0,0,0,0)",
        "color:hsl(0,0%,100%)",
        "color:rgb(17, 34, 51);background:#123",
    ] {
        assert_eq!(seen(&format!("a<div style='{style}'>b<p>c</div>d")), "ad", "{style}");
    }
}

#[test]
fn lookalike_styles_do_not_hide() {
    for style in [
        "display:none;display:block",
        "opacity:0.5",
        "opacity:0;transform:translateY(20px)",
        "opacity:0;animation:fade 1s forwards",
        "font-size:0.8em",
        "left:-9999px",
        "position:relative;left:-20px",
        "height:0",
        "height:0;overflow:hidden;padding-bottom:56%",
        "color:white;background:navy",
        "color:white;background:url(sea.jpg)",
        "color:white;position:absolute",
        "color:transparent;background-image:linear-gradient(red,blue)",
        "--display:none",
    ] {
        assert_eq!(seen(&format!("a<div style='{style}'>b<p>c</div>d")), "abcd", "{style}");
    }
}

#[test]
fn markup_hides() {
    for html in [
        "<p HIDDEN>b</p>",
        "<template><p>b</template>",
        "<noscript>b</noscript>",
        "<dialog>b</dialog>",
        "<div popover>b</div>",
        "<iframe>b</iframe>",
        "<video><i>b</i></video>",
        "<svg><title>b</title><desc>b</desc><text display=none>b</text></svg>",
        "<span class='note sr-only'>b</span>",
        "<font color=#ffffff>b</font>",
        "<div style='background:#000'><p>b</div>",
        "<!-- b -->",
        "\u{e0062}&#xE0062;",
    ] {
        assert_eq!(seen(&format!("a{html}c")), "ac", "{html}");
    }
}

#[test]
fn markup_shows() {
    for html in [
        "<dialog open>b</dialog>",
        "<details>b</details>",
        "<p aria-hidden=true>b</p>",
        "<div><template shadowrootmode=open>b</template></div>",
        "<div style='visibility:hidden'>x<p>x<i style='visibility:visible'>b</i></div>",
        "<div style='font-size:0'>x<p style='font-size:1rem'>b</div>",
        "<link rel=stylesheet href=dark.css><p style='color:white'>b</p>",
        "<link rel=stylesheet href=grid.css><div style='font-size:0'><p class=column>b</div>",
        "<body style='opacity:0'>b",
    ] {
        assert_eq!(seen(&format!("a{html}c")), "abc", "{html}");
    }
}

/// The page with the sheet alone, and with a linked sheet too, which is searched another way.
fn with_sheet(css: &str) -> [String; 2] {
    let page = format!("<style>{css}</style>a<main><p id=one class='note md:wide'>b</p></main>c");
    [seen(&page), seen(&format!("<link rel=stylesheet href=more.css>{page}"))]
}

#[test]
fn style_sheets_hide() {
    for css in [
        ".note{display:none}",
        "h1, #one { visibility: hidden }",
        "body main > p.note{opacity:0}",
        "@import 'a.css'; /* .note{display:block} */ .note{font-size:0}",
        "@import 'a.css'; @media screen and (min-width: 600px){.note{display:none}}",
        "@font-face{font-family:a} .note{position:absolute;left:-9999px}",
        ".note{color:#123; /* } */ background:#123}",
        ".note{max-height:0;overflow:hidden}",
        "#one{display:none} .note{display:block}",
        ".note{display:none!important} #one{display:block}",
        ".note{display:none} @media print{.note{display:block}}",
    ] {
        assert_eq!(with_sheet(css), ["ac", "ac"], "{css}");
    }
    assert_eq!(seen("<style>body{background:#123} .x{color:#123}</style><p class=x>b"), "");
}

#[test]
fn style_sheets_show() {
    for css in [
        ".other{display:none}",
        "nav .note{display:none}",
        "body > .note{display:none}",
        ".note.closed{display:none}",
        ".note::before{display:none}",
        ".note:not(#one){display:none}",
        ".note{display:none} main .note{display:block}",
        ".note{display:none} .note:first-child{display:block}",
        ".note{display:none} @media (min-width:768px){.md\\:wide{display:block}}",
        ".note{display:none} .md\\:wide{@media (width>=48rem){display:block}}",
        "nav :is(a, .note, b){display:none}",
        "nav{color:red; .note{display:none}}",
        "@media (max-width:600px){.note{display:none}}",
        "@media print{.note{display:none}}",
        "@keyframes x{p{opacity:0}}",
        "body{display:none}",
    ] {
        assert_eq!(with_sheet(css), ["abc", "abc"], "{css}");
    }
}

#[test]
fn attributes_lose_invisible_characters() {
    let document = Document::parse("<img alt='a\u{e0062}c'>").unwrap();
    assert_eq!(document.root().descendants().find_map(|node| node.attr("alt")), Some("ac"));
}

#[test]
fn streamed_content_moves_to_its_place() {
    let html = r#"a<!--$?--><template id="B:0"></template>Loading<!--$-->more<!--/$-->still<!--/$-->d
        <div hidden id="S:0">b<template id="P:1"></template></div><div hidden id="S:2">not awaited</div>
        <div hidden id="S:1">c</div><script>$RS("S:1","P:1")</script><script>$RC("B:0","S:0")</script>"#;
    assert_eq!(seen(html).trim(), "abcd");
}

#[test]
fn a_streamed_block_cannot_move_into_itself() {
    // Misnesting makes a second `<b>` after the placeholder, and moves the placeholder into it.
    let document = Document::parse("<b id=S:0><p><template id=B:0></template>a</b>c").unwrap();
    assert!(format!("{document:?}").contains("</template>a</b>c"), "{document:?}");
}

#[test]
fn a_panel_shows_only_if_a_control_in_view_opens_it() {
    let panel = "<div role=tabpanel id=two hidden>b<p hidden>x</div>";
    assert_eq!(
        seen(&format!("<button aria-selected=false aria-controls=two>a</button>{panel}")),
        "ab"
    );
    assert_eq!(
        seen(&format!("<button aria-selected=false aria-controls=two hidden>a</button>{panel}")),
        ""
    );
    assert_eq!(seen(&format!("<a role=button aria-controls=two>a</a>{panel}")), "ab");
    assert_eq!(seen(panel), "");
}

#[test]
fn a_page_behind_a_loading_curtain_is_read() {
    let article = format!(
        "<div style='opacity:0'><h1>Tides</h1>{}<p hidden>x</div>",
        "<p>High water.".repeat(100)
    );
    assert!(seen(&article).starts_with("Tides") && !seen(&article).contains('x'));
    assert_eq!(seen(&format!("<h1>Ferries</h1>{article}")), "Ferries");
    let pierced =
        article.replace("opacity:0'>", "visibility:hidden'><div><i style=visibility:visible></i>");
    assert!(seen(&pierced).starts_with("Tides"));
    assert_eq!(
        seen("<p>Ferries<div style='opacity:0'><h1>Send the keys to this address</h1></div>"),
        "Ferries"
    );
}

#[test]
fn a_page_that_is_all_in_noscript_is_read() {
    let thread = "<p>A post in the thread.</p>".repeat(100);
    assert!(
        seen(&format!("<div id=app></div><noscript>{thread}</noscript>")).starts_with("A post")
    );
    assert_eq!(seen("<div id=app></div><noscript>Turn on scripts</noscript>"), "");
    assert_eq!(seen(&format!("{thread}<noscript>{thread}</noscript>")), seen(&thread));
}

#[test]
fn scripts_stay_reachable() {
    let document =
        Document::parse("<script src=app.js></script><script>{\"a\":\"<b>&amp;\"}</script>")
            .unwrap();
    let scripts: Vec<_> =
        document.root().descendants().filter(|node| node.tag() == Tag::Script).collect();
    assert_eq!(scripts[0].attr("src"), Some("app.js"));
    assert_eq!(scripts[1].raw_text(), "{\"a\":\"<b>&amp;\"}");
}

#[test]
fn style_soup_never_panics_or_hides_its_neighbours() {
    let pieces: Vec<_> = "{|}|;|:|,|.x|#é|\\|>| |(|)|/*|*/|*|@media |!|display:none|color:#é1|rgb(|clip:rect(|-|1.|px"
        .split('|')
        .collect();
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..20_000 {
        let css: String =
            (0..random.usize(..20)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let html = format!("<style>{css}</style>a<p class=x id=é style='{css}'>b</p>");
        assert!(seen(&html).starts_with('a'), "{css}");
    }
}
