//! Bytes to text, in the order of the HTML standard's encoding sniffing.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

/// Decodes an HTML body, given the whole `Content-Type` header.
pub fn decode_html<'b>(bytes: &'b [u8], content_type: Option<&str>) -> Cow<'b, str> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(1024)]);
    content_type.and_then(charset_in).or_else(|| charset_in(&head)).unwrap_or(UTF_8).decode(bytes).0
}

/// Decodes any other text body, given the whole `Content-Type` header.
pub fn decode_text<'b>(bytes: &'b [u8], content_type: Option<&str>) -> Cow<'b, str> {
    content_type.and_then(charset_in).unwrap_or(UTF_8).decode(bytes).0
}

fn charset_in(value: &str) -> Option<&'static Encoding> {
    let value = value.to_ascii_lowercase();
    let rest = value
        .split("charset")
        .skip(1)
        .find_map(|rest| rest.trim_ascii_start().strip_prefix('='))?;
    let label = rest.trim_ascii_start().trim_start_matches(['"', '\'']);
    Encoding::for_label(label.split(['"', '\'', ';', ' ', '>']).next()?.as_bytes())
}
