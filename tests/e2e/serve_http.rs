//! `mpp serve --http`: the transport and its guards.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;

use mpp_test_support::mcp::{Client, HttpServer, Protocol, ToolResult};
use mpp_test_support::{Mpp, PATIENCE, Site, eventually, manifest};
use serde_json::json;

use crate::serve::{HeldPage, with_rogue};
use crate::serve_approval::{answer, asking, question};

fn client(server: &HttpServer, protocol: Protocol) -> Client {
    Client::speaking(protocol).http(&server.url, &server.token)
}

pub(crate) fn bearer(token: &str) -> String {
    format!("Bearer {token}")
}

/// Sends bytes as they are, and gives the status of the answer.
fn status_of(server: &HttpServer, head: &str, body: &[u8]) -> String {
    let mut stream = TcpStream::connect(server.address()).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    let credential = format!("Host: localhost\r\nAuthorization: {}", bearer(&server.token));
    let head = format!("POST /mcp HTTP/1.1\r\n{credential}\r\n{head}\r\n\r\n");
    // The server may answer and hang up before it has read it all.
    let _ = stream.write_all(&[head.as_bytes(), body].concat());
    let mut line = [0; 12];
    stream.read_exact(&mut line).unwrap();
    String::from_utf8_lossy(&line[9..]).into()
}

#[test]
fn both_versions_read_a_page_and_the_site_learns_nothing_of_the_caller() {
    let site = Site::https();
    let (url, mpp) = (site.page("/", "<title>Tides</title>"), Mpp::reaching(&[&site]));
    let server = HttpServer::start(&mpp, &[]);
    assert!(server.url.starts_with("http://127.0.0.1:"));
    for protocol in Protocol::ALL {
        let result = client(&server, protocol).call("ghost-browser_read", json!({ "url": url }));
        assert_eq!(result.data()["title"], "Tides");
    }
    for request in site.requests() {
        let seen = format!("{request:?}").to_lowercase();
        assert!(!seen.contains(&server.token) && !seen.contains("authorization"), "{seen}");
    }
}

#[test]
fn the_token_is_made_once_for_its_owner_alone_and_is_always_needed() {
    let mpp = Mpp::default();
    let token = HttpServer::start(&mpp, &[]).token;
    let mode = fs::metadata(mpp.home().join("serve/token")).unwrap().permissions().mode();
    assert_eq!(mode & 0o077, 0);

    let server = HttpServer::start(&mpp, &[]);
    let right = bearer(&token);
    assert_eq!(server.list(&[("authorization", &right)]).status, 200);
    assert_eq!(server.list(&[("authorization", &format!("bearer  {token}"))]).status, 200);
    let basic = format!("Basic {token}");
    for wrong in ["", "Bearer", "Bearer ", &token, &right[..right.len() - 1], &basic] {
        let refused = server.list(&[("authorization", wrong)]);
        assert_eq!(refused.status, 401, "{wrong}");
        assert!(refused.header("www-authenticate").starts_with("Bearer "));
    }
    assert_eq!(
        server.list(&[("authorization", &right), ("authorization", "Bearer x")]).status,
        401
    );
    for method in ["POST", "GET", "DELETE", "OPTIONS"] {
        let path = format!("/mcp?access_token={token}");
        assert_eq!(server.request(method, &path, &[], "").status, 401);
    }
}

#[test]
fn a_token_comes_from_a_file_as_people_save_it_or_a_variable_and_is_never_weak() {
    let (mut mpp, token) = (Mpp::default(), "0123456789abcdef".repeat(2));
    let opens = |server: HttpServer| server.list(&[("authorization", &bearer(&token))]).status;
    mpp.write("token.txt", format!("\u{feff}{token}\r\n"));
    assert_eq!(opens(HttpServer::start(&mpp, &["--token-file", "token.txt"])), 200);
    assert_eq!(opens(HttpServer::start(mpp.set_env("MPP_TOKEN", &token), &[])), 200);
    for weak in ["", "secret"] {
        mpp.set_env("MPP_TOKEN", weak).exec(&["serve", "--http", "0"]).fails(2, "at least 32");
    }
}

