//! Bytes to text, in the order of the HTML standard's encoding sniffing.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252, X_USER_DEFINED};

use crate::Tag;
use crate::parse::tokenizer::{Token, Tokenizer};

/// A `<meta>` counts anywhere in the head, and in the body up to here.
const PRESCAN_BYTES: usize = 1024;

/// Decodes an HTML body, given the whole `Content-Type` header.
///
/// A byte order mark decides, then the header, then a `<meta>`. A page that declares nothing is
/// UTF-8 if it is valid as that, and otherwise windows-1252.
pub fn decode_html<'b>(bytes: &'b [u8], content_type: Option<&str>) -> Cow<'b, str> {
    let declared =
        content_type.and_then(|header| charset_in(header.as_bytes())).or_else(|| prescan(bytes));
    declared.unwrap_or_else(|| undeclared(bytes)).decode(bytes).0
}

/// Decodes any other text body: as [`decode_html`], without looking for a `<meta>`.
pub fn decode_text<'b>(bytes: &'b [u8], content_type: Option<&str>) -> Cow<'b, str> {
    let declared = content_type.and_then(|header| charset_in(header.as_bytes()));
    declared.unwrap_or_else(|| undeclared(bytes)).decode(bytes).0
}

fn undeclared(bytes: &[u8]) -> &'static Encoding {
    if Encoding::utf8_valid_up_to(bytes) == bytes.len() { UTF_8 } else { WINDOWS_1252 }
}

/// The encoding in a value such as `text/html; charset="utf-8"`.
fn charset_in(value: &[u8]) -> Option<&'static Encoding> {
    let value = value.to_ascii_lowercase();
    let label = memchr::memmem::find_iter(&value, "charset")
        .find_map(|at| value[at + "charset".len()..].trim_ascii_start().strip_prefix(b"="))?;
    let mut words = label
        .split(|byte| matches!(byte, b'"' | b'\'' | b';' | b',') || byte.is_ascii_whitespace());
    Encoding::for_label(words.find(|word| !word.is_empty())?)
}

fn prescan(bytes: &[u8]) -> Option<&'static Encoding> {
    let mut tokenizer = Tokenizer::new(bytes);
    let mut in_head = true;
    loop {
        let Token::Start(name) = tokenizer.next()? else { continue };
        let tag = Tag::from_name(&bytes[name.clone()].to_ascii_lowercase());
        let (mut charset, mut content, mut is_content_type) = (None, None, false);
        while let Some((name, value)) = tokenizer.attribute() {
            let value = &bytes[value.range];
            match &*bytes[name.range].to_ascii_lowercase() {
                b"charset" => charset = charset.or(Some(value)),
                b"content" => content = content.or(Some(value)),
                b"http-equiv" => is_content_type |= value.eq_ignore_ascii_case(b"content-type"),
                _ => {}
            }
        }
        tokenizer.end_of_tag()?;
        match tag {
            Tag::Meta => {
                let in_content = || content.filter(|_| is_content_type).and_then(charset_in);
                if let Some(encoding) = charset.map_or_else(in_content, Encoding::for_label) {
                    // A page that could be read as ASCII this far is not UTF-16, whatever it says.
                    return Some(match encoding {
                        _ if encoding == X_USER_DEFINED => WINDOWS_1252,
                        _ if encoding.name().starts_with("UTF-16") => UTF_8,
                        _ => encoding,
                    });
                }
            }
            Tag::Script | Tag::Style | Tag::Title | Tag::Noscript => {
                tokenizer.raw_text(tag.name());
            }
            Tag::Html | Tag::Head | Tag::Link | Tag::Base => {}
            _ => in_head = false,
        }
        if !in_head && name.start > PRESCAN_BYTES {
            return None;
        }
    }
}
