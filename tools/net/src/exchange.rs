//! An HTTP response as a result.

use mpp_sdk::http::Response;
use mpp_sdk::json_len;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::{Extent, clip, room, shown};

const MAX_SHOWN_REDIRECT: usize = 400;

/// All of a response but its body.
#[derive(Serialize, JsonSchema)]
pub struct Exchange {
    route: &'static str,
    /// The final URL.
    url: String,
    /// The URLs that redirected, in order.
    redirects: Vec<String>,
    status: u16,
    /// Names are in lower case. Repeated values are joined by a comma, or by a line feed in set-cookie.
    #[schemars(with = "std::collections::BTreeMap<String, String>")]
    headers: Map<String, Value>,
    /// Whether headers were left out for lack of room.
    headers_truncated: bool,
}

impl Exchange {
    /// The headers get at most a quarter of the budget.
    pub fn new(route: &'static str, response: &Response) -> Self {
        let (mut headers, mut room, mut headers_truncated) = (Map::new(), room() / 4, false);
        for header @ (name, value) in &response.headers {
            let Some(left) = room.checked_sub(json_len(header)) else {
                headers_truncated = true;
                continue;
            };
            room = left;
            if let Some(Value::String(known)) = headers.get_mut(name) {
                // A cookie's date has a comma of its own.
                known.extend([if name == "set-cookie" { "\n" } else { ", " }, value]);
            } else {
                headers.insert(name.clone(), value.as_str().into());
            }
        }
        let redirects =
            response.redirects.iter().map(|url| clip(&shown(url), MAX_SHOWN_REDIRECT)).collect();
        let (url, status) = (shown(&response.url), response.status);
        Self { route, url, redirects, status, headers, headers_truncated }
    }
}

/// The shape of a reply with a payload under `body`.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
pub struct WithBody<Facts> {
    body: String,
    #[serde(flatten)]
    facts: Facts,
    #[serde(flatten)]
    extent: Extent,
}
