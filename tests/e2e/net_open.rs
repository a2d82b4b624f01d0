//! The `net-open` package, and the host's `sockets` mode under it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use mpp_test_support::mcp::{Client, Protocol};
use mpp_test_support::{Authority, Listening, Mpp, Site, listen, reply};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use crate::net_guarded::with_builtin;

fn reaching(sites: &[&Site], servers: &[&Listening]) -> Mpp {
    let mpp = with_builtin("net-open", sites);
    let hosts: Vec<_> = servers.iter().map(|server| format!("localhost:{}", server.port)).collect();
    mpp.configure(&format!("[packages.net-open.network]\nallow_private = {hosts:?}"));
    mpp
}

fn to(server: &Listening, mut input: Value) -> Value {
    (input["host"], input["port"]) = ("localhost".into(), server.port.into());
    input
}

/// Answers one line in upper case, and closes.
async fn shout(stream: impl AsyncRead + AsyncWrite + Unpin) {
    let (mut stream, mut line) = (BufReader::new(stream), String::new());
    if stream.read_line(&mut line).await.is_ok() {
        let _ = stream.write_all(line.to_uppercase().as_bytes()).await;
        let _ = stream.shutdown().await;
    }
}

async fn shout_over_tls(stream: TcpStream) {
    if let Ok(stream) = Authority::shared().acceptor(&[]).accept(stream).await {
        shout(stream).await;
    }
}

/// An SMTP server that gives this answer to STARTTLS, and then starts TLS.
fn smtp(agreement: &'static str) -> Listening {
    listen(move |stream| async move {
        let mut stream = BufReader::new(stream);
        for words in ["220 here\r\n", "250-here\r\n250 STARTTLS\r\n"] {
            stream.write_all(words.as_bytes()).await.unwrap();
            stream.read_line(&mut String::new()).await.unwrap();
        }
        stream.write_all(agreement.as_bytes()).await.unwrap();
        shout_over_tls(stream.into_inner()).await;
    })
}

fn websocket_echo() -> Listening {
    listen(async |stream| {
        let stream = stream.into_std().unwrap();
        stream.set_nonblocking(false).unwrap();
        std::thread::spawn(move || {
            let mut socket = tungstenite::accept(stream).unwrap();
            while socket.read().and_then(|message| socket.send(message)).is_ok() {}
        });
    })
}

/// Answers any question with one address, after `spoil` has had the reply.
fn resolver(spoil: fn(&mut Vec<u8>)) -> Listening {
    listen(move |mut stream| async move {
        let mut message = vec![0; stream.read_u16().await.unwrap().into()];
        stream.read_exact(&mut message).await.unwrap();
        (message[2], message[7]) = (0x81, 1);
        message.extend([0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4, 192, 0, 2, 7]);
        spoil(&mut message);
        stream.write_u16(message.len() as u16).await.unwrap();
        stream.write_all(&message).await.unwrap();
    })
}

#[test]
fn fetch_sends_any_method_and_bytes_and_a_failing_status_is_a_result() {
    let site = Site::plain();
    let mpp = reaching(&[&site], &[]);
    let url = site.route("/", |request| reply(503, &[("set-cookie", "a=1")], request.body));
    let input = json!({ "url": url, "method": "PATCH", "headers": { "X-Api-Key": "k" }, "body_base64": "AP8=" });
    for _ in 0..2 {
        let data = mpp.run("net-open/fetch", input.clone()).data();
        assert_eq!(
            [&data["status"], &data["body"], &data["encoding"]],
            [&json!(503), &json!("AP8="), &json!("base64")]
        );
        assert_eq!(data["headers"]["set-cookie"], "a=1");
    }
    let sent = site.requests().pop().unwrap();
    assert!(
        sent.method == "PATCH"
            && sent.headers["x-api-key"] == "k"
            && !sent.headers.contains_key("cookie")
    );
}

#[test]
fn the_callers_credentials_do_not_follow_a_redirect_to_another_origin() {
    let (first, second) = (Site::https(), Site::https());
    let mpp = reaching(&[&first, &second], &[]);
    let url = first.redirect("/", 307, &second.page("/", "there"));
    let headers = json!({ "Authorization": "Bearer t", "Cookie": "a=1", "X-Api-Key": "k" });
    assert_eq!(
        mpp.run("net-open/fetch", json!({ "url": url, "headers": headers })).data()["url"],
        second.url("/")
    );
    let has = |site: &Site| {
        ["authorization", "cookie", "x-api-key"]
            .map(|name| site.requests()[0].headers.contains_key(name))
    };
    assert_eq!([has(&first), has(&second)], [[true; 3], [false; 3]]);
}

