use mpp_sdk::testing::{Answer, Host};
use mpp_sdk::{Error, sha256};
use serde_json::{Value, json};

const URL: &str = "https://port.example/";

fn call(tool: &str, input: &Value) -> Value {
    mpp_sdk::testing::call(crate::TOOLS, tool, input)
}

fn serving(answer: Answer) -> Host {
    Host::default().serve(move |_| Ok(answer.clone()))
}

fn typed(content_type: &str, body: impl Into<Vec<u8>>) -> Answer {
    Answer::new(200, body).header("content-type", content_type)
}

#[test]
fn tools_json_is_current() {
    mpp_sdk::testing::assert_tools_json(crate::TOOLS);
}

#[test]
fn each_kind_of_body_gets_its_verdict() {
    let html = |html: &str| typed("text/html", html);
    let essay = "Sites that ask you to verify you are human annoy their readers. ".repeat(40);
    let cases = [
        (html("<p>High water is at noon."), "ok"),
        (html(&format!("<title>Just a moment</title><p>{essay}")), "ok"),
        (html("<h1>Contact</h1><form><div class=g-recaptcha></div></form>"), "ok"),
        (typed("application/json", "{}"), "ok"),
        (typed("text/plain", " \r\n"), "empty"),
        (html("<title>Tides</title><body></body>"), "empty"),
        (html("<title>Just a moment...</title><script src=/c.js></script>"), "challenge"),
        (html("<div id=px-captcha></div>"), "challenge"),
        (html("<p>Please verify you are\n <b>human</b>."), "challenge"),
        (html("<p>Wait").header("cf-mitigated", "challenge"), "challenge"),
        (html("<form><input name=user><input type=password></form>"), "login_wall"),
        (Answer::new(401, "who is it?"), "login_wall"),
        (html("<div id=root></div><script src=/app.js></script>"), "app_shell"),
        (typed("image/png", b"\x89PNG\r\n\x1a\n\0"), "binary"),
    ];
    for (answer, quality) in cases {
        serving(answer.clone()).install();
        assert_eq!(call("request", &json!({"url": URL}))["data"]["quality"], quality, "{answer:?}");
    }
    serving(html("")).install();
    let head = call("request", &json!({"url": URL, "method": "HEAD"}));
    assert_eq!(head["data"]["quality"], "unknown");
}

#[test]
fn text_is_decoded_and_hashed_as_it_came() {
    for answer in
        [typed("text/plain; charset=ISO-8859-1", b"caf\xe9"), typed("text/html", b"caf\xe9")]
    {
        serving(answer).install();
        let data = &call("request", &json!({"url": URL}))["data"];
        assert_eq!((&data["body"], &data["bytes"]), (&json!("café"), &json!(4)));
        assert_eq!(data["sha256"], sha256(b"caf\xe9"));
        let exact = call("request", &json!({"url": URL, "encoding": "base64"}));
        assert_eq!(exact["data"]["body"], "Y2Fm6Q==");
    }
}

#[test]
fn parts_fit_the_budget_and_add_up_to_the_body() {
    let body = "\"é\u{1}😀\n".repeat(3000);
    serving(typed("text/plain", body.clone()).header("x-long", &"x".repeat(9000)))
        .budget(8000)
        .install();
    let (mut joined, mut offset) = (String::new(), json!(0));
    while !offset.is_null() {
        let part = call("request", &json!({"url": URL, "offset": offset}));
        assert!(part.to_string().len() <= 8000);
        offset = part["meta"]["next_offset"].clone();
        assert_eq!(part["data"]["truncated"], !offset.is_null());
        assert_eq!(part["data"]["headers_truncated"], true);
        assert_eq!(part["data"]["sha256"], sha256(body.as_bytes()));
        joined += part["data"]["body"].as_str().unwrap();
    }
    assert_eq!(joined, body);
    assert_eq!(
        call("request", &json!({"url": URL, "offset": 2}))["error"]["code"],
        "invalid_input"
    );
}

#[test]
fn links_are_found_without_the_punctuation_around_them() {
    serving(Answer::new(200, "")).install();
    let text = "See [tides](https://a.example/t_(x)), <http://b.example/>, \
                https://c.example/?q=1. Again https://c.example/?q=1 or ftp://d.example/.";
    let reply = call("check-links", &json!({"text": text}));
    let urls: Vec<_> =
        reply["data"]["links"].as_array().unwrap().iter().map(|l| &l["url"]).collect();
    assert_eq!(urls, ["https://a.example/t_(x)", "http://b.example/", "https://c.example/?q=1"]);
}

#[test]
fn each_link_has_an_outcome_of_its_own() {
    let server = Host::default().serve(|request| match (request.url.path(), &*request.method) {
        ("/moved", _) => Ok(Answer::new(301, "").header("location", "/here")),
        ("/here", _) | ("/no-head", "GET") => Ok(Answer::new(200, "text")),
        ("/no-head", _) => Ok(Answer::new(405, "")),
        ("/down", _) => Err(Error::new("network", "no route")),
        ("/private", _) => Err(Error::new("denied", "private")),
        _ => Ok(Answer::new(404, "")),
    });
    server.install();
    let paths = ["moved", "no-head", "gone", "down", "private"];
    let urls: Vec<_> =
        paths.map(|path| format!("{URL}{path}")).into_iter().chain(["x".into()]).collect();
    let links = &call("check-links", &json!({"urls": urls}))["data"]["links"];
    let outcomes: Vec<_> = links.as_array().unwrap().iter().map(|link| &link["outcome"]).collect();
    assert_eq!(outcomes, ["ok", "ok", "http_error", "unreachable", "refused", "invalid"]);
    assert_eq!(links[0]["final_url"], "https://port.example/here");
    assert_eq!([&links[0]["method"], &links[1]["method"]], ["HEAD", "GET"]);
}

#[test]
fn a_long_list_of_links_comes_in_parts() {
    let urls: Vec<_> = (0..250).map(|number| format!("{URL}{number}")).collect();
    for budget in [4000, 1 << 20] {
        serving(Answer::new(200, "")).budget(budget).install();
        let (mut checked, mut offset) = (Vec::new(), json!(0));
        while !offset.is_null() {
            let part = call("check-links", &json!({"urls": urls, "offset": offset}));
            assert!(part.to_string().len() as u64 <= budget);
            let links = part["data"]["links"].as_array().unwrap();
            assert!(links.len() <= 100);
            checked.extend(links.iter().map(|link| link["url"].as_str().unwrap().to_owned()));
            offset = part["meta"]["next_offset"].clone();
        }
        assert_eq!(checked, urls);
    }
}
