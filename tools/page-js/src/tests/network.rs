use mpp_sdk::testing::{Answer, Host, call};
use serde_json::json;

use super::{execute, logged, serve};

#[test]
fn fetch_and_xhr_read_the_pages_own_origin() {
    serve(&[("/app/tides?day=a+b", "application/json", r#"{"high": "06:10 é"}"#)]);
    let html = "<script type=module>
        const url = new URL('tides', location); url.searchParams.set('day', 'a b');
        const response = await fetch(url, {headers: {Accept: 'application/json'}});
        log(response.ok, response.headers.get('Content-Type'), (await response.json()).high);
        const request = Object.assign(new XMLHttpRequest(), {responseType: 'json'});
        request.open('get', url); request.onload = () => log(request.status, request.response.high); request.send();
        for await (const chunk of (await fetch(url)).body) log(chunk.length);
        const stop = new AbortController(), stopped = fetch(url, stop); stop.abort();
        await stopped.catch((error) => log(error.name));
        </script>";
    assert_eq!(logged(html), "true application/json 06:10 é 200 06:10 é 20 AbortError");
}

#[test]
fn a_page_reads_another_origin_only_with_its_leave_or_the_callers() {
    let host = Host::default().serve(|request| {
        let answer = Answer::new(200, "log('secret')").header("content-type", "application/json");
        Ok(match request.url.path() {
            "/bounce" => Answer::new(302, "").header("location", "https://intranet.example/"),
            "/open" => answer.header("access-control-allow-origin", "*"),
            "/ours" => answer.header("access-control-allow-origin", "https://port.example"),
            "/theirs" => answer.header("access-control-allow-origin", "https://other.example"),
            _ => answer,
        })
    });
    host.install();
    for (url, origins, is_read) in [
        ("https://intranet.example/", json!([]), false),
        ("https://port.example:8443/", json!([]), false),
        ("/bounce", json!([]), false),
        ("https://intranet.example/theirs", json!([]), false),
        ("https://intranet.example/open", json!([]), true),
        ("https://intranet.example/ours", json!([]), true),
        ("https://intranet.example/", json!(["https://intranet.example"]), true),
    ] {
        for way in [
            format!("<script>fetch('{url}').then((it) => it.text()).then(log)</script>"),
            format!("<script src={url}></script>"),
            format!("<script>import('{url}')</script>"),
        ] {
            let envelope = execute(&way, json!({"readable_origins": origins})).to_string();
            let outcome = (envelope.contains("secret"), envelope.contains("CORS"));
            assert_eq!(outcome, (is_read, !is_read), "{way}: {envelope}");
        }
    }
}

#[test]
fn any_origins_javascript_may_run() {
    serve(&[("https://cdn.example/a.js", "Application/JavaScript; charset=utf-8", "log('ran')")]);
    assert_eq!(logged("<script src=//cdn.example/a.js></script>"), "ran");
}

#[test]
fn failed_requests_and_navigations_are_reported() {
    serve(&[]);
    let html = "<script>
        fetch('/order', {method: 'post'}).catch((error) => log(error.name)); fetch('/gone');
        location.hash = 'top'; log(location.href); location = '/login'; log(location.pathname);
        </script>";
    let envelope = execute(html, json!({}));
    let errors = json!([
        {"url": "https://port.example/order", "message": "page-js is read-only, and sends no POST"},
        {"url": "https://port.example/gone", "message": "the server answered with status 404"},
    ]);
    assert_eq!(envelope["data"]["errors"], errors);
    assert_eq!(envelope["data"]["title"], "https://port.example/app/#top /app/ TypeError");
    assert_eq!(envelope["meta"]["navigation"], "https://port.example/login");
}

#[test]
fn what_is_not_html_is_read_as_it_is() {
    serve(&[("/notes", "text/plain", "<script>1</script>")]);
    let data =
        &call(crate::TOOLS, "execute", &json!({"url": "https://port.example/notes"}))["data"];
    assert_eq!(json!([data["route"], data["markdown"]]), json!(["static", "<script>1</script>"]));
}
