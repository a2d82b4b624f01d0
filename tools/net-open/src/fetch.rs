use std::collections::BTreeMap;
use std::time::Duration;

use mpp_net::{Encoding, Exchange, Payload, Window, WithBody};
use mpp_sdk::http::Request;
use mpp_sdk::{Error, RawReply, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{ROUTE, text_or_base64};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Input {
    /// The http:// or https:// address.
    url: String,
    /// By default GET, or POST if there is a body.
    method: Option<String>,
    /// Headers to send. Those that may carry credentials do not follow a redirect to another origin.
    headers: Option<BTreeMap<String, String>>,
    /// The body to send, as text.
    body: Option<String>,
    /// The body to send, as base64.
    body_base64: Option<String>,
    /// By default true. If false, a redirect is the result.
    follow_redirects: Option<bool>,
    /// The most time for the whole exchange. The call itself has 60 seconds.
    #[schemars(range(min = 1))]
    timeout_ms: Option<u64>,
    /// How to write the response's body. By default text if it is text, and otherwise base64.
    encoding: Option<Encoding>,
    /// The most bytes of the response's body to return.
    max_bytes: Option<usize>,
    /// The meta.next_offset of the previous part of a GET.
    #[serde(default)]
    offset: usize,
}

pub(crate) fn run(input: Input) -> Result<RawReply<WithBody<Exchange>>> {
    let has_body = input.body.is_some() || input.body_base64.is_some();
    let method = input.method.as_deref().unwrap_or(if has_body { "POST" } else { "GET" });
    let body = text_or_base64("body", input.body, input.body_base64)?;
    let mut request = Request::new(method, &input.url)?.body(body);
    let is_repeatable = request.method == "GET";
    if input.offset > 0 && !is_repeatable {
        return Err(Error::invalid_input("`offset` would send the request again, so it needs GET"));
    }
    for (name, value) in input.headers.unwrap_or_default() {
        request = request.header(&name, value);
    }
    if request.header_value("accept").is_none() {
        request = request.header("accept", "*/*");
    }
    if input.follow_redirects == Some(false) {
        request = request.max_redirects(0);
    }
    if let Some(timeout) = input.timeout_ms {
        request = request.timeout(Duration::from_millis(timeout));
    }

    let response = request.for_offset(input.offset as u64).send()?;
    let window =
        Window { offset: is_repeatable.then_some(input.offset), max_bytes: input.max_bytes };
    Payload::typed(&response.body, response.header("content-type"), input.encoding).reply(
        "body",
        window,
        &Exchange::new(ROUTE, &response),
    )
}
