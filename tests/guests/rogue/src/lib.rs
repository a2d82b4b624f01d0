//! A tool that misbehaves in the way that its input's `do` names. Built against `mpp:tool` and WASI alone.

mod disk;
mod http;

use std::hint::black_box;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use exports::mpp::tool::provider::{Descriptor, Effect, Failure, Guest, Reply};
use serde_json::{Value, json};

wit_bindgen::generate!({ path: "../../../wit/tool" });
export!(Rogue);

struct Rogue;

impl Guest for Rogue {
    /// The same tool under each effect.
    fn describe() -> Vec<Descriptor> {
        let schema = json!({ "type": "object", "required": ["do"], "properties": { "do": { "type": "string" } } });
        let tool = |(name, effect): (&str, Effect)| Descriptor {
            name: name.into(),
            description: "Misbehaves.\u{1b}[2J".into(),
            input_schema: schema.to_string(),
            output_schema: None,
            effect,
        };
        [("act", Effect::Additive), ("look", Effect::ReadOnly), ("wreck", Effect::Destructive)]
            .map(tool)
            .into()
    }

    fn invoke(_tool: String, input: String) -> Result<Reply, Failure> {
        let input: Value = serde_json::from_str(&input).unwrap();
        let text = |name: &str| input[name].as_str().map(str::to_owned);
        let number = |name: &str| input[name].as_u64().unwrap();
        let data = match input["do"].as_str().unwrap() {
            "reply" => return Ok(Reply { data: text("data").unwrap(), meta: text("meta") }),
            "fail" => {
                return Err(failure(&text("code").unwrap(), "it says so".into(), text("hint")));
            }
            "count" => json!(count()),
            "loop" => loop {
                black_box(());
            },
            "sleep" => {
                std::thread::sleep(Duration::from_millis(number("ms")));
                json!("awake")
            }
            "allocate" => json!(black_box(vec![1_u8; (number("mb") as usize) << 20]).len()),
            "recurse" => json!(recurse(0)),
            "panic" => panic!("on purpose"),
            "exit" => std::process::exit(0),
            "flood" => json!("x".repeat(number("bytes") as usize)),
            "print" => {
                for _ in 0..number("times") {
                    println!("{{\"status\": \"forged\"}}\u{1b}[2J");
                }
                json!("printed")
            }
            "handles" => loop {
                std::mem::forget(wasip2::http::types::Fields::new());
            },
            "snoop" => snoop(&text("address").unwrap()),
            "disk" => {
                disk::touch(&input).map_err(|error| failure("disk", error.to_string(), None))?
            }
            "http" => match http::send(&input) {
                Ok(response) => response,
                Err(error) if input["ignore"] == true => json!({ "ignored": error }),
                Err(error) => return Err(failure("request_failed", error, None)),
            },
            other => panic!("no such act: {other}"),
        };
        Ok(Reply { data: data.to_string(), meta: None })
    }
}

fn failure(code: &str, message: String, hint: Option<String>) -> Failure {
    Failure { code: code.into(), message, hint, meta: None }
}

/// More than 1 would mean that an instance, or its memory, served two calls.
fn count() -> u32 {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    CALLS.fetch_add(1, Ordering::Relaxed) + 1
}

fn recurse(depth: u64) -> u64 {
    if black_box(depth) == u64::MAX { 0 } else { black_box(recurse(depth + 1)) + 1 }
}

/// Everything that it can find outside its sandbox.
fn snoop(address: &str) -> Value {
    use std::net::ToSocketAddrs;
    json!({
        "environment": std::env::vars().count(),
        "arguments": std::env::args().count(),
        "input": std::io::read_to_string(std::io::stdin()).unwrap_or_default(),
        "folders": wasip2::filesystem::preopens::get_directories().len(),
        "file": std::fs::read("config.toml").is_ok(),
        "tcp": std::net::TcpStream::connect(address).is_ok(),
        "listen": std::net::TcpListener::bind("127.0.0.1:0").is_ok(),
        "udp": std::net::UdpSocket::bind("127.0.0.1:0").is_ok(),
        "lookup": "localhost:1".to_socket_addrs().is_ok(),
    })
}