#[test]
fn host_and_origin_are_checked_whatever_the_credential() {
    let mpp = Mpp::default();
    let names = ["--public-url", "https://tools.example/mcp", "--allow-host", "Inner.example"];
    let server = HttpServer::start(&mpp, &names);
    let (credential, own) = (bearer(&server.token), format!("http://{}", server.address()));
    for (name, value, status) in [
        ("host", "localhost:1", 200),
        ("host", "[::1]:80", 200),
        ("host", "TOOLS.example", 200),
        ("host", "inner.example:8443", 200),
        ("host", "rebound.example", 403),
        ("host", "localhost.rebound.example", 403),
        ("host", "rebound.example@localhost", 403),
        ("host", "", 403),
        ("origin", &own, 200),
        ("origin", "https://page.example", 403),
        ("origin", "http://127.0.0.1:1", 403),
        ("origin", "null", 403),
    ] {
        let answer = server.list(&[("authorization", &credential), (name, value)]);
        assert_eq!(answer.status, status, "{name}: {value}");
        let without = if status == 200 { 401 } else { 403 };
        assert_eq!(server.list(&[(name, value)]).status, without, "{name}: {value}");
    }
}

#[test]
fn a_page_that_the_owner_allows_can_call_from_a_browser() {
    let mpp = Mpp::default();
    let server = HttpServer::start(&mpp, &["--allow-origin", "https://page.example:443/"]);
    let page = ("origin", "https://page.example");
    let asks = ("access-control-request-headers", "authorization,content-type");
    let preflight = server.request("OPTIONS", "/mcp", &[page, asks], "");
    assert_eq!((preflight.status, preflight.header("access-control-allow-headers")), (204, asks.1));
    let answer = server.list(&[page, ("authorization", &bearer(&server.token))]);
    assert_eq!((answer.status, answer.header("access-control-allow-origin")), (200, page.1));
    assert_eq!(server.list(&[page]).status, 401);
    assert_eq!(server.list(&[("origin", "https://page.example:8443")]).status, 403);
}

#[test]
fn a_request_past_a_cap_is_refused_and_one_within_it_is_not() {
    let mpp = Mpp::default();
    let server = HttpServer::start(&mpp, &[]);
    assert_eq!(status_of(&server, "Content-Length: 100000000", b""), "413");
    let chunk = [&b"100000\r\n"[..], &[b' '; 1 << 20], b"\r\n"].concat();
    assert_eq!(status_of(&server, "Transfer-Encoding: chunked", &chunk.repeat(65)), "413");
    assert_eq!(status_of(&server, &format!("Padding: {}", "x".repeat(70_000)), b""), "431");

    let credential = bearer(&server.token);
    assert_eq!(server.request("POST", "/mcp", &[("authorization", &credential)], "{").status, 400);
    let html = format!("<title>Tides</title><!--{}-->", "x".repeat(6 << 20));
    let result =
        client(&server, Protocol::Stateless).call("ghost-browser_read", json!({ "html": html }));
    assert_eq!(result.data()["title"], "Tides");
}

#[test]
fn hanging_up_stops_the_guest_and_its_request() {
    let site = Site::https();
    let (page, mpp) = (HeldPage::on(&site), with_rogue(&[&site]));
    let server = HttpServer::start(&mpp, &[]);
    for protocol in Protocol::ALL {
        let mut client = client(&server, protocol);
        let id = client.start("rogue_act", page.request());
        page.holds(1);
        client.cancel(id);
        page.holds(0);

        // Progress turns the answer into a stream, which is hung up on in another way.
        let meta = json!({ "progressToken": 1 });
        let params = json!({ "name": "rogue_act", "arguments": page.request(), "_meta": meta });
        let id = client.send("tools/call", params);
        client.hear("notifications/progress");
        page.holds(1);
        client.cancel(id);
        page.holds(0);
    }
}

#[test]
fn a_listener_hears_of_an_install_and_does_not_hold_up_a_stop() {
    let mpp = Mpp::default();
    let mut server = HttpServer::start(&mpp, &[]);
    let mut client = client(&server, Protocol::Stateless);
    let filter = json!({ "notifications": { "toolsListChanged": true } });
    let id = client.send("subscriptions/listen", filter);
    client.hear("notifications/subscriptions/acknowledged");
    mpp.install("echo", &manifest("echo", ""));
    client.hear("notifications/tools/list_changed");

    server.process.terminate();
    client.result(id);
    assert_eq!(server.process.exit_status(), Some(0));
}

