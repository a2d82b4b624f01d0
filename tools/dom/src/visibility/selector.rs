//! Simple selectors: names, classes and ids, joined by descendant and child combinators.

use crate::{Node, scan};

/// A number for a class (`.`), an id (`#`) or an element name (0), to look rules up by.
/// It reads only a few bytes, since every class of every element needs one.
#[inline(always)]
pub(super) const fn key(sigil: u8, name: &[u8]) -> u32 {
    let [first, ..] = *name else { return 0 };
    let sample = u32::from_le_bytes([
        first,
        name[name.len() / 2],
        name[name.len().saturating_sub(2)],
        name[name.len() - 1],
    ]) | 0x2020_2020;
    (sample ^ (name.len() as u32) << 5 ^ (sigil as u32) << 13).wrapping_mul(0x9e37_79b1)
}

/// A set of keys that may wrongly hold a few more.
#[derive(Clone, Copy, Default)]
pub(super) struct KeySet([u64; 2]);

impl KeySet {
    #[inline(always)]
    pub(super) fn insert(&mut self, key: u32) {
        self.0[0] |= 1 << (key >> 26);
        self.0[1] |= 1 << (key >> 20 & 63);
    }

    #[inline]
    pub(super) fn holds_all(self, other: Self) -> bool {
        other.0[0] & !self.0[0] | other.0[1] & !self.0[1] == 0
    }
}

/// One selector from a rule's list.
#[derive(Clone, Copy)]
pub(super) struct Selector<'c>(pub(super) &'c str);

impl<'c> Selector<'c> {
    /// The selectors of a list, whose commas inside brackets do not count.
    pub(super) fn each_in(list: &'c str) -> impl Iterator<Item = Self> {
        let (bytes, mut start) = (list.as_bytes(), 0);
        std::iter::from_fn(move || {
            let (mut end, mut depth) = (start, 0);
            loop {
                end = scan::find(bytes, end, |chunk| chunk.any_of(b",()"));
                match bytes.get(end) {
                    Some(b'(') => depth += 1,
                    Some(b')') => depth -= 1,
                    Some(_) if depth > 0 => {}
                    _ => break,
                }
                end += 1;
            }
            list.get(std::mem::replace(&mut start, end + 1)..end)
                .map(|text| Self(text.trim_ascii()))
        })
    }

    /// The key of a name that every matching element has.
    pub(super) fn key(self) -> Option<u32> {
        parts(split_last(self.0).1).last().map(key_of_part)
    }

    /// The keys that a matching element and its ancestors have between them.
    pub(super) fn needs(self) -> KeySet {
        let mut keys = KeySet::default();
        self.compounds().flat_map(parts).for_each(|part| keys.insert(key_of_part(part)));
        keys
    }

    /// Whether all of it is understood. If not, [`Self::may_match`] tests only what is.
    pub(super) fn is_simple(self) -> bool {
        !self
            .0
            .bytes()
            .any(|byte| matches!(byte, b':' | b'[' | b'+' | b'~' | b'(' | b')' | b'&' | b'*'))
    }

    pub(super) fn specificity(self) -> u32 {
        let weigh = |(sigil, _)| match sigil {
            b'#' => 1 << 16,
            b'.' => 1 << 8,
            _ => 1,
        };
        let conditions = self.0.bytes().filter(|byte| matches!(byte, b':' | b'[')).map(|_| 1 << 8);
        self.compounds().flat_map(parts).map(weigh).chain(conditions).fold(0, u32::saturating_add)
    }

    fn compounds(self) -> impl Iterator<Item = &'c str> {
        self.0.split([' ', '>', '\n', '\t'])
    }

    /// Adds the bytes that it compares to `work`.
    pub(super) fn may_match(self, mut node: Node<'_>, work: &mut usize) -> bool {
        let mut test = |compound: &str, node: Node<'_>| {
            *work += 16 + compound.len();
            parts(compound).all(|(sigil, name)| {
                let is =
                    |actual: &str| actual.bytes().eq(name.bytes().filter(|&byte| byte != b'\\'));
                match sigil {
                    b'.' => node.classes().inspect(|class| *work += class.len()).any(is),
                    b'#' => node.attr("id").is_some_and(is),
                    _ => node.name().eq_ignore_ascii_case(name),
                }
            })
        };
        let (mut rest, subject) = split_last(self.0);
        if !test(subject, node) {
            return false;
        }
        if !self.is_simple() {
            return true;
        }
        while !rest.is_empty() {
            let (before, reach) =
                rest.strip_suffix('>').map_or((rest, usize::MAX), |before| (before, 1));
            let (before, compound) = split_last(before.trim_ascii_end());
            let Some(ancestor) = node.ancestors().take(reach).find(|&each| test(compound, each))
            else {
                return false;
            };
            (rest, node) = (before, ancestor);
        }
        true
    }
}

fn key_of_part((sigil, name): (u8, &str)) -> u32 {
    if name.bytes().any(|byte| byte == b'\\') {
        key(sigil, name.replace('\\', "").as_bytes())
    } else {
        key(sigil, name.as_bytes())
    }
}

/// What comes before the last compound selector, with its combinator, and that compound.
fn split_last(selector: &str) -> (&str, &str) {
    let combinator =
        selector.bytes().rposition(|byte| byte <= b' ' || matches!(byte, b'>' | b'+' | b'~'));
    let (before, compound) = selector.split_at(combinator.map_or(0, |at| at + 1));
    (before.trim_ascii_end(), compound)
}

/// The names of a compound selector with their sigils, up to the first thing that is not a name.
fn parts(mut compound: &str) -> impl Iterator<Item = (u8, &str)> {
    std::iter::from_fn(move || {
        let sigil = compound.bytes().next().filter(|byte| matches!(byte, b'.' | b'#'));
        let text = &compound[usize::from(sigil.is_some())..];
        let mut escaped = false;
        let in_name = |byte: &u8| {
            let plain =
                byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'\\' | 0x80..);
            let was_escaped = escaped;
            escaped = !was_escaped && *byte == b'\\';
            plain || was_escaped
        };
        let (name, rest) = text.split_at(text.bytes().take_while(in_name).count());
        compound = rest;
        (!name.is_empty()).then_some((sigil.unwrap_or(0), name))
    })
}
