use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::time::Instant;

use mpp_net::{clip, room, shown, start_within};
use mpp_sdk::http::parse_url;
use mpp_sdk::tcp::Connection;
use mpp_sdk::{Error, Result, Url, json_len, sha256};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tungstenite::client::{IntoClientRequest, client_with_config};
use tungstenite::error::ProtocolError;
use tungstenite::http::{HeaderName, HeaderValue};
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{HandshakeError, Message as Frame, WebSocket};

use crate::socket::{self, DEFAULT_MAX_BYTES, Peer};
use crate::{ROUTE, decode_base64};

const MAX_MESSAGE: usize = 16 << 20;
/// What the output takes beside its messages, URL and protocol.
const FRAME: usize = 1536;
/// `{"base64":""},`.
const MESSAGE_FRAME: usize = 14;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Input {
    /// The ws:// or wss:// address.
    url: String,
    /// Headers for the handshake, such as Authorization or Sec-WebSocket-Protocol.
    headers: Option<BTreeMap<String, String>>,
    /// Messages to send, in order: a string for text, or an object for binary data.
    send: Option<Vec<Message>>,
    /// Stop after this many messages. By default, receive until the time is up or the peer closes.
    count: Option<usize>,
    /// The most time for everything. By default 10000.
    #[schemars(range(min = 1))]
    timeout_ms: Option<u64>,
    /// The most bytes of messages to return, as JSON. By default 1048576.
    #[schemars(range(max = 16777216))]
    max_bytes: Option<usize>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
enum Message {
    Text(String),
    Binary { base64: String },
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    route: &'static str,
    url: String,
    /// The subprotocol that the server chose.
    #[serde(skip_serializing_if = "Option::is_none")]
    protocol: Option<String>,
    messages: Vec<Message>,
    /// Why receiving stopped.
    ended: Ended,
    #[serde(skip_serializing_if = "Option::is_none")]
    close: Option<Close>,
    /// Why the connection broke, after a message had come.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Error>,
    /// The size of the messages received, before any cut.
    bytes: usize,
    /// The SHA-256 of those messages, one after another.
    sha256: String,
    /// Whether the last message is cut.
    truncated: bool,
}

#[derive(Serialize, JsonSchema)]
struct Close {
    code: u16,
    reason: String,
}

#[derive(PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Ended {
    Count,
    Timeout,
    Closed,
    Limit,
    Error,
}

/// What has come so far.
#[derive(Default)]
struct Inbox {
    messages: Vec<Message>,
    whole: Vec<u8>,
    close: Option<Close>,
    room: usize,
}

pub(crate) fn run(input: Input) -> Result<Output> {
    let (url, deadline) = (parse_url(&input.url)?, socket::deadline(input.timeout_ms));
    let frames = input.send.into_iter().flatten().map(Message::into_frame);
    let frames = frames.collect::<Result<Vec<_>>>()?;
    let (mut socket, protocol) = open(&url, input.headers.unwrap_or_default(), deadline)?;
    frames.into_iter().try_for_each(|frame| socket.send(frame).map_err(failure))?;

    let url = shown(&url);
    let room = room().saturating_sub(FRAME + json_len(&(&url, &protocol)));
    let room = room.min(input.max_bytes.unwrap_or(DEFAULT_MAX_BYTES));
    let mut inbox = Inbox { room, ..Inbox::default() };
    let (ended, error) = match inbox.fill(&mut socket, input.count, deadline) {
        Ok(ended) => (ended, None),
        Err(error) if inbox.messages.is_empty() => return Err(error),
        Err(error) => (Ended::Error, Some(error)),
    };
    // The result is complete, whether or not the peer hears the goodbye.
    let _ = socket.close(None);

    let Inbox { messages, whole, close, .. } = inbox;
    let (bytes, sha256, truncated) = (whole.len(), sha256(&whole), ended == Ended::Limit);
    Ok(Output {
        route: ROUTE,
        url,
        protocol,
        messages,
        ended,
        close,
        error,
        bytes,
        sha256,
        truncated,
    })
}

