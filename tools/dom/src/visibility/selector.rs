//! Simple selectors: names, classes and ids, joined by descendant and child combinators.

use crate::Node;

/// A number for a class (`.`), an id (`#`) or an element name, to look rules up by.
/// It reads only a few bytes, since every class of every element needs one.
#[inline]
pub(super) fn key(sigil: u8, name: &[u8]) -> u32 {
    let byte = |at: usize| u32::from(name.get(at).map_or(0, |byte| byte | 0x20));
    let length = name.len();
    let sample = byte(0)
        | byte(length / 2) << 8
        | byte(length.wrapping_sub(2)) << 16
        | byte(length.wrapping_sub(1)) << 24;
    (sample ^ (length as u32) << 5 ^ u32::from(sigil) << 13).wrapping_mul(0x9e37_79b1)
}

/// The keys of all the rules that might match an element.
#[inline]
pub(super) fn keys_of<'d>(
    name: &'d str,
    id: &'d str,
    class: &'d str,
) -> impl Iterator<Item = u32> + 'd {
    let classes = class.as_bytes().split(|&byte| byte <= b' ').map(|class| key(b'.', class));
    classes.chain([key(b'#', id.as_bytes()), key(0, name.as_bytes())])
}

/// One selector from a rule's list.
#[derive(Clone, Copy)]
pub(super) struct Selector<'c>(pub(super) &'c str);

impl<'c> Selector<'c> {
    /// The key of a name that every matching element has.
    pub(super) fn key(self) -> Option<u32> {
        let (_, subject) = split_last(self.0);
        let (sigil, name) = parts(subject).last()?;
        Some(if name.contains('\\') {
            key(sigil, name.replace('\\', "").as_bytes())
        } else {
            key(sigil, name.as_bytes())
        })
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
        self.0
            .split([' ', '>'])
            .flat_map(parts)
            .map(weigh)
            .chain(conditions)
            .fold(0, u32::saturating_add)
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
