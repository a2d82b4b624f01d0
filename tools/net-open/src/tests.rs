//! What needs no socket. The rest is tested end to end.

use mpp_sdk::testing::{Answer, Host};
use serde_json::{Value, json};

use crate::socket::Peer;

const URL: &str = "https://port.example/";

fn call(tool: &str, input: &Value) -> Value {
    mpp_sdk::testing::call(crate::TOOLS, tool, input)
}

#[test]
fn tools_json_is_current() {
    mpp_sdk::testing::assert_tools_json(crate::TOOLS);
}

#[test]
fn bad_input_is_refused_before_anything_is_sent() {
    let socket = |fields: Value| {
        let mut input = json!({"url": "wss://port.example/"});
        input.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        ("websocket", input)
    };
    for (tool, input) in [
        ("fetch", json!({"url": URL, "body": "a", "body_base64": "YQ=="})),
        ("fetch", json!({"url": URL, "body_base64": "not base64!"})),
        ("fetch", json!({"url": URL, "method": "POST", "offset": 10})),
        ("tcp", json!({"host": "https://port.example", "port": 1})),
        socket(json!({"url": URL})),
        socket(json!({"url": "wss://me:word@port.example/"})),
        socket(json!({"headers": {"x-note": "a\r\nx-other: b"}})),
        socket(json!({"headers": {"Host": "other.example"}})),
        socket(json!({"send": [{"base64": "!"}]})),
        ("dns", json!({"name": "port.example"})),
        ("dns", json!({"name": "a b", "server": "ns.example"})),
        ("dns", json!({"name": "port.example", "type": "ZZ", "server": "ns.example"})),
        ("probe", json!({"target": "ftp://port.example"})),
    ] {
        assert_eq!(call(tool, &input)["error"]["code"], "invalid_input", "{tool} {input}");
    }
}

#[test]
fn a_servers_address_may_leave_out_its_port() {
    for (address, url) in [
        ("NS.example", "tcp://ns.example:53"),
        ("ns.example:5353", "tcp://ns.example:5353"),
        ("2001:db8::53", "tcp://[2001:db8::53]:53"),
        ("[2001:db8::1]", "tcp://[2001:db8::1]:53"),
        ("[2001:db8::1]:54", "tcp://[2001:db8::1]:54"),
    ] {
        assert_eq!(Peer::parse(address, 53, false).unwrap().to_string(), url);
    }
}

#[test]
fn names_are_asked_in_their_wire_form() {
    for (name, kind, asked) in [
        ("_dmarc.Port.example", Some("txt"), "_dmarc.port.example. TXT"),
        ("bücher.example.", None, "xn--bcher-kva.example. A"),
        ("192.0.2.7", None, "7.2.0.192.in-addr.arpa. PTR"),
        (".", Some("NS"), ". NS"),
    ] {
        let question = crate::dns::question(name, kind).unwrap();
        assert_eq!(format!("{} {}", question.name.to_ascii(), question.query_type), asked);
    }
}

#[test]
fn a_cut_answer_to_a_post_offers_no_second_request() {
    Host::default().serve(|_| Ok(Answer::new(200, vec![0xff; 9000]))).budget(4000).install();
    let reply = call("fetch", &json!({"url": URL, "body": "order"}));
    assert!(reply.to_string().len() <= 4000);
    assert_eq!(
        (&reply["data"]["truncated"], &reply["data"]["bytes"]),
        (&json!(true), &json!(9000))
    );
    assert_eq!(reply["meta"], json!({}));
}
