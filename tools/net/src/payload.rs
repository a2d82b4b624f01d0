//! Bytes from a peer, as text or base64, cut to fit and described in full.

use std::borrow::Cow;

use mpp_dom::{decode_html, decode_text};
use mpp_page::Kind;
use mpp_sdk::{Error, RawReply, Reply, Result, sha256};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::escape;

/// What the payload's key, an [`Extent`] and `meta.next_offset` take at most.
const FRAME: usize = 256;

/// How bytes are written in a result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Encoding {
    /// As text.
    Text,
    /// As base64, with padding.
    Base64,
}

/// The whole of a payload, and how much of it a result has.
#[derive(Serialize, JsonSchema)]
pub struct Extent {
    encoding: Encoding,
    /// The size of all that was received.
    bytes: usize,
    /// The SHA-256 of all that was received.
    sha256: String,
    /// Whether more follows what is given here.
    truncated: bool,
    /// The size of what is given here, in UTF-8 or before base64.
    returned_bytes: usize,
}

/// The part of a payload that the caller wants.
#[derive(Debug, Clone, Copy, Default)]
pub struct Window {
    /// Where it starts, if the payload can be asked for again. `meta.next_offset` then says where it ends.
    pub offset: Option<usize>,
    /// The most bytes of it.
    pub max_bytes: Option<usize>,
}

/// What a peer sent.
pub struct Payload<'a> {
    bytes: &'a [u8],
    text: Option<Cow<'a, str>>,
}

impl<'a> Payload<'a> {
    /// Text if it is UTF-8 without NUL, and otherwise binary, unless the caller chose an encoding.
    pub fn new(bytes: &'a [u8], chosen: Option<Encoding>) -> Self {
        let text = match chosen {
            Some(Encoding::Base64) => None,
            Some(Encoding::Text) => Some(String::from_utf8_lossy(bytes)),
            None if memchr::memchr(0, bytes).is_some() => None,
            None => str::from_utf8(bytes).ok().map(Cow::Borrowed),
        };
        Self { bytes, text }
    }

    /// As [`new`](Self::new), but HTML and text that names its character set are decoded.
    pub fn typed(bytes: &'a [u8], content_type: Option<&str>, chosen: Option<Encoding>) -> Self {
        let declared = content_type.unwrap_or_default().to_ascii_lowercase();
        let text = match Kind::of(content_type, bytes) {
            _ if chosen == Some(Encoding::Base64) => None,
            Kind::Html if declared.contains("html") => Some(decode_html(bytes, content_type)),
            Kind::Text if declared.contains("charset") => Some(decode_text(bytes, content_type)),
            _ => return Self::new(bytes, chosen),
        };
        Self { bytes, text }
    }

    /// A reply of the payload under `key`, its [`Extent`] and the fields of `facts`, within the budget.
    ///
    /// It is written directly, since a body can be tens of megabytes and each copy of it takes time.
    pub fn reply<Shape>(
        self,
        key: &str,
        window: Window,
        facts: &impl Serialize,
    ) -> Result<RawReply<Shape>> {
        let facts = fields(facts)?;
        let room = crate::room().saturating_sub(facts.len() + FRAME);
        let (start, most) = (window.offset.unwrap_or(0), window.max_bytes.unwrap_or(usize::MAX));
        let whole = self.text.as_ref().map_or(self.bytes.len(), |text| text.len());
        let expected = (whole + whole / 3).min(room).min(most.saturating_mul(2));
        let mut json = Vec::with_capacity(expected + facts.len() + FRAME);
        json.extend(format!("{{\"{key}\":\"").bytes());

        let (encoding, returned_bytes) = match &self.text {
            Some(text) => {
                let rest = text.get(start..).ok_or_else(|| bad_offset(start))?;
                let wanted = &rest[..rest.floor_char_boundary(most)];
                (Encoding::Text, escape::append(&mut json, wanted, room))
            }
            None => {
                let rest = self.bytes.get(start..).ok_or_else(|| bad_offset(start))?;
                let part = &rest[..rest.len().min(most).min(room / 4 * 3)];
                base64_simd::STANDARD.encode_append(part, &mut json);
                (Encoding::Base64, part.len())
            }
        };
        let end = start + returned_bytes;
        let (bytes, sha256, truncated) = (self.bytes.len(), sha256(self.bytes), end < whole);
        let extent = fields(&Extent { encoding, bytes, sha256, truncated, returned_bytes })?;
        json.extend(format!("\",{facts},{extent}}}").bytes());

        let mut reply = Reply::new(String::from_utf8(json).map_err(invalid_output)?);
        if truncated && returned_bytes > 0 && window.offset.is_some() {
            reply.meta.set("next_offset", end);
        }
        Ok(reply.into())
    }
}

/// A struct as JSON, without its braces.
fn fields(object: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string(object).map_err(invalid_output)?;
    Ok(json[1..json.len() - 1].to_owned())
}

fn invalid_output(cause: impl ToString) -> Error {
    Error::new("invalid_output", cause.to_string())
}

fn bad_offset(offset: usize) -> Error {
    Error::invalid_input(format!("offset {offset} does not fit this body, which may have changed"))
        .with_hint("pass meta.next_offset with the input that gave it, or start again from 0")
}
