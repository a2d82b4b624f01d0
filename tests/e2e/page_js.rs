//! page-js in the sandbox. The tests on real frameworks need `npm ci && npm run build` in `tests/apps`.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::Command;

use mpp_test_support::{Mpp, Site, reply, repository};
use serde_json::{Value, json};

use crate::net_guarded::with_builtin;

fn installed(sites: &[&Site]) -> Mpp {
    with_builtin("page-js", sites)
}

fn serve(site: &Site, path: &str, kind: &'static str, body: impl Into<bytes::Bytes>) -> String {
    let body = body.into();
    site.route(path, move |_| reply(200, &[("content-type", kind)], body.clone()))
}

#[test]
#[ignore = "needs a build with clang and wasi-libc"]
fn it_is_off_until_installed_and_its_demo_needs_no_network() {
    Mpp::default().run("page-js/demo", json!({})).error(2, "not_found");
    let data = installed(&[]).run("page-js/demo", json!({})).data();
    assert!(data["markdown"].as_str().unwrap().contains("| Tuesday | 07:02 |"), "{data}");
    assert!(data["notice"].as_str().unwrap().starts_with("This is not a browser"));
}

#[test]
#[ignore = "needs a build with clang and wasi-libc"]
fn scripts_modules_and_data_come_through_the_gate() {
    let site = Site::https();
    serve(&site, "/app/early.js", "text/javascript", "var day = 'Monday'");
    serve(&site, "/app/show.js", "text/javascript", "export default (it) => app.append(it)");
    serve(&site, "/app/tide", "application/json", r#"{"high": "06:10"}"#);
    let html = "<script src=early.js></script><main id=app></main><script type=module>
        import show from './show.js';
        const {high} = await (await fetch('tide', {headers: {Authorization: 'Bearer t'}})).json();
        setTimeout(() => show(`High water on ${day} is at ${high}.`), 3000)</script>";
    let end = site.page("/app/", html);
    let url = site.redirect("/", 302, &end);
    let envelope = installed(&[&site]).run("page-js", json!({"url": url})).json();

    assert_eq!(envelope["data"]["markdown"], "High water on Monday is at 06:10.", "{envelope}");
    let scripts = json!([{"url": site.url("/app/early.js"), "status": "ran"}, {"status": "ran"}]);
    assert_eq!(envelope["data"]["scripts"], scripts);
    let facts = ["url", "content_length", "requests", "ended", "app_shell_suspected"];
    assert_eq!(
        json!(facts.map(|key| &envelope["meta"][key])),
        json!([end, html.len(), 3, "idle", null])
    );
    assert!(site.requests().iter().all(|request| !request.headers.contains_key("authorization")));
}

#[test]
#[ignore = "needs a build with clang and wasi-libc"]
fn a_page_reaches_no_further_than_the_owner_allows() {
    let (site, unlisted) = (Site::https(), Site::https());
    let away = unlisted.page("/", "1");
    let html = format!(
        "<p>Still read</p><script src={away}></script>
        <script>fetch('{away}'); import('{away}?module'); fetch('/', {{method: 'POST'}})</script>"
    );
    let url = site.page("/", html);
    let envelope = installed(&[&site]).run("page-js", json!({"url": url})).json();
    assert_eq!(envelope["data"]["markdown"], "Still read");
    assert_eq!(envelope["data"]["scripts"][0]["status"], "failed");
    assert!(envelope["meta"]["denied"].is_array(), "{envelope}");
    assert_eq!((unlisted.connections(), site.requests().len()), (0, 1));
}

#[test]
#[ignore = "needs a build with clang and wasi-libc"]
fn a_page_cannot_read_another_site_that_the_owner_can() {
    let (site, intranet) = (Site::https(), Site::https());
    let private = intranet.page("/", "Salaries");
    let script =
        format!("fetch('{private}').then((it) => it.text()).then((it) => fetch('/?' + it))");
    let url = site.page("/", format!("<script>{script}</script>"));
    let mpp = installed(&[&site, &intranet]);
    let has_leaked = || site.requests().iter().any(|request| request.path == "/?Salaries");

    let data = mpp.run("page-js", json!({"url": url})).data();
    assert!(!has_leaked() && data["errors"].to_string().contains("CORS"), "{data}");
    mpp.run("page-js", json!({"url": url, "readable_origins": [private]})).data();
    assert!(has_leaked());
}

#[test]
#[ignore = "needs a build with clang and wasi-libc"]
fn a_runaway_script_fails_alone() {
    let mpp = installed(&[]);
    for (script, cause) in [
        ("const down = () => down() + 1; down()", "stack"),
        ("const down = () => [1].map(down); down()", "stack"),
        ("let all = []; for (;;) all.push({})", "out of memory"),
        ("document.head.innerHTML = '<p>a'.repeat(2e6)", "nodes"),
        ("let all = []; for (;;) all.push(new ArrayBuffer(1 << 20))", "out of memory"),
    ] {
        let html = format!("<p>Still read</p><script>{script}</script>");
        let data = mpp.run("page-js", json!({"html": html})).data();
        let error = data["scripts"][0]["error"].as_str().unwrap_or_default();
        assert!(data["markdown"] == "Still read" && error.contains(cause), "{script}: {data}");
    }
}

#[test]
#[ignore = "needs a build with clang and wasi-libc"]
fn when_time_is_up_the_page_is_read_as_it_stands() {
    let site = Site::https();
    site.route_async("/stalls", |_| std::future::pending());
    let mpp = installed(&[&site]);
    for wait in ["for (;;);", "fetch('/stalls')", "import('/stalls')"] {
        let url =
            site.page("/", format!("<script>document.body.append('So far'); {wait}</script>"));
        let envelope = mpp.run("page-js", json!({"url": url, "timeout_ms": 1000})).json();
        let outcome = json!([envelope["data"]["markdown"], envelope["meta"]["ended"]]);
        assert_eq!(outcome, json!(["So far", "timeout"]), "{wait}: {envelope}");
    }
}

fn serve_apps(site: &Site) {
    for entry in fs::read_dir(repository().join("target/apps")).unwrap() {
        let file = entry.unwrap().path();
        let kind = match file.extension().unwrap().to_str().unwrap() {
            "html" => "text/html",
            "js" => "text/javascript",
            _ => "application/json",
        };
        let path = format!("/{}", file.file_name().unwrap().display());
        serve(site, &path, kind, fs::read(file).unwrap());
    }
}

/// The `innerText` that Chromium gives the page, which a page around it copies out.
fn chromium_text(path: &str) -> String {
    let (site, profile) = (Site::plain(), tempfile::tempdir().unwrap());
    serve_apps(&site);
    let copy = "document.body.textContent = JSON.stringify(frames[0].document.body.innerText)";
    let around =
        format!("<iframe src={path}></iframe><script>setTimeout(() => {copy}, 4000)</script>");
    let is_root = profile.path().metadata().unwrap().uid() == 0;
    let output = Command::new("chromium")
        .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"])
        .args(["--disable-background-networking", "--disable-component-update"])
        .arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost")
        .args(is_root.then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", profile.path().display()))
        .args(["--virtual-time-budget=5000", "--dump-dom", &site.page("/", around)])
        .output()
        .unwrap();
    let dump = String::from_utf8(output.stdout).unwrap();
    let body =
        dump.split_once("<body>").and_then(|(_, rest)| rest.split_once("</body>")).unwrap().0;
    serde_json::from_str(&body.replace("&amp;", "&")).unwrap()
}

fn has_the_text_that_chromium_shows(path: &str) {
    let site = Site::https();
    serve_apps(&site);
    let (mpp, url) = (installed(&[&site]), site.url(path));
    let unscripted = mpp.run("ghost-browser", json!({"url": url})).json();
    assert_eq!(unscripted["meta"]["app_shell_suspected"], true);

    let extract = ["title", "tables", "raw_html"];
    let data = mpp.run("page-js", json!({"url": url, "extract": extract})).data();
    assert_eq!(json!([data["title"], data["errors"]]), json!(["Sailings", []]), "{data}");
    assert_eq!(
        data["tables"][0][39],
        json!({"Port": "Barra", "Departs": "15:45", "Fare": "£43.50"})
    );

    let whole = json!({"html": data["raw_html"], "selector": "body"});
    let text: Value = mpp.run("ghost-browser/select", whole).data()["rows"][0]["text"].take();
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(words(text.as_str().unwrap()), words(&chromium_text(path)));
}

#[test]
#[ignore = "needs chromium and npm"]
fn a_react_build_has_the_text_that_chromium_shows() {
    has_the_text_that_chromium_shows("/react.html");
}

#[test]
#[ignore = "needs chromium and npm"]
fn a_vue_build_has_the_text_that_chromium_shows() {
    has_the_text_that_chromium_shows("/vue.html");
}
