//! Tiny stand-ins that go through the tree builder in place of text and attributes.
//!
//! The builder's tokens own their strings, and filling them would cost more than the rest of
//! parsing. It looks at very little of them, so the real data stays in the arena.

use html5ever::tendril::StrTendril;
use html5ever::{Attribute, LocalName, QualName, local_name, ns};

use crate::scan;
use crate::tree::Span;

/// A run of text in the three parts that the builder tells apart: a first line feed, the other
/// white space at the start, and the rest. Each part that is present is sent as one character.
#[derive(Clone, Copy, Default)]
pub(super) struct TextParts {
    bounds: [u32; 4],
}

impl TextParts {
    /// `onward` starts with the span's text.
    #[inline]
    pub(super) fn new(span: Span, onward: &[u8]) -> Self {
        let line_feed = u32::from(onward.first() == Some(&b'\n'));
        let space = span.len().min(scan::find(onward, 0, |chunk| !chunk.spaces())) as u32;
        Self { bounds: [span.start, span.start + line_feed, span.start + space, span.end] }
    }

    /// Which parts are present, as an index into [`Self::stand_ins`].
    #[inline]
    pub(super) fn shape(self) -> usize {
        (0..3).map(|part| usize::from(self.bounds[part] < self.bounds[part + 1]) << part).sum()
    }

    pub(super) fn stand_ins() -> [StrTendril; 8] {
        ["", "\n", " ", "\n ", "x", "\nx", " x", "\n x"].map(StrTendril::from_slice)
    }

    /// The text for a piece of the stand-in that the builder hands back.
    #[inline]
    pub(super) fn resolve(self, piece: &str) -> Span {
        let part = |byte: Option<&u8>| match byte {
            Some(b'\n') => 0,
            Some(b' ') => 1,
            _ => 2,
        };
        let piece = piece.as_bytes();
        Span { start: self.bounds[part(piece.first())], end: self.bounds[part(piece.last()) + 1] }
    }
}

#[inline]
pub(super) fn attribute(name: LocalName, value: &str) -> Attribute {
    Attribute { name: QualName::new(None, ns!(), name), value: StrTendril::from_slice(value) }
}

/// One nameless attribute whose value says where the real ones are: seven bits to a character.
#[inline]
pub(super) fn for_attributes(span: Span) -> Attribute {
    let packed = u64::from(span.start) << 14 | span.len() as u64;
    let digits: [u8; 8] = std::array::from_fn(|place| (packed >> (7 * place)) as u8 & 0x7f);
    attribute(local_name!(""), str::from_utf8(&digits).unwrap_or_default())
}

/// The attributes that [`for_attributes`] stood in for.
#[inline]
pub(super) fn resolve_attributes(stand_in: &Attribute) -> Span {
    let packed =
        stand_in.value.bytes().rev().fold(0, |packed, digit| packed << 7 | u64::from(digit));
    let start = (packed >> 14) as u32;
    Span { start, end: start + (packed & 0x3fff) as u32 }
}
