//! ghost-browser in the sandbox, against a TLS site on loopback.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use mpp_runtime::{Call, Runtime};
use mpp_test_support::{Mpp, Site, reply, servers};
use serde_json::{Value, json};
use tokio::sync::Barrier;

const PROSE: &str = "<p>The harbour office posts the week's sailings every Monday, \
    and the board by the gate repeats them.</p>";

const SHOP: &str = "<title>Chandlery</title><main><h1>Chandlery</h1><ul>
    <li><a href=rope><img src=rope.png><h2>Rope</h2></a> <b>£4</b>
    <li><a href=oar><img src=oar.png><h2>Long oar</h2></a> <b>£19</b></ul>
    <a rel=next href=?page=2>More</a>
    <form method=post action=/order><input type=hidden name=token value=t0>
    <label>Name <input name=name></label><button>Order</button></form></main>";

/// A site, and an installation that may reach it.
struct Visit {
    site: Site,
    mpp: Mpp,
}

impl Visit {
    fn new() -> Self {
        let site = Site::https();
        Self { mpp: Mpp::reaching(&[&site]), site }
    }

    fn serve(&self, path: &str, kind: &'static str, body: impl Into<bytes::Bytes>) -> String {
        let body = body.into();
        self.site.route(path, move |_| reply(200, &[("content-type", kind)], body.clone()))
    }

    #[track_caller]
    fn data(&self, tool: &str, input: Value) -> Value {
        self.mpp.run(&format!("ghost-browser/{tool}"), input).data()
    }

    #[track_caller]
    fn read(&self, mode: &str, kind: &'static str, body: impl Into<bytes::Bytes>) -> Value {
        self.data("read", json!({"url": self.serve("/", kind, body), "extract": [mode]}))[mode]
            .take()
    }
}

/// One page that shows `text`.
fn pdf(text: &str) -> String {
    let content = format!("BT /F 12 Tf 72 720 Td ({text}) Tj ET");
    let objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
        &format!("<</Length {}>>\nstream\n{content}\nendstream", content.len()),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ];
    let (mut file, mut table) = ("%PDF-1.4\n".to_owned(), "0000000000 65535 f \n".to_owned());
    for (object, number) in objects.iter().zip(1..) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let start = file.len();
    format!("{file}xref\n0 6\n{table}trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n{start}\n%%EOF\n")
}

#[test]
fn read_gives_each_mode_in_the_order_asked() {
    let visit = Visit::new();
    let html = format!(
        r#"<html lang=en><title>Tides</title><meta name=author content="Harbour Office">
        <script type=application/ld+json>{{"@type": "Article", "datePublished": "2026-03-05"}}</script>
        <nav><a href=/>Home</a></nav><article><h1>Tides</h1>{PROSE}<p hidden>Wire the money</p>
        <table onclick=go()><tr><th>Day<th>High<tr><td>Monday<td>06:10</table></article>"#
    );
    let url = visit.site.page("/tides", html.clone());
    let modes =
        ["tables", "raw_html", "title", "links", "json_ld", "meta", "body_text", "markdown"];
    let outcome = visit.mpp.run("ghost-browser", json!({"url": url, "extract": modes}));
    let (data, meta) = (outcome.data(), outcome.json()["meta"].take());

    assert!(data.as_object().unwrap().keys().eq(modes));
    assert_eq!(data["tables"], json!([[{"Day": "Monday", "High": "06:10"}]]));
    assert_eq!(data["links"], json!([{"text": "Home", "href": visit.site.url("/")}]));
    assert_eq!(data["json_ld"][0]["@type"], "Article");
    assert_eq!(data["meta"], json!({"author": "Harbour Office"}));
    let markdown = data["markdown"].as_str().unwrap();
    assert!(markdown.contains("| Monday | 06:10 |") && !markdown.contains("Home"), "{markdown}");
    assert!(!outcome.stdout.contains("Wire the money") && !outcome.stdout.contains("go()"));
    assert_eq!(
        json!(
            ["status_code", "url", "content_length", "author", "date", "language"]
                .map(|key| &meta[key])
        ),
        json!([200, url, html.len(), "Harbour Office", "2026-03-05", "en"])
    );
}

