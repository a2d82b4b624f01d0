//! An MCP client that shows a test the messages as they are, over either transport.

mod http;
mod stdio;

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, Sender};

use serde_json::{Value, json};

use self::http::Endpoint;
pub use self::http::{Answer, HttpServer};
use self::stdio::Pipes;
use crate::{Mpp, PATIENCE};

/// A version of the protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    /// 2025-11-25, which starts with `initialize`.
    Handshake,
    /// 2026-07-28, where each request says all that the server needs.
    Stateless,
}

impl Protocol {
    /// Both versions.
    pub const ALL: [Self; 2] = [Self::Handshake, Self::Stateless];

    /// As the protocol spells it.
    pub fn date(self) -> &'static str {
        match self {
            Self::Handshake => "2025-11-25",
            Self::Stateless => "2026-07-28",
        }
    }
}

/// What a client says of itself, before it connects.
#[derive(Clone, Debug)]
pub struct Profile {
    protocol: Protocol,
    capabilities: Value,
}

impl Profile {
    /// Starts `mpp serve` with these further arguments, and connects to it.
    pub fn stdio(self, mpp: &Mpp, arguments: &[&str]) -> Client {
        self.connect(|inbox| Wire::Stdio(Pipes::start(mpp, arguments, inbox)))
    }

    /// Connects to a server, or a proxy before one, with a bearer token.
    pub fn http(self, url: &str, token: &str) -> Client {
        let protocol = self.protocol;
        self.connect(|inbox| Wire::Http(Endpoint::new(url, token, protocol, inbox).into()))
    }

    /// Declares these capabilities, such as `{"elicitation": {}}`.
    #[must_use]
    pub fn able(self, capabilities: Value) -> Self {
        Self { capabilities, ..self }
    }

    fn connect(self, wire: impl FnOnce(Sender<Value>) -> Wire) -> Client {
        let (sender, inbox) = mpsc::channel();
        let greeting = json!({
            "protocolVersion": self.protocol.date(),
            "capabilities": self.capabilities,
            "clientInfo": { "name": "test", "version": "1" },
        });
        let mut client =
            Client { wire: wire(sender), profile: self, inbox, unread: [].into(), last_id: 0 };
        if client.profile.protocol == Protocol::Handshake {
            client.ask("initialize", greeting);
            client.post(json!({ "method": "notifications/initialized" }));
        }
        client
    }
}

/// A connected client. A server that it started ends when it is dropped.
pub struct Client {
    wire: Wire,
    profile: Profile,
    inbox: Receiver<Value>,
    unread: VecDeque<Value>,
    last_id: u64,
}

enum Wire {
    Stdio(Pipes),
    Http(Box<Endpoint>),
}

impl Client {
    /// A client of this version with no capabilities, yet to connect.
    pub fn speaking(protocol: Protocol) -> Profile {
        Profile { protocol, capabilities: json!({}) }
    }

    /// Sends a request without waiting, and gives its id.
    pub fn send(&mut self, method: &str, mut params: Value) -> u64 {
        if self.profile.protocol == Protocol::Stateless {
            let meta = &mut params["_meta"];
            meta["io.modelcontextprotocol/protocolVersion"] = self.profile.protocol.date().into();
            meta["io.modelcontextprotocol/clientCapabilities"] = self.profile.capabilities.clone();
        }
        self.last_id += 1;
        self.post(json!({ "id": self.last_id, "method": method, "params": params }));
        self.last_id
    }

    /// Sends any message.
    pub fn post(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        match &mut self.wire {
            Wire::Stdio(pipes) => pipes.write(message.to_string().as_bytes()),
            Wire::Http(endpoint) => endpoint.post(&message),
        }
    }

    /// The first unread message that `wanted` accepts. Others stay unread.
    #[track_caller]
    pub fn receive(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        if let Some(index) = self.unread.iter().position(&wanted) {
            return self.unread.remove(index).unwrap();
        }
        loop {
            match self.inbox.recv_timeout(PATIENCE) {
                Ok(message) if wanted(&message) => return message,
                Ok(message) => self.unread.push_back(message),
                Err(error) => panic!("{error}; unread: {:?}", self.unread),
            }
        }
    }

    /// The server's next request or notification with this method.
    #[track_caller]
    pub fn hear(&mut self, method: &str) -> Value {
        self.receive(|message| message["method"] == method)
    }

    /// Takes the messages that came before the last one received, and that nothing has asked for.
    pub fn unread(&mut self) -> Vec<Value> {
        self.unread.drain(..).collect()
    }

    /// The whole response to a request, be it a result or an error.
    #[track_caller]
    pub fn response(&mut self, id: u64) -> Value {
        self.receive(|message| message["id"] == id && message["method"].is_null())
    }

    /// The result of a request that must have one.
    #[track_caller]
    pub fn result(&mut self, id: u64) -> Value {
        let mut response = self.response(id);
        assert!(response["result"].is_object(), "{response}");
        response["result"].take()
    }

    /// Sends a request, and waits for its result.
    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.result(id)
    }

    /// The names in `tools/list`.
    #[track_caller]
    pub fn tools(&mut self) -> Vec<String> {
        let listed = self.ask("tools/list", json!({}));
        let tools = listed["tools"].as_array().unwrap();
        tools.iter().map(|tool| tool["name"].as_str().unwrap().into()).collect()
    }

    /// Calls a tool without waiting, and gives the request's id.
    pub fn start(&mut self, tool: &str, arguments: Value) -> u64 {
        self.send("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    /// Calls a tool, and waits for its result.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> ToolResult {
        let id = self.start(tool, arguments);
        ToolResult(self.result(id))
    }

    /// Gives up on a request: by a notification on standard input, and by hanging up over HTTP.
    pub fn cancel(&mut self, id: u64) {
        match &mut self.wire {
            Wire::Http(endpoint) => endpoint.hang_up(id),
            Wire::Stdio(_) => self.post(
                json!({ "method": "notifications/cancelled", "params": { "requestId": id } }),
            ),
        }
    }

    /// Writes a line of any bytes to the server's standard input.
    pub fn write_line(&mut self, line: &[u8]) {
        self.pipes().write(line);
    }

    /// Closes the server's standard input, and gives its exit status.
    pub fn close(&mut self) -> Option<i32> {
        self.pipes().close()
    }

    fn pipes(&mut self) -> &mut Pipes {
        let Wire::Stdio(pipes) = &mut self.wire else { panic!("this client speaks HTTP") };
        pipes
    }
}

/// The result of `tools/call`.
#[derive(Debug)]
pub struct ToolResult(pub Value);

impl ToolResult {
    /// What a model reads.
    #[track_caller]
    pub fn text(&self) -> &str {
        self.0["content"][0]["text"].as_str().unwrap()
    }

    /// Its `structuredContent`.
    pub fn envelope(&self) -> &Value {
        &self.0["structuredContent"]
    }

    /// The `data` of a result that must be a success.
    #[track_caller]
    pub fn data(&self) -> Value {
        assert!(self.0["isError"] == false && self.envelope()["status"] == "ok", "{}", self.0);
        self.envelope()["data"].clone()
    }

    /// Asserts that this is a tool error with this code, and these words in its text.
    #[track_caller]
    pub fn fails(&self, code: &str, words: &str) {
        let failed = self.0["isError"] == true && self.envelope()["error"]["code"] == code;
        assert!(failed && self.text().contains(words), "wanted {code} and {words:?}: {}", self.0);
    }
}
