use std::io::{ErrorKind, Read, Write};
use std::time::{Duration, Instant};

use memchr::memmem;
use mpp_net::{Encoding, Extent, Payload, Window};
use mpp_sdk::tcp::Connection;
use mpp_sdk::{Error, RawReply, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::socket::{self, DEFAULT_MAX_BYTES, Peer, failure};
use crate::starttls::{self, Protocol};
use crate::{ROUTE, text_or_base64};

const DEFAULT_IDLE: Duration = Duration::from_secs(1);
const CHUNK: usize = 64 << 10;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Input {
    /// A name or an IP address.
    host: String,
    #[schemars(range(min = 1))]
    port: u16,
    /// Text to send, with its own line endings.
    send: Option<String>,
    /// Bytes to send, as base64.
    send_base64: Option<String>,
    /// Start TLS as soon as the connection opens.
    #[serde(default)]
    tls: bool,
    /// Negotiate TLS in this protocol first. Nothing is sent unless that succeeds.
    starttls: Option<Protocol>,
    /// Stop reading once this text has come.
    #[schemars(length(min = 1, max = 1024))]
    until: Option<String>,
    /// Stop reading after this long a silence, once something has come. By default 1000, or never with until.
    #[schemars(range(min = 1))]
    idle_ms: Option<u64>,
    /// The most time for everything. By default 10000.
    #[schemars(range(min = 1))]
    timeout_ms: Option<u64>,
    /// The most bytes to read. By default 1048576.
    #[schemars(range(max = 33554432))]
    max_bytes: Option<usize>,
    /// How to write what was received. By default text if it is text, and otherwise base64.
    encoding: Option<Encoding>,
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
pub(crate) struct Output {
    received: String,
    #[serde(flatten)]
    facts: Facts,
    #[serde(flatten)]
    extent: Extent,
}

#[derive(Serialize, JsonSchema)]
struct Facts {
    route: &'static str,
    url: String,
    /// Whether what was sent and received went over TLS.
    tls: bool,
    sent_bytes: usize,
    /// Why reading stopped.
    ended: Ended,
    /// Why the connection broke, after something had come.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Error>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Ended {
    Closed,
    Until,
    Idle,
    Timeout,
    Limit,
    Error,
}

/// When to stop reading.
struct Bounds {
    until: Option<String>,
    idle: Option<Duration>,
    deadline: Instant,
    max_bytes: usize,
}

pub(crate) fn run(input: Input) -> Result<RawReply<Output>> {
    let message = text_or_base64("send", input.send, input.send_base64)?;
    let peer = Peer::new(&input.host, input.port, input.tls && input.starttls.is_none())?;
    let usual_idle = input.until.is_none().then_some(DEFAULT_IDLE);
    let bounds = Bounds {
        until: input.until,
        idle: input.idle_ms.map(Duration::from_millis).or(usual_idle),
        deadline: socket::deadline(input.timeout_ms),
        max_bytes: input.max_bytes.unwrap_or(DEFAULT_MAX_BYTES),
    };

    let mut connection = peer.connect(bounds.deadline)?;
    if let Some(protocol) = input.starttls {
        starttls::negotiate(&mut connection, protocol)?;
        connection.start_tls()?;
    }
    connection.write_all(&message).and_then(|()| connection.flush()).map_err(failure)?;
    let mut received = Vec::new();
    let (ended, error) = match bounds.read(&mut connection, &mut received) {
        Ok(ended) => (ended, None),
        Err(error) if received.is_empty() => return Err(error),
        Err(error) => (Ended::Error, Some(error)),
    };

    let (tls, sent_bytes) = (input.tls || input.starttls.is_some(), message.len());
    let facts = Facts { route: ROUTE, url: peer.to_string(), tls, sent_bytes, ended, error };
    let window = Window { offset: None, max_bytes: Some(bounds.max_bytes) };
    Payload::new(&received, input.encoding).reply("received", window, &facts)
}

impl Bounds {
    /// Reads one byte past the limit, if there is one, so that the result says that it is cut.
    fn read(&self, connection: &mut Connection, received: &mut Vec<u8>) -> Result<Ended> {
        let mut chunk = vec![0; CHUNK];
        while received.len() <= self.max_bytes || ends_inside_character(received) {
            if Instant::now() >= self.deadline {
                return Ok(Ended::Timeout);
            }
            let wanted = self.max_bytes.saturating_sub(received.len()).saturating_add(1).min(CHUNK);
            let count = match connection.read(&mut chunk[..wanted]) {
                Ok(0) => return Ok(Ended::Closed),
                Ok(count) => count,
                Err(cause) if cause.kind() != ErrorKind::TimedOut => return Err(failure(cause)),
                Err(_) if Instant::now() >= self.deadline => return Ok(Ended::Timeout),
                Err(_) => return Ok(Ended::Idle),
            };
            received.extend(&chunk[..count]);
            if let Some(until) = &self.until {
                let new = &received[received.len().saturating_sub(count + until.len())..];
                if memmem::find(new, until.as_bytes()).is_some() {
                    return Ok(Ended::Until);
                }
            }
            if let Some(idle) = self.idle {
                connection.set_timeout(idle);
            }
        }
        Ok(Ended::Limit)
    }
}

/// Text that stopped there would be taken for binary data.
fn ends_inside_character(bytes: &[u8]) -> bool {
    str::from_utf8(bytes).is_err_and(|error| error.error_len().is_none())
}
