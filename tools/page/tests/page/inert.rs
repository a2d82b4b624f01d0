use mpp_dom::{Document, Tag};
use mpp_page::Page;
use mpp_sdk::Url;

use crate::{jumble, page, url};

/// Parses the output as a browser would, and looks for anything that runs or loads code.
#[track_caller]
fn assert_inert(html: &str, base: Option<Url>) {
    let clean = Page::parse(html, base).unwrap().sanitized_html().unwrap();
    for node in
        Document::parse(&clean).unwrap().root().descendants().filter(|node| node.is_element())
    {
        let is_active = [
            "script", "style", "iframe", "frame", "object", "embed", "base", "meta", "link",
            "template",
        ];
        assert!(
            node.is_html() && node.tag() != Tag::Noscript && !is_active.contains(&node.name()),
            "{html:?}: {node:?}"
        );
        for (name, value) in node.attrs() {
            let is_address = ["href", "src", "action", "cite", "poster"].contains(&name);
            let runs = url()
                .join(value)
                .is_ok_and(|url| ["javascript", "vbscript", "data"].contains(&url.scheme()));
            let is_handler = name.starts_with("on")
                || ["style", "srcdoc", "formaction", "srcset"].contains(&name);
            assert!(!(is_handler || (is_address && runs)), "{html:?}: {name}={value:?}");
        }
    }
}

#[test]
fn structure_and_text_are_kept() {
    let html = "<title>T</title><p class=a onclick=go() style=color:red>1 &lt; 2<br><a href=x title='\"'>y</a>
        <i hidden>no</i><tide-chart>z</tide-chart><font>w</font><script>go()</script>";
    let wanted =
        "<p class=\"a\">1 &lt; 2<br><a href=\"https://port.example/sea/x\" title=\"&quot;\">y</a>
        <tide-chart>z</tide-chart>w</p>";
    assert_eq!(page(html).sanitized_html().unwrap(), wanted);
}

#[test]
fn no_markup_survives_as_code() {
    let pieces = [
        "<script>",
        "</script>",
        "<style>",
        "</style>",
        "<svg>",
        "</svg>",
        "<math><mtext>",
        "<foreignObject>",
        "<table>",
        "<noscript>",
        "</noscript>",
        "<textarea>",
        "</textarea>",
        "<xmp>",
        "<select>",
        "<template>",
        "<title>",
        "<!--",
        "-->",
        "<![CDATA[",
        "<iframe ",
        "<a ",
        "<img ",
        "<form ",
        "<button ",
        "<video ",
        "<x-y ",
        "<base ",
        "<object ",
        ">",
        "> ",
        "\"",
        "'",
        "title=\"",
        "onerror=go() ",
        "href=' JaVa&#9;Script:go()' ",
        "href='java&#1;script:go()' ",
        "href='&nbsp;javascript:go()' ",
        "src=data:text/html,x ",
        "action=vbscript:go ",
        "formaction=javascript:go() ",
        "srcdoc=x ",
        "srcset=javascript:go() ",
        "&lt;script&gt;",
        "&quot; onclick=&quot;",
        "go()",
    ];
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..20_000 {
        assert_inert(&jumble(&mut random, &pieces, 12), random.bool().then(url));
    }
}

#[test]
fn no_real_page_survives_as_code() {
    for real in mpp_corpus::Set::Articles.load().unwrap() {
        assert_inert(&real.html, real.url.parse().ok());
    }
}
