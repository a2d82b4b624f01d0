//! `mpp serve --http`, and requests to it.

use std::collections::HashMap;
use std::error::Error;
use std::io::{BufRead, BufReader};
use std::sync::mpsc::Sender;
use std::{fs, thread};

use bytes::Bytes;
use http::header::CONTENT_TYPE;
use http::{HeaderMap, HeaderName, Request};
use http_body_util::{BodyExt, Full};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::TokioExecutor;
use serde_json::{Value, json};
use tokio::task::JoinHandle;

use super::Protocol;
use crate::{Mpp, Running, servers};

type Pool = Client<HttpConnector, Full<Bytes>>;

const JSON_RPC: [(&str, &str); 2] =
    [("content-type", "application/json"), ("accept", "application/json, text/event-stream")];

/// A server on a free loopback port.
pub struct HttpServer {
    /// Its process.
    pub process: Running,
    /// Its MCP endpoint.
    pub url: String,
    /// The token that it made in its home, if it made one.
    pub token: String,
}

/// A whole HTTP response.
#[derive(Debug)]
pub struct Answer {
    /// Its status.
    pub status: u16,
    /// Its headers.
    pub headers: HeaderMap,
    /// Its body.
    pub body: String,
}

impl HttpServer {
    /// Starts it with these further arguments, and waits until it listens.
    #[track_caller]
    pub fn start(mpp: &Mpp, arguments: &[&str]) -> Self {
        let mut process = Running::start(mpp.command(&["serve", "--http", "0"]).args(arguments));
        let mut log = BufReader::new(process.0.stderr.take().unwrap()).lines().map(Result::unwrap);
        let first = log.next().unwrap();
        let url = first.strip_prefix("listening on ").expect(&first).into();
        thread::spawn(move || log.for_each(|line| eprintln!("{line}")));
        let token = fs::read_to_string(mpp.home().join("serve/token")).unwrap_or_default();
        Self { process, url, token: token.trim().into() }
    }

    /// `127.0.0.1:PORT`.
    pub fn address(&self) -> &str {
        self.url.trim_start_matches("http://").trim_end_matches("/mcp")
    }

    /// Sends one request with only these headers, and those that JSON-RPC needs.
    #[track_caller]
    pub fn request(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &str,
    ) -> Answer {
        let url = format!("http://{}{path}", self.address());
        let response = pool().request(request(method, &url, headers, body.into()));
        servers().block_on(async {
            let (head, body) = response.await.unwrap().into_parts();
            let body = String::from_utf8(body.collect().await.unwrap().to_bytes().into()).unwrap();
            Answer { status: head.status.as_u16(), headers: head.headers, body }
        })
    }

    /// Asks for `tools/list` with these headers.
    #[track_caller]
    pub fn list(&self, headers: &[(&str, &str)]) -> Answer {
        self.request("POST", "/mcp", headers, r#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#)
    }
}

impl Answer {
    /// A header's value, or nothing if it is absent.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}

pub(super) struct Endpoint {
    pool: Pool,
    url: String,
    authorization: String,
    protocol: Protocol,
    inbox: Sender<Value>,
    open: HashMap<Option<u64>, JoinHandle<()>>,
}

impl Endpoint {
    pub(super) fn new(url: &str, token: &str, protocol: Protocol, inbox: Sender<Value>) -> Self {
        let authorization = format!("Bearer {token}");
        Self { pool: pool(), url: url.into(), authorization, protocol, inbox, open: [].into() }
    }

    /// A failure of HTTP itself comes back as an error response, so that no test waits in vain.
    pub(super) fn post(&mut self, message: &Value) {
        let params = &message["params"];
        let mut headers = vec![
            ("authorization", &*self.authorization),
            ("mcp-protocol-version", self.protocol.date()),
        ];
        if self.protocol == Protocol::Stateless {
            headers.extend(message["method"].as_str().map(|method| ("mcp-method", method)));
            let name = params["name"].as_str().or(params["taskId"].as_str());
            headers.extend(name.map(|name| ("mcp-name", name)));
        }
        let request = request("POST", &self.url, &headers, message.to_string());
        let (pool, inbox, id) = (self.pool.clone(), self.inbox.clone(), message["id"].as_u64());
        let task = servers().spawn(async move {
            if let Err(error) = exchange(&pool, request, &inbox).await {
                let _ = inbox.send(json!({ "id": id, "error": { "message": error.to_string() } }));
            }
        });
        self.open.insert(id, task);
    }

    pub(super) fn hang_up(&mut self, id: u64) {
        self.open[&Some(id)].abort();
    }
}

async fn exchange(
    pool: &Pool,
    request: Request<Full<Bytes>>,
    inbox: &Sender<Value>,
) -> Result<(), Box<dyn Error + Send + Sync>> {
    let (head, mut body) = pool.request(request).await?.into_parts();
    match head.headers.get(CONTENT_TYPE).map(|kind| kind.as_bytes()) {
        Some(b"application/json") => {
            inbox.send(serde_json::from_slice(&body.collect().await?.to_bytes())?)?;
        }
        Some(b"text/event-stream") => {
            let mut pending = Vec::new();
            while let Some(frame) = body.frame().await {
                pending.extend(frame?.into_data().unwrap_or_default());
                while let Some(end) = pending.iter().position(|&byte| byte == b'\n') {
                    let line: Vec<_> = pending.drain(..=end).collect();
                    if let Some(data) = line.strip_prefix(b"data:") {
                        inbox.send(serde_json::from_slice(data)?)?;
                    }
                }
            }
        }
        _ if head.status.is_success() => {}
        _ => return Err(head.status.to_string().into()),
    }
    Ok(())
}

fn pool() -> Pool {
    Client::builder(TokioExecutor::new()).build_http()
}

fn request(
    method: &str,
    url: &str,
    headers: &[(&str, &str)],
    body: String,
) -> Request<Full<Bytes>> {
    let mut request = Request::builder().method(method).uri(url).body(body.into()).unwrap();
    for (name, value) in JSON_RPC.iter().chain(headers) {
        request.headers_mut().append(name.parse::<HeaderName>().unwrap(), value.parse().unwrap());
    }
    request
}
