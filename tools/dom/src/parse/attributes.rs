//! Reads a start tag's attributes into the arena.

use std::ops::Range;

use super::decode::{Context, decode};
use super::tokenizer::Tokenizer;
use crate::Document;
use crate::tree::{Attribute, Span};

/// Past this many, an element keeps only the attributes that could hide it.
const MAX_ATTRIBUTES: usize = 256;

#[inline(never)]
pub(super) fn read(
    tokenizer: &mut Tokenizer<'_>,
    document: &mut Document<'_>,
    has_nul: bool,
) -> Span {
    let (source, start) = (document.source, document.attributes.len());
    // A copy can stay in registers.
    let mut cursor = *tokenizer;
    while let Some((name, value)) = cursor.attribute() {
        let name = if name.plain && !has_nul {
            Span::new(name.range)
        } else {
            lower_case(document, name.range, has_nul)
        };
        let value = if value.plain && !has_nul {
            Span::new(value.range)
        } else {
            document.make(|made| decode(&source[value.range], Context::Attribute, made))
        };
        push_if_new(document, start, Attribute { name, value });
    }
    *tokenizer = cursor;
    Span::new(start..document.attributes.len())
}

/// A tag's or an attribute's name as the tree holds it.
#[inline]
pub(super) fn lower_case(document: &mut Document<'_>, name: Range<usize>, has_nul: bool) -> Span {
    let source = document.source;
    if has_nul || source.as_bytes()[name.clone()].iter().any(u8::is_ascii_uppercase) {
        document.make(|made| decode(&source[name].to_ascii_lowercase(), Context::Literal, made))
    } else {
        Span::new(name)
    }
}

/// Adds to the list that begins at `start`, unless it has that name already.
#[inline(always)]
pub(super) fn push_if_new(document: &mut Document<'_>, start: usize, attribute: Attribute) {
    let (list, name) = (&document.attributes[start..], attribute.name);
    if list.len() >= MAX_ATTRIBUTES
        && !matches!(document.bytes(name), b"hidden" | b"style" | b"class" | b"id")
    {
        return;
    }
    if !list.iter().any(|each| {
        each.name.len() == name.len() && document.bytes(each.name) == document.bytes(name)
    }) {
        document.attributes.push(attribute);
    }
}

/// The attribute lists of the last few formatting elements. The builder reopens at most three
/// equal elements, and can see that two are equal only if they share one list.
#[derive(Default)]
pub(super) struct Recent {
    lists: [Span; 16],
    next: usize,
}

impl Recent {
    pub(super) fn share(&mut self, document: &Document<'_>, list: Span) -> Span {
        let pairs = |list: Span| {
            document.attributes[list.range()]
                .iter()
                .map(|each| (document.bytes(each.name), document.bytes(each.value)))
        };
        if let Some(equal) =
            self.lists.iter().find(|old| old.len() == list.len() && pairs(**old).eq(pairs(list)))
        {
            return *equal;
        }
        self.lists[self.next] = list;
        self.next = (self.next + 1) % self.lists.len();
        list
    }
}
