//! One HTTP request and its response on wasi-http. Nothing here blocks.

use std::task::Poll;

use url::Position;
use wasip2::http::outgoing_handler;
use wasip2::http::types::{
    ErrorCode, Fields, FutureIncomingResponse, HeaderError, IncomingBody, Method, OutgoingBody,
    OutgoingRequest, Scheme, http_error_code,
};
use wasip2::io::streams::{InputStream, OutputStream, StreamError};

use super::{Pollable, context, fault};
use crate::http::{Headers, Request};
use crate::{Error, Result};

const READ_SIZE: u64 = 1 << 20;

// A stream comes before its body in these types because a child resource must be dropped first.
#[derive(Debug)]
pub(crate) struct Exchange {
    upload: Option<Upload>,
    download: Option<(InputStream, IncomingBody)>,
    response: FutureIncomingResponse,
}

#[derive(Debug)]
struct Upload {
    stream: OutputStream,
    body: OutgoingBody,
    sent: usize,
}

impl Exchange {
    pub(crate) fn open(request: &Request) -> Result<Self> {
        let outgoing = outgoing(request)?;
        let upload = (!request.body.is_empty()).then(|| Upload::open(&outgoing)).flatten();
        let response = outgoing_handler::handle(outgoing, None)
            .map_err(|code| failure(request, Some(code)))?;
        Ok(Self { upload, download: None, response })
    }

    /// Sends more of the request's body, and gives the status and headers once they have come.
    pub(crate) fn head(&mut self, request: &Request) -> Poll<Result<(u16, Headers)>> {
        self.upload = self.upload.take().and_then(|upload| upload.send(&request.body));
        let Some(Ok(outcome)) = self.response.get() else { return Poll::Pending };
        let response = outcome.map_err(|code| failure(request, Some(code)))?;
        let text =
            |(name, value): (String, Vec<u8>)| (name, String::from_utf8_lossy(&value).into_owned());
        let headers = response.headers().entries().into_iter().map(text).collect();
        self.download = response.consume().ok().and_then(|body| Some((body.stream().ok()?, body)));
        Poll::Ready(Ok((response.status(), headers)))
    }

    /// The next piece of the response's body, or `None` at its end.
    pub(crate) fn chunk(&mut self, request: &Request) -> Poll<Result<Option<Vec<u8>>>> {
        // A server may answer before it has read the whole request.
        self.upload = self.upload.take().and_then(|upload| upload.send(&request.body));
        let Some((stream, _)) = &self.download else {
            return Poll::Ready(Err(failure(request, None)));
        };
        Poll::Ready(match stream.read(READ_SIZE) {
            Ok(chunk) if chunk.is_empty() => return Poll::Pending,
            Ok(chunk) => Ok(Some(chunk)),
            Err(StreamError::Closed) => Ok(None),
            Err(StreamError::LastOperationFailed(error)) => {
                let code = http_error_code(&error)
                    .unwrap_or(ErrorCode::InternalError(Some(error.to_debug_string())));
                Err(failure(request, Some(code)))
            }
        })
    }

    pub(crate) fn subscribe(&self) -> Vec<Pollable> {
        let incoming = self
            .download
            .as_ref()
            .map_or_else(|| self.response.subscribe(), |(body, _)| body.subscribe());
        self.upload.iter().map(|upload| upload.stream.subscribe()).chain([incoming]).collect()
    }
}

impl Upload {
    fn open(request: &OutgoingRequest) -> Option<Self> {
        let body = request.body().ok()?;
        Some(Self { stream: body.write().ok()?, body, sent: 0 })
    }

    /// Writes what the host will take, and returns itself while there is more. If writing fails, the response says why.
    fn send(mut self, bytes: &[u8]) -> Option<Self> {
        while self.sent < bytes.len() {
            let room = usize::try_from(self.stream.check_write().ok()?).unwrap_or(usize::MAX);
            if room == 0 {
                return Some(self);
            }
            let end = bytes.len().min(self.sent.saturating_add(room));
            self.stream.write(&bytes[self.sent..end]).ok()?;
            self.sent = end;
        }
        drop(self.stream);
        OutgoingBody::finish(self.body, None).ok()?;
        None
    }
}

fn outgoing(request: &Request) -> Result<OutgoingRequest> {
    let Request { method, url, body, .. } = request;
    let has_length = !body.is_empty() || matches!(method.as_str(), "POST" | "PUT" | "PATCH");
    let length = has_length.then(|| ("content-length".to_owned(), body.len().to_string()));
    let fields = Fields::new();
    for (name, value) in
        request.headers.iter().filter(|(name, _)| name != "content-length").chain(&length)
    {
        fields.append(name, value.as_bytes()).map_err(|error| match error {
            HeaderError::Forbidden => {
                Error::invalid_input(format!("only the host may set the header `{name}`"))
            }
            _ => Error::invalid_input(format!("the header `{name}` has a malformed name or value")),
        })?;
    }

    let outgoing = OutgoingRequest::new(fields);
    let known = match method.as_str() {
        "GET" => Method::Get,
        "HEAD" => Method::Head,
        "POST" => Method::Post,
        _ => Method::Other(method.clone()),
    };
    outgoing
        .set_method(&known)
        .map_err(|()| Error::invalid_input(format!("`{method}` is not an HTTP method")))?;
    outgoing
        .set_scheme(Some(if url.scheme() == "http" { &Scheme::Http } else { &Scheme::Https }))
        // Any userinfo stays in the authority, for the gate to judge.
        .and_then(|()| outgoing.set_authority(Some(url.authority())))
        .and_then(|()| {
            outgoing.set_path_with_query(Some(&url[Position::BeforePath..Position::AfterQuery]))
        })
        .map_err(|()| {
            Error::invalid_input("the URL is too long, or has a character that HTTP cannot carry")
        })?;
    Ok(outgoing)
}

/// The host's own account if it refused the request, and otherwise the network's.
fn failure(request: &Request, code: Option<ErrorCode>) -> Error {
    if let Some(refusal) = context::last_refusal(&request.url[..Position::AfterQuery]) {
        return fault(refusal);
    }
    let cause = match code {
        Some(ErrorCode::InternalError(Some(cause))) => cause,
        Some(code) => {
            format!("the request failed: {}", code.to_string().trim_start_matches("ErrorCode::"))
        }
        None => "the response has no body to read".to_owned(),
    };
    Error::new("network", cause)
}