/// Does the handshake, and gives the subprotocol. It follows no redirect.
pub(crate) fn open(
    url: &Url,
    headers: BTreeMap<String, String>,
    deadline: Instant,
) -> Result<(WebSocket<Connection>, Option<String>)> {
    if !matches!(url.scheme(), "ws" | "wss") {
        return Err(Error::invalid_input("a WebSocket's URL starts with ws:// or wss://"));
    }
    if url.authority().contains('@') {
        return Err(Error::invalid_input("a WebSocket's URL cannot carry a user name or password")
            .with_hint("send an Authorization header in `headers`"));
    }
    let invalid = |cause| Error::invalid_input(format!("that URL cannot be sent: {cause}"));
    let mut request = url.as_str().into_client_request().map_err(invalid)?;
    for (name, value) in headers {
        let header = HeaderName::try_from(&name).ok().zip(HeaderValue::try_from(value).ok());
        let (name, value) = header.ok_or_else(|| {
            Error::invalid_input(format!("the header `{name:.100}` has a malformed name or value"))
        })?;
        if request.headers_mut().insert(&name, value).is_some() {
            return Err(Error::invalid_input(format!("the header `{name}` is already set")));
        }
    }

    let connection = Peer::of_url(url, url.scheme() == "wss")?.connect(deadline)?;
    let most = Some(MAX_MESSAGE);
    let config = WebSocketConfig::default().max_message_size(most).max_frame_size(most);
    match client_with_config(request, connection, Some(config)) {
        Ok((socket, response)) => {
            let protocol = response.headers().get("sec-websocket-protocol");
            Ok((socket, protocol.and_then(|name| Some(clip(name.to_str().ok()?, 200)))))
        }
        Err(HandshakeError::Failure(cause)) => Err(failure(cause)),
        Err(HandshakeError::Interrupted(_)) => Err(socket::failure(ErrorKind::TimedOut.into())),
    }
}

impl Message {
    fn into_frame(self) -> Result<Frame> {
        Ok(match self {
            Self::Text(text) => Frame::text(text),
            Self::Binary { base64 } => Frame::binary(decode_base64("base64", &base64)?),
        })
    }
}

impl Inbox {
    fn fill(
        &mut self,
        socket: &mut WebSocket<Connection>,
        count: Option<usize>,
        deadline: Instant,
    ) -> Result<Ended> {
        while Some(self.messages.len()) != count {
            // A peer that never pauses would never let a read time out.
            if Instant::now() >= deadline {
                return Ok(Ended::Timeout);
            }
            let room = self.room.saturating_sub(MESSAGE_FRAME);
            let fits = match socket.read() {
                Ok(Frame::Text(text)) => {
                    let start = start_within(&text, room);
                    self.add(Message::Text(start.to_owned()), text.as_bytes(), start.len())
                }
                Ok(Frame::Binary(bytes)) => {
                    let start = &bytes[..bytes.len().min(room / 4 * 3)];
                    let base64 = base64_simd::STANDARD.encode_to_string(start);
                    self.add(Message::Binary { base64 }, &bytes, start.len())
                }
                Ok(Frame::Close(frame)) => {
                    self.close = frame.map(|frame| Close {
                        code: frame.code.into(),
                        reason: frame.reason.as_str().to_owned(),
                    });
                    return Ok(Ended::Closed);
                }
                Ok(_) => continue,
                Err(tungstenite::Error::Protocol(ProtocolError::ResetWithoutClosingHandshake)) => {
                    return Ok(Ended::Closed);
                }
                Err(tungstenite::Error::Io(cause)) if cause.kind() == ErrorKind::TimedOut => {
                    return Ok(Ended::Timeout);
                }
                Err(cause) => return Err(failure(cause)),
            };
            if !fits {
                return Ok(Ended::Limit);
            }
        }
        Ok(Ended::Count)
    }

    /// Adds a message that has the first `kept` bytes of `whole`, and says whether all of it fitted.
    fn add(&mut self, message: Message, whole: &[u8], kept: usize) -> bool {
        let left = self.room.checked_sub(json_len(&message) + 1);
        self.room = left.unwrap_or(0);
        self.whole.extend(whole);
        self.messages.push(message);
        left.is_some() && kept == whole.len()
    }
}

fn failure(cause: tungstenite::Error) -> Error {
    match cause {
        tungstenite::Error::Io(cause) => socket::failure(cause),
        tungstenite::Error::Http(response) => {
            let status = response.status().as_u16();
            Error::new(
                "http_status",
                format!("the server answered the handshake with status {status}"),
            )
            .with_meta("status_code", status)
        }
        tungstenite::Error::Capacity(cause) => Error::new("response_too_large", cause.to_string()),
        cause => Error::new("bad_reply", clip(&cause.to_string(), 200)),
    }
}
