use mpp_net::{Encoding, Exchange, Payload, Verdict, Window, WithBody};
use mpp_sdk::http::Request;
use mpp_sdk::{RawReply, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) const ROUTE: &str = "guarded";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Input {
    /// The http:// or https:// address.
    url: String,
    /// By default GET.
    method: Option<Method>,
    /// How to write the body. By default text if it is text, and otherwise base64.
    encoding: Option<Encoding>,
    /// The most bytes of the body to return.
    max_bytes: Option<usize>,
    /// The meta.next_offset of the previous part.
    #[serde(default)]
    offset: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum Method {
    Get,
    Head,
}

impl Method {
    pub(crate) fn request(self, url: &str) -> Result<Request> {
        let name = if self == Self::Get { "GET" } else { "HEAD" };
        Ok(Request::new(name, url)?.header("accept", "*/*"))
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Facts {
    #[serde(flatten)]
    exchange: Exchange,
    #[serde(flatten)]
    verdict: Verdict,
}

pub(crate) fn run(input: Input) -> Result<RawReply<WithBody<Facts>>> {
    let method = input.method.unwrap_or(Method::Get);
    let response = method.request(&input.url)?.for_offset(input.offset as u64).send()?;
    let verdict = Verdict::of_response(&response, method == Method::Get);
    let facts = Facts { exchange: Exchange::new(ROUTE, &response), verdict };
    let window = Window { offset: Some(input.offset), max_bytes: input.max_bytes };
    Payload::typed(&response.body, response.header("content-type"), input.encoding)
        .reply("body", window, &facts)
}