#[test]
fn tcp_speaks_plainly_over_tls_and_after_starttls() {
    let servers = [listen(shout), listen(shout_over_tls), smtp("220 go\r\n")];
    let mpp = reaching(&[], &servers.each_ref());
    let ways = [json!({}), json!({ "tls": true }), json!({ "starttls": "smtp" })];
    for (server, mut input) in servers.iter().zip(ways) {
        input["send"] = "tide\n".into();
        let data = mpp.run("net-open/tcp", to(server, input)).data();
        assert_eq!((&data["received"], &data["ended"]), (&json!("TIDE\n"), &json!("closed")));
    }
}

#[test]
fn starttls_never_falls_back_or_takes_plain_bytes_for_protected_ones() {
    let (refusing, injecting) = (smtp("454 no\r\n"), smtp("220 go\r\n250 planted\r\n"));
    let mpp = reaching(&[], &[&refusing, &injecting]);
    let call =
        |server| mpp.run("net-open/tcp", to(server, json!({ "starttls": "smtp", "send": "x\n" })));
    call(&refusing).error(1, "starttls_refused");
    call(&injecting).error(1, "network");
}

#[test]
fn a_peer_that_never_stops_is_read_only_up_to_the_bound() {
    let flood = listen(async |mut stream| while stream.write_all(&[b'x'; 4096]).await.is_ok() {});
    let data =
        reaching(&[], &[&flood]).run("net-open/tcp", to(&flood, json!({ "max_bytes": 5 }))).data();
    assert_eq!(
        [&data["received"], &data["ended"], &data["truncated"]],
        [&json!("xxxxx"), &json!("limit"), &json!(true)]
    );
}

#[test]
fn no_socket_reaches_a_private_address_without_an_exception() {
    let connections = Arc::new(AtomicUsize::new(0));
    let seen = Arc::clone(&connections);
    let server = listen(move |_| {
        seen.fetch_add(1, SeqCst);
        async {}
    });
    let (mpp, address) = (reaching(&[], &[]), format!("localhost:{}", server.port));
    for (tool, input) in [
        ("fetch", json!({ "url": format!("http://{address}/") })),
        ("tcp", to(&server, json!({}))),
        ("websocket", json!({ "url": format!("ws://{address}/") })),
        ("dns", json!({ "name": "tides.example", "server": address })),
    ] {
        mpp.run(&format!("net-open/{tool}"), input).error(4, "denied");
    }
    assert_eq!(connections.load(SeqCst), 0);
}

#[test]
fn a_dns_reply_must_answer_the_question_that_was_asked() {
    let servers =
        [resolver(|_| {}), resolver(|reply| reply[0] ^= 1), resolver(|reply| reply[13] = b'x')];
    let mpp = reaching(&[], &servers.each_ref());
    let [honest, other_id, other_name] = servers.each_ref().map(|server| {
        mpp.run(
            "net-open/dns",
            json!({ "name": "tides.example", "server": format!("localhost:{}", server.port) }),
        )
    });
    assert_eq!(
        honest.data()["answers"],
        json!([{ "name": "tides.example.", "type": "A", "ttl": 60, "data": "192.0.2.7" }])
    );
    other_id.error(1, "bad_reply");
    other_name.error(1, "bad_reply");
}

#[test]
fn each_tool_works_over_mcp() {
    let (site, tcp, socket, dns) =
        (Site::https(), listen(shout), websocket_echo(), resolver(|_| {}));
    let mpp = reaching(&[&site], &[&tcp, &socket, &dns]);
    let (url, socket, dns) = (
        site.page("/", "tide"),
        format!("ws://localhost:{}/", socket.port),
        format!("localhost:{}", dns.port),
    );
    let mut client = Client::speaking(Protocol::Stateless).stdio(&mpp, &[]);
    client.call("net-open_fetch", json!({ "url": url })).fails("denied", "approval");
    mpp.configure("[approval]\nnet-open = 'allow'");
    let mut call = |tool: &str, input| client.call(&format!("net-open_{tool}"), input).data();

    assert_eq!(call("fetch", json!({ "url": url }))["body"], "tide");
    assert_eq!(call("tcp", to(&tcp, json!({ "send": "a\n" })))["received"], "A\n");
    assert_eq!(call("dns", json!({ "name": "tides.example", "server": dns }))["status"], "NOERROR");
    let messages = json!(["high", { "base64": "AP8=" }]);
    let heard = call("websocket", json!({ "url": socket, "send": messages, "count": 2 }));
    assert_eq!((&heard["messages"], &heard["ended"]), (&messages, &json!("count")));
    assert_eq!(call("websocket", json!({ "url": socket, "timeout_ms": 1500 }))["ended"], "timeout");

    let probed =
        call("probe", json!({ "target": url, "websocket_url": socket, "dns_server": dns }));
    for check in ["fetch", "tcp", "tls", "websocket", "dns"] {
        assert_eq!(probed[check]["outcome"], "works", "{probed}");
    }
}
