//! Redirects and limits.

use mpp_sdk::Result;
use mpp_sdk::http::{Request, send_all};
use mpp_sdk::testing::{Answer, Host};

/// `/STATUS?LOCATION` redirects, `/loop` does so for ever, and any other path describes the request.
fn serve() {
    let server = |request: &Request| {
        let names: Vec<_> = request.headers.iter().map(|(name, _)| name.as_str()).collect();
        Ok(match (request.url.path()[1..].parse(), request.url.query()) {
            (Ok(status), Some(location)) => {
                Answer::new(status, "moved").header("Location", location)
            }
            _ if request.url.path() == "/loop" => Answer::new(302, "").header("Location", "/loop"),
            _ => Answer::new(
                200,
                format!("{} {} {}", request.method, request.body.len(), names.join(",")),
            ),
        })
    };
    Host::default().serve(server).install();
}

fn text(request: Request) -> Result<String> {
    Ok(String::from_utf8_lossy(&request.send()?.body).into_owned())
}

#[test]
fn redirects_change_the_method_as_fetch_does() -> Result<()> {
    serve();
    for (status, method, wanted) in [
        (301, "POST", "GET 0 "),
        (302, "post", "GET 0 "),
        (302, "PUT", "PUT 2 content-type"),
        (303, "PUT", "GET 0 "),
        (303, "HEAD", "HEAD 2 content-type"),
        (307, "POST", "POST 2 content-type"),
        (308, "DELETE", "DELETE 2 content-type"),
        (304, "GET", "moved"),
    ] {
        let request =
            Request::new(method, &format!("https://a.example/{status}?/end"))?.json(&42.into());
        assert_eq!(text(request)?, wanted, "{status} {method}");
    }
    Ok(())
}

#[test]
fn credentials_stay_with_their_origin() -> Result<()> {
    serve();
    for (location, wanted) in [
        ("/end", "authorization,x-api-key,if-secret,accept,if-none-match"),
        ("https://b.example/end", "accept,if-none-match"),
        ("https://a.example:8443/end", "accept,if-none-match"),
        ("http://a.example/end", "accept,if-none-match"),
        ("https://b.example/302?https://a.example/end", "accept,if-none-match"),
    ] {
        let request = Request::get(&format!("https://a.example/302?{location}"))?;
        let names = ["Authorization", "X-Api-Key", "If-Secret", "Accept", "If-None-Match"];
        let request = names.iter().fold(request, |request, name| request.header(name, "1"));
        assert_eq!(text(request)?, format!("GET 0 {wanted}"), "{location}");
    }
    Ok(())
}

#[test]
fn redirects_are_recorded_and_bounded() -> Result<()> {
    serve();
    let response = Request::get("https://a.example/301?/end#fares")?.send()?;
    assert_eq!(
        (response.url.as_str(), response.redirects.len()),
        ("https://a.example/end#fares", 1)
    );
    assert_eq!(Request::get("https://a.example/loop")?.max_redirects(0).send()?.status, 302);
    for (path, code) in [
        ("loop", "too_many_redirects"),
        ("302?https://[", "bad_redirect"),
        ("302?file:///x", "denied"),
    ] {
        assert_eq!(
            Request::get(&format!("https://a.example/{path}"))?.send().unwrap_err().code,
            code
        );
    }
    Ok(())
}

#[test]
fn a_long_body_is_refused_unless_truncation_was_asked_for() -> Result<()> {
    serve();
    let request = Request::get("https://a.example/")?;
    assert!(!request.clone().max_bytes(6).send()?.truncated);
    assert_eq!(request.clone().max_bytes(5).send().unwrap_err().code, "response_too_large");
    let cut = request.truncate_at(3).send()?;
    assert_eq!((cut.body.as_slice(), cut.truncated), (&b"GET"[..], true));
    Ok(())
}

#[test]
fn only_later_parts_accept_a_kept_copy() -> Result<()> {
    let request = Request::get("https://a.example/")?;
    assert_eq!(request.clone().for_offset(0).header_value("Cache-Control"), None);
    assert_eq!(request.for_offset(1).header_value("Cache-Control"), Some("max-stale"));
    Ok(())
}

#[test]
fn each_of_many_requests_fails_alone() {
    serve();
    let urls = ["https://a.example/", "a.example", "https://a.example/loop", "https://b.example/"];
    let outcomes: Vec<_> = send_all(urls.map(Request::get), 2)
        .map(|(index, outcome)| {
            (index, outcome.map_or_else(|error| error.code, |_| "ok".to_owned()))
        })
        .collect();
    let wanted = ["ok", "invalid_input", "too_many_redirects", "ok"];
    assert_eq!(outcomes, wanted.map(str::to_owned).into_iter().enumerate().collect::<Vec<_>>());
}