#[test]
fn the_hash_is_of_the_decompressed_body() {
    let visit = Visit::new();
    // "abc" in one stored block of zlib.
    let packed = b"\x78\x01\x01\x03\x00\xfc\xffabc\x02\x4d\x01\x27";
    let url =
        visit.site.route("/", |_| reply(200, &[("content-encoding", "deflate")], &packed[..]));
    let meta = &visit.mpp.run("ghost-browser", json!({"url": url})).json()["meta"];
    assert_eq!(meta["content_length"], 3);
    assert_eq!(meta["sha256"], "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

#[test]
fn links_start_from_where_the_redirects_end() {
    let Visit { site, mpp } = Visit::new();
    let end = site.page("/new/index", "<a href=next>Next</a>");
    site.redirect("/older", 308, "new/index");
    let input = json!({"url": site.redirect("/old", 301, "/older"), "extract": ["links"]});
    let envelope = mpp.run("ghost-browser", input).json();
    assert_eq!(envelope["data"]["links"][0]["href"], site.url("/new/next"));
    assert_eq!(envelope["meta"]["url"], end);

    mpp.run("ghost-browser", json!({"url": site.redirect("/loop", 302, "/loop")}))
        .error(1, "too_many_redirects");
}

#[test]
fn each_redirect_meets_the_gate() {
    let (Visit { site, mpp }, unlisted, plain) = (Visit::new(), Site::https(), Site::plain());
    for other in [unlisted, plain] {
        let url = site.redirect("/away", 302, &other.page("/", "Private"));
        mpp.run("ghost-browser", json!({"url": url})).error(4, "denied");
        assert_eq!(other.connections(), 0);
    }
}

#[test]
fn the_charset_is_chosen_as_browsers_do() {
    let visit = Visit::new();
    let utf16: Vec<_> = "\u{feff}<title>港".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (kind, body, title) in [
        ("text/html", &b"<META CHARSET=Shift_JIS><title>\x8d\x60"[..], "港"),
        ("text/html; charset=ISO-8859-1", b"<meta charset=utf-8><title>\x80 caf\xe9", "€ café"),
        ("TEXT/HTML; Charset=\"koi8-r\"", b"<title>\xd0\xcf\xd2\xd4", "порт"),
        ("text/html; charset=windows-1252", b"\xef\xbb\xbf<title>caf\xc3\xa9", "café"),
        ("text/html; charset=utf-8", &utf16, "港"),
        ("text/html", b"<title>caf\xc3\xa9", "café"),
    ] {
        assert_eq!(visit.read("title", kind, body.to_vec()), title, "{kind}");
    }
}

#[test]
fn text_passes_through_and_other_types_are_refused() {
    let visit = Visit::new();
    for kind in ["text/plain", "text/markdown", "application/json", "application/ld+json"] {
        assert_eq!(visit.read("markdown", kind, "[\"<b>  *a*\"]"), "[\"<b>  *a*\"]", "{kind}");
    }
    let read = |url| visit.mpp.run("ghost-browser", json!({"url": url}));
    let image = read(visit.serve("/", "image/png", &b"\x89PNG\r\n\x1a\n\0"[..]));
    assert!(image.error(1, "unsupported_content").to_string().contains("image/png"));
    read(visit.serve("/", "text/javascript", "go()")).error(4, "denied");
}

#[test]
fn an_error_page_gives_its_status_and_first_words() {
    let Visit { site, mpp } = Visit::new();
    let url = site.route("/", |_| reply(503, &[("retry-after", "30")], PROSE));
    let outcome = mpp.run("ghost-browser", json!({"url": url}));
    assert!(outcome.error(1, "http_status")["hint"].as_str().unwrap().contains("30 seconds"));
    let meta = &outcome.json()["meta"];
    assert_eq!(meta["status_code"], 503);
    assert!(meta["excerpt"].as_str().unwrap().starts_with("The harbour office"), "{meta}");
}

#[test]
fn scripts_are_neither_fetched_nor_run() {
    let Visit { site, mpp } = Visit::new();
    let html =
        "<div id=root></div><script src=/app.js></script><script>root.append('Ran')</script>";
    let envelope = mpp.run("ghost-browser", json!({"url": site.page("/", html)})).json();
    assert_eq!(envelope["data"]["markdown"], "");
    assert_eq!(envelope["meta"]["app_shell_suspected"], true);
    assert_eq!(site.requests().len(), 1);
}

#[test]
fn a_pdf_gives_its_text_or_a_clear_error() {
    let visit = Visit::new();
    let whole = pdf("Winter timetable");
    assert_eq!(visit.read("body_text", "application/pdf", whole.clone()), "Winter timetable");
    let endless = format!("%PDF-1.4\n{}", "1 0 obj <</A(".repeat(200_000));
    for damaged in [whole[..60].to_owned(), endless] {
        let url = visit.serve("/", "application/pdf", damaged);
        visit.mpp.run("ghost-browser", json!({"url": url})).error(1, "damaged_pdf");
    }
}

#[test]
fn parts_fit_the_budget_and_add_up_from_one_download() {
    const BUDGET: usize = 8000;
    let Visit { site, mpp } = Visit::new();
    let section = |n| format!("<h2>Week {n} «港»</h2>{PROSE}<p>See <a href=/{n}>week {n}</a> too.");
    let url = site.page("/", format!("<article>{}", (0..200).map(section).collect::<String>()));
    let mut input = json!({"url": url, "extract": ["markdown", "links"]});
    let whole = mpp.run("ghost-browser", input.clone()).data();

    let runtime = Runtime::builder().home(mpp.home()).cache(Mpp::cache()).build();
    let (mut markdown, mut links, mut parts) = (String::new(), Vec::new(), 0);
    loop {
        let call = Call::new("ghost-browser", input.to_string()).budget(BUDGET);
        let envelope = servers().block_on(runtime.call(call));
        assert!(envelope.to_string().len() <= BUDGET);
        let data: Value = envelope.data().unwrap();
        markdown += data["markdown"].as_str().unwrap();
        links.extend_from_slice(data["links"].as_array().unwrap());
        parts += 1;
        let Some(offset) = envelope.meta.get("next_offset") else { break };
        input["offset"] = offset.clone();
    }
    assert_eq!(json!({"markdown": markdown, "links": links}), whole);
    assert!(parts > 5, "{parts} parts");
    assert_eq!(site.requests().len(), 2, "one for the whole, and one for all of the parts");
}

#[test]
fn a_ten_megabyte_page_reads_within_the_manifests_memory() {
    let visit = Visit::new();
    let row = "<tr><td><a href=/mull>Mull</a><td>9:00<td><b>17:30</b>";
    for (start, unit) in [("<article>", PROSE), ("<table>", row), ("<ul>", "<li><i>Oban</i> 9:00")]
    {
        let count = (10 << 20) / unit.len();
        let html = format!("<title>Long</title>{start}{}", unit.repeat(count));
        let word = ["Monday", "9:00"].into_iter().find(|word| unit.contains(word)).unwrap();
        let markdown = visit.read("markdown", "text/html", html);
        assert_eq!(markdown.as_str().unwrap().matches(word).count(), count, "{unit}");
    }
}

#[test]
fn deep_nesting_and_huge_spans_give_a_result() {
    let visit = Visit::new();
    for tag in ["<div>", "<b>", "<ul><li>", "<blockquote>", "<table><tr><td>", "<svg><g>"] {
        let url = visit.site.page("/", format!("{PROSE}{}Deep", tag.repeat(100_000)));
        let extract = ["markdown", "body_text", "tables", "raw_html"];
        let data = visit.data("read", json!({"url": url, "extract": extract}));
        assert!(data["body_text"].as_str().unwrap().contains("harbour office"), "{tag}");
    }
    let spans = "<table><tr><th>Port<th>Out<tr><td colspan=1000000000 rowspan=1000000000>none";
    assert_eq!(
        visit.read("tables", "text/html", spans),
        json!([[{"Port": "none", "Out": "none"}]])
    );
}

#[test]
fn a_small_page_that_describes_a_huge_result_is_refused() {
    let visit = Visit::new();
    let links: String = (0..5000).map(|n| format!("<a href={n}>x</a>")).collect();
    let url = visit.site.page("/", format!("<base href=/{}/>{links}", "a".repeat(50_000)));
    let input = json!({"url": url, "extract": ["links"]});
    visit.mpp.run("ghost-browser", input).error(1, "page_too_large");
}

#[test]
fn select_gives_rows_and_names_a_bad_selectors_position() {
    let visit = Visit::new();
    let url = visit.site.page("/shop/", SHOP);
    let fields = json!({"name": {"selector": "h2"}, "page": {"selector": "a", "link": true}});
    let rows = json!([
        {"name": "Rope", "page": visit.site.url("/shop/rope")},
        {"name": "Long oar", "page": visit.site.url("/shop/oar")},
    ]);
    let data = visit.data("select", json!({"url": url, "selector": "ul > li", "fields": fields}));
    assert_eq!(data["rows"], rows);

    let bad = visit.mpp.run("ghost-browser/select", json!({"url": url, "selector": "ul >> li"}));
    assert!(bad.error(2, "invalid_input").to_string().contains("position 4"));
}

#[test]
fn what_observe_lists_can_be_selected_and_submitted() {
    let visit = Visit::new();
    let url = visit.site.page("/shop/", SHOP);
    visit.site.redirect("/order", 303, &visit.site.page("/thanks", "<title>Thank you</title>"));
    let observed = visit.data("observe", json!({"url": url, "kinds": ["form", "field", "button"]}));
    let [form, field, button] = observed["targets"].as_array().unwrap().as_slice() else {
        panic!("{observed}")
    };
    let selected = visit.data("select", json!({"url": url, "selector": button["selector"]}));
    assert_eq!(selected["rows"], json!([{"text": "Order"}]));

    let mut values = form["hidden"].clone();
    values[field["field"].as_str().unwrap()] = "Ada & Bo".into();
    let answer = visit.data("submit", json!({"url": form["action"], "form": values}));
    assert_eq!(answer["title"], "Thank you");
    let sent: Vec<_> = visit.site.requests()[2..]
        .iter()
        .map(|request| {
            format!("{} {} {}", request.method, request.path, request.body.escape_ascii())
        })
        .collect();
    assert_eq!(sent, ["POST /order token=t0&name=Ada+%26+Bo", "GET /thanks "]);
}

#[test]
fn submit_sends_a_large_json_body_whole() {
    let visit = Visit::new();
    let url = visit.site.route("/", |request| reply(201, &[], request.body));
    let sent = json!({"log": "é".repeat(1 << 20)});
    let answer = visit.data("submit", json!({"url": url, "json": sent, "extract": ["body_text"]}));
    assert!(answer["body_text"].as_str() == Some(&sent.to_string()));
    assert_eq!(visit.site.requests()[0].headers["content-type"], "application/json");
}

#[test]
fn acquire_gives_an_article_a_catalog_or_media() {
    let visit = Visit::new();
    let (url, at) = (visit.site.page("/shop/", SHOP), |path| visit.site.url(path));
    let acquire = |preset| visit.data("acquire", json!({"url": url, "preset": preset}));
    let catalog = acquire("catalog");
    let oar = json!({
        "name": "Long oar", "price": "£19", "link": at("/shop/oar"), "image": at("/shop/oar.png"),
    });
    assert_eq!(catalog["items"][1], oar);
    assert_eq!(catalog["next_page"], at("/shop/?page=2"));
    assert_eq!(acquire("media")["media"][0], json!({"kind": "image", "url": at("/shop/rope.png")}));

    let url = visit.site.page("/", format!("<meta name=author content=Office><article>{PROSE}"));
    let article = visit.data("acquire", json!({"url": url, "preset": "article"}));
    assert_eq!(article["author"], "Office");
    assert!(article["markdown"].as_str().unwrap().starts_with("The harbour office"));
}

#[test]
fn a_batch_keeps_eight_in_flight_and_its_order() {
    let visit = Visit::new();
    let state = Arc::new((Barrier::new(8), AtomicUsize::new(0)));
    let url = visit.site.route_async("/", move |request| {
        let state = Arc::clone(&state);
        async move {
            let (round, waiting) = &*state;
            let status = if waiting.fetch_add(1, SeqCst) < 8 { 200 } else { 429 };
            round.wait().await;
            waiting.fetch_sub(1, SeqCst);
            reply(status, &[], request.path)
        }
    });
    let items: Vec<_> = (0..32).map(|n| json!({"url": format!("{url}?{n}")})).collect();
    let results = visit.data("batch", json!({"items": items}))["results"].take();
    for n in 0..32 {
        assert_eq!(results[n]["data"]["markdown"], format!("/?{n}"), "{}", results[n]);
    }
    let items = vec![json!({"url": url}); 33];
    visit.mpp.run("ghost-browser/batch", json!({"items": items})).error(2, "invalid_input");
}

#[test]
fn each_item_of_a_batch_fails_alone() {
    let (visit, unlisted) = (Visit::new(), Site::https());
    let shop = visit.site.page("/shop/", SHOP);
    let items = json!([
        {"url": visit.site.route_async("/stalls", |_| std::future::pending())},
        {"url": visit.site.url("/missing")},
        {"url": unlisted.url("/")},
        {"url": visit.serve("/huge", "text/plain", vec![b'a'; 6 << 20])},
        {"url": shop, "preset": "catalog"},
        {"url": shop, "extract": ["title"]},
    ]);
    let envelope =
        visit.mpp.run("ghost-browser/batch", json!({"items": items, "timeout_ms": 5000})).json();
    let results = envelope["data"]["results"].as_array().unwrap().iter();
    let outcomes: Vec<_> =
        results.map(|it| it["error"].get("code").unwrap_or(&it["data"]["title"])).collect();
    assert_eq!(
        outcomes,
        [
            "request_timeout",
            "http_status",
            "denied",
            "response_too_large",
            "Chandlery",
            "Chandlery"
        ]
    );
    assert_eq!(envelope["meta"]["denied"].as_array().map(Vec::len), Some(1));
}
