use std::collections::BTreeMap;
use std::time::Instant;

use mpp_net::shown;
use mpp_sdk::http::{Request, parse_url};
use mpp_sdk::{Error, Result, Url, context};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::socket::{self, Peer};
use crate::{ROUTE, dns, websocket};

const DEFAULT_TIMEOUT_MS: u64 = 5000;
const CHECKS: u64 = 5;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Input {
    /// An http:// or https:// URL, or a host name to reach by HTTPS.
    target: String,
    /// The ws:// or wss:// address to try. Without it, websocket is skipped.
    websocket_url: Option<String>,
    /// The DNS server to ask about the target. By default the owner's dns_server setting, or skipped.
    dns_server: Option<String>,
    /// The most time for each check. By default 5000.
    #[schemars(range(min = 1))]
    timeout_ms: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    route: &'static str,
    url: String,
    fetch: Check,
    tcp: Check,
    tls: Check,
    websocket: Check,
    dns: Check,
}

#[derive(Serialize, JsonSchema)]
struct Check {
    outcome: Outcome,
    elapsed_ms: u64,
    detail: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Works,
    Failed,
    Refused,
    Skipped,
}

pub(crate) fn run(input: Input) -> Result<Output> {
    let url = web_url(&input.target)?;
    let websocket_url = input.websocket_url.as_deref().map(parse_url).transpose()?;
    let share = context::time_left().as_millis() as u64 / (CHECKS + 1);
    let timeout_ms = input.timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS).min(share);
    let measure = |attempt: &dyn Fn(Instant) -> Result<String>| Check::measure(timeout_ms, attempt);
    let connect = |tls| {
        measure(&|deadline| {
            let peer = Peer::of_url(&url, tls)?;
            peer.connect(deadline).map(|_| format!("connected to {peer}"))
        })
    };
    let fetch = |deadline: Instant| {
        let request = Request::new("HEAD", url.as_str())?.max_redirects(0);
        Ok(format!("status {}", request.timeout(deadline - Instant::now()).send()?.status))
    };
    let handshake = |url: &Url, deadline| {
        // Only the handshake is being measured.
        let _ = websocket::open(url, BTreeMap::new(), deadline)?.0.close(None);
        Ok(format!("opened {}", shown(url)))
    };
    let look_up = |server: &str, deadline| {
        let question = dns::question(url.host_str().unwrap_or_default(), None)?;
        Ok(dns::ask(&question, server, false, deadline)?.status)
    };
    Ok(Output {
        route: ROUTE,
        url: shown(&url),
        fetch: measure(&fetch),
        tcp: connect(false),
        tls: match url.scheme() {
            "https" => connect(true),
            _ => Check::skipped("the target is not https://"),
        },
        websocket: match websocket_url {
            Some(url) => measure(&|deadline| handshake(&url, deadline)),
            None => Check::skipped("no websocket_url was given"),
        },
        dns: match dns::server(input.dns_server) {
            Some(server) => measure(&|deadline| look_up(&server, deadline)),
            None => Check::skipped("no dns_server was given"),
        },
    })
}

fn web_url(target: &str) -> Result<Url> {
    let scheme = if target.contains("://") { "" } else { "https://" };
    let url = parse_url(&format!("{scheme}{target}"))?;
    match url.scheme() {
        "http" | "https" => Ok(url),
        _ => Err(Error::invalid_input("`target` is a host name, or an http:// or https:// URL")),
    }
}

impl Check {
    fn measure(timeout_ms: u64, attempt: &dyn Fn(Instant) -> Result<String>) -> Self {
        let started = Instant::now();
        let (outcome, detail) = match attempt(socket::deadline(Some(timeout_ms))) {
            Ok(detail) => (Outcome::Works, detail),
            Err(error) if error.code == "denied" => (Outcome::Refused, error.message),
            Err(error) => (Outcome::Failed, error.message),
        };
        Self { outcome, elapsed_ms: started.elapsed().as_millis() as u64, detail }
    }

    fn skipped(why: &str) -> Self {
        Self { outcome: Outcome::Skipped, elapsed_ms: 0, detail: why.to_owned() }
    }
}
