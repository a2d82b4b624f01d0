//! Requests straight to wasi-http, with none of the SDK's manners.

use std::fmt::Debug;
use std::io::Write;

use serde_json::{Map, Value, json};
use wasip2::http::outgoing_handler;
use wasip2::http::types::{
    Fields, FutureIncomingResponse, Method, OutgoingBody, OutgoingRequest, Scheme,
};
use wasip2::io::streams::StreamError;

/// Sends `url`, `method`, `headers` and `body` (`copies` of it), `times` in a row after starting `hold` that it never reads.
pub fn send(input: &Value) -> Result<Value, String> {
    let _held = (0..input["hold"].as_u64().unwrap_or(0))
        .map(|_| start(input))
        .collect::<Result<Vec<_>, _>>()?;
    (0..input["times"].as_u64().unwrap_or(1)).try_fold(Value::Null, |_, _| finish(&start(input)?))
}

fn start(input: &Value) -> Result<FutureIncomingResponse, String> {
    let (scheme, rest) = input["url"].as_str().unwrap().split_once("://").unwrap();
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let headers = Fields::new();
    for (name, value) in input["headers"].as_object().into_iter().flatten() {
        headers.append(name, value.as_str().unwrap().as_bytes()).map_err(describe)?;
    }
    let request = OutgoingRequest::new(headers);
    request
        .set_method(&Method::Other(input["method"].as_str().unwrap_or("GET").into()))
        .map_err(describe)?;
    request.set_scheme(Some(&Scheme::Other(scheme.into()))).map_err(describe)?;
    request.set_authority(Some(authority)).map_err(describe)?;
    request.set_path_with_query(Some(path)).map_err(describe)?;
    let body = request.body().map_err(describe)?;
    let response = outgoing_handler::handle(request, None).map_err(describe)?;
    let mut stream = body.write().map_err(describe)?;
    let content = input["body"].as_str().unwrap_or_default().as_bytes();
    // A refusal closes the stream, and the response says why.
    let _ = (0..input["copies"].as_u64().unwrap_or(1)).try_for_each(|_| stream.write_all(content));
    let _ = stream.blocking_flush();
    drop(stream);
    let _ = OutgoingBody::finish(body, None);
    Ok(response)
}

fn finish(future: &FutureIncomingResponse) -> Result<Value, String> {
    future.subscribe().block();
    let response = future.get().unwrap().map_err(describe)?.map_err(describe)?;
    let headers: Map<_, _> = (response.headers().entries().into_iter())
        .map(|(name, value)| (name, String::from_utf8_lossy(&value).into()))
        .collect();
    let body = response.consume().map_err(describe)?;
    let (stream, mut start, mut length) = (body.stream().map_err(describe)?, Vec::new(), 0);
    loop {
        match stream.blocking_read(1 << 16) {
            Ok(chunk) => {
                length += chunk.len();
                start.extend(chunk.into_iter().take(4096_usize.saturating_sub(start.len())));
            }
            Err(StreamError::Closed) => break,
            Err(StreamError::LastOperationFailed(error)) => return Err(error.to_debug_string()),
        }
    }
    Ok(
        json!({ "status": response.status(), "headers": headers, "length": length, "body": String::from_utf8_lossy(&start) }),
    )
}

fn describe(error: impl Debug) -> String {
    format!("{error:?}")
}
