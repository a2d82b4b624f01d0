//! Characters that show nothing and can spell out a message.

use std::borrow::Cow;

use crate::Document;
use crate::tree::{Kind, Span};

/// The first byte in UTF-8 of the tag characters and the supplementary variation selectors.
const LEAD_BYTE: u8 = 0xf3;

fn may_hold_any(text: &str) -> bool {
    memchr::memchr(LEAD_BYTE, text.as_bytes()).is_some()
}

/// Removes the Unicode characters that show nothing and can spell out a message.
/// A document's text and attributes have been through this already.
pub fn strip_invisible(text: &str) -> Cow<'_, str> {
    if may_hold_any(text) {
        text.replace(|c| ('\u{e0000}'..='\u{e0fff}').contains(&c), "").into()
    } else {
        text.into()
    }
}

pub(super) fn strip_document(document: &mut Document<'_>) {
    if !may_hold_any(document.source) && !may_hold_any(&document.made) {
        return;
    }
    for at in 0..document.records.len() {
        if document.records[at].kind == Kind::Text {
            document.records[at].span = stripped(document, document.records[at].span);
        }
    }
    for at in 0..document.attributes.len() {
        document.attributes[at].value = stripped(document, document.attributes[at].value);
    }
}

fn stripped(document: &mut Document<'_>, span: Span) -> Span {
    match strip_invisible(document.str(span)) {
        Cow::Borrowed(_) => span,
        Cow::Owned(text) => document.make(|made| made.push_str(&text)),
    }
}
