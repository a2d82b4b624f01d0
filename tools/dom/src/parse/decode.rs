//! Turns source text into what it stands for: character references, line ends and NULs.

use html5ever::data::{C1_REPLACEMENTS, NAMED_ENTITIES};
use memchr::memchr3;

/// The longest name that may go without its semicolon, such as `middot`.
const LONGEST_LEGACY_NAME: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    /// HTML text, which drops NULs.
    Text,
    /// The text of a title, a text area or SVG, which replaces them.
    Escapable,
    Attribute,
    /// Text in which `&` is itself.
    Literal,
}

pub(super) fn decode(mut text: &str, context: Context, out: &mut String) {
    while let Some(at) = memchr3(b'&', b'\r', 0, text.as_bytes()) {
        out.push_str(&text[..at]);
        let special = text.as_bytes()[at];
        text = &text[at + 1..];
        match special {
            b'\r' if text.starts_with('\n') => {}
            b'\r' => out.push('\n'),
            0 if context == Context::Text => {}
            0 => out.push(char::REPLACEMENT_CHARACTER),
            _ => match reference(text, context) {
                Some((first, second, length)) => {
                    out.push(first);
                    out.extend(second);
                    text = &text[length..];
                }
                None => out.push('&'),
            },
        }
    }
    out.push_str(text);
}

/// The one or two characters that the text after an `&` names, and the length of that name.
fn reference(text: &str, context: Context) -> Option<(char, Option<char>, usize)> {
    let (character, length) = match text.as_bytes() {
        _ if context == Context::Literal => return None,
        [b'a', b'm', b'p', b';', ..] => ('&', 4),
        [b'q', b'u', b'o', b't', b';', ..] => ('"', 5),
        [b'n', b'b', b's', b'p', b';', ..] => ('\u{a0}', 5),
        [b'l', b't', b';', ..] => ('<', 3),
        [b'g', b't', b';', ..] => ('>', 3),
        [b'#', b'x' | b'X', ..] => numeric(text, 2, 16)?,
        [b'#', ..] => numeric(text, 1, 10)?,
        _ => return named(text, context),
    };
    Some((character, None, length))
}

fn numeric(text: &str, start: usize, radix: u32) -> Option<(char, usize)> {
    let digits = text.bytes().skip(start).map_while(|byte| char::from(byte).to_digit(radix));
    let (value, end) = digits.fold((0u32, start), |(value, end), digit| {
        (value.saturating_mul(radix).saturating_add(digit), end + 1)
    });
    let character = match value {
        0 => None,
        0x80..=0x9f => C1_REPLACEMENTS[value as usize - 0x80].or(char::from_u32(value)),
        _ => char::from_u32(value),
    };
    let length = end + usize::from(text[end..].starts_with(';'));
    (end > start).then_some((character.unwrap_or(char::REPLACEMENT_CHARACTER), length))
}

fn named(text: &str, context: Context) -> Option<(char, Option<char>, usize)> {
    // The table also holds every prefix of a name, with NUL for its value.
    let character = |code| char::from_u32(code).filter(|&character| character != '\0');
    let look_up = |length| {
        let &(first, second) = NAMED_ENTITIES.get(&text[..length])?;
        Some((character(first)?, character(second), length))
    };
    let letters = text.bytes().take_while(u8::is_ascii_alphanumeric).count();
    let next = text.as_bytes().get(letters);
    if next == Some(&b';')
        && let Some(found) = look_up(letters + 1)
    {
        return Some(found);
    }
    match context {
        Context::Attribute if next == Some(&b'=') => None,
        Context::Attribute => look_up(letters),
        _ => (2..=letters.min(LONGEST_LEGACY_NAME)).rev().find_map(look_up),
    }
}