#[test]
fn the_older_version_has_no_session_and_so_cannot_ask() {
    let mpp = with_rogue(&[]);
    let server = HttpServer::start(&mpp, &[]);
    let mut client = asking(Protocol::Handshake).http(&server.url, &server.token);
    client
        .call("rogue_wreck", json!({ "do": "count" }))
        .fails("denied", "\"rogue/wreck\" = \"allow\"");

    let who = json!({ "name": "test", "version": "1" });
    let params = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": who });
    let hello = json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params });
    let credential = bearer(&server.token);
    let answer =
        server.request("POST", "/mcp", &[("authorization", &credential)], &hello.to_string());
    assert_eq!(answer.header("mcp-session-id"), "");
    assert!(answer.body.contains(r#""listChanged":false"#), "{answer:?}");
}

#[test]
fn a_replica_with_the_same_key_takes_the_answer_to_anothers_question_once() {
    let (mpp, input) = (with_rogue(&[]), json!({ "do": "count" }));
    let servers = [&[][..], &[], &["--approval-key-file", "other-key"]]
        .map(|arguments| HttpServer::start(&mpp, arguments));
    let [first, second, stranger] = &mut servers
        .each_ref()
        .map(|server| asking(Protocol::Stateless).http(&server.url, &server.token));
    let state = question(first, "rogue_wreck", &input);
    answer(stranger, "rogue_wreck", &input, &state, "accept").fails("denied", "another key");
    assert_eq!(answer(second, "rogue_wreck", &input, &state, "accept").data(), 1);
    answer(first, "rogue_wreck", &input, &state, "accept").fails("denied", "already answered");
}

#[test]
fn a_stop_closes_the_port_and_finishes_the_calls_under_way() {
    let site = Site::https();
    let (page, mpp) = (HeldPage::on(&site), with_rogue(&[&site]));
    let mut server = HttpServer::start(&mpp, &[]);
    let _idle = TcpStream::connect(server.address()).unwrap();
    let mut client = client(&server, Protocol::Stateless);
    let id = client.start("rogue_act", page.request());
    page.holds(1);

    server.process.terminate();
    eventually(|| TcpStream::connect(server.address()).err());
    page.release();
    assert_eq!(ToolResult(client.result(id)).data()["status"], 200);
    assert_eq!(server.process.exit_status(), Some(0));
}

#[test]
fn during_the_stop_delay_health_fails_and_calls_work_until_a_second_signal() {
    let mpp = Mpp::default();
    let mut server = HttpServer::start(&mpp, &["--stop-delay", "1h"]);
    let health = || server.request("GET", "/healthz", &[("host", "pod.example")], "").status;
    assert_eq!(health(), 200);
    server.process.terminate();
    eventually(|| (health() == 503).then_some(()));
    let answer = server.list(&[("authorization", &bearer(&server.token))]);
    assert_eq!((answer.status, answer.header("connection")), (200, "close"));
    server.process.terminate();
    assert_eq!(server.process.exit_status(), Some(1));
}

#[test]
fn metrics_need_the_token_and_take_no_label_from_a_caller_or_a_tool() {
    let mpp = with_rogue(&[]);
    let server = HttpServer::start(&mpp, &[]);
    let mut client = client(&server, Protocol::Stateless);
    for input in [json!({ "do": "count" }), json!({}), json!({ "do": "fail", "code": "made_up" })] {
        client.call("rogue_act", input);
    }
    client.call("rogue_wreck", json!({ "do": "count" }));
    let id = client.start("made_up", json!({}));
    client.response(id);

    assert_eq!(server.request("GET", "/metrics", &[], "").status, 401);
    let text =
        server.request("GET", "/metrics", &[("authorization", &bearer(&server.token))], "").body;
    for line in [
        r#"mpp_calls_total{tool="rogue_act",outcome="ok"} 1"#,
        r#"mpp_calls_total{tool="rogue_act",outcome="invalid_input"} 1"#,
        r#"mpp_calls_total{tool="rogue_act",outcome="tool_error"} 1"#,
        r#"mpp_calls_total{tool="rogue_wreck",outcome="denied"} 1"#,
        r#"mpp_calls_total{tool="unknown",outcome="rejected"} 1"#,
        r#"mpp_call_duration_seconds_count{tool="rogue_act"} 3"#,
        r#"mpp_http_responses_total{status="401"} 1"#,
        "mpp_calls_in_flight 0",
    ] {
        assert!(text.lines().any(|found| found == line), "{line} is not in {text}");
    }
    assert!(!text.contains("made_up"));
}

#[test]
fn a_mistake_in_the_arguments_is_named() {
    let mpp = Mpp::default();
    let server = HttpServer::start(&mpp, &[]);
    mpp.exec(&["serve", "--http", server.address()]).fails(1, "cannot listen");
    for (arguments, words) in [
        ("--http 127.0.0.1", "HOST:PORT"),
        ("--allow-host a.example", "--http"),
        ("--http 0 --allow-host https://a.example", "no scheme"),
        ("--http 0 --allow-origin *", "https://"),
        ("--http 0 --public-url https://a.example/mcp#x", "fragment"),
        ("--http 0 --oauth-issuer https://localhost", "--oauth-owner"),
    ] {
        let arguments: Vec<_> = ["serve"].into_iter().chain(arguments.split(' ')).collect();
        mpp.exec(&arguments).fails(2, words);
    }
}
