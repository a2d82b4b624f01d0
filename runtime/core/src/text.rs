//! Text on its way in from files that people type, and out to their terminals.

use std::borrow::Cow;

use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// Reads UTF-8, or the UTF-16 that a byte order mark announces.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        (_, encoding, true) => {
            Err(Error::invalid(format!("the text is not valid {}", encoding.name()))
                .with_hint("save it as UTF-8"))
        }
    }
}

/// Reads TOML, with an error that gives the line. It leaves the line's text out, which may hold a password.
pub fn from_toml<T: DeserializeOwned>(text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let number = before.matches('\n').count();
        let has_false_space = text.lines().nth(number).is_some_and(|line| line.contains('\u{a0}'));
        let unseen = if has_false_space { " (the line has a no-break space)" } else { "" };
        Error::invalid(format!("line {}: {}{unseen}", number + 1, error.message()))
    })
}

/// Spells out the characters that could move a terminal's cursor or reorder its text. Line feeds and tabs stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    escape(text, |c| is_active(c) && !matches!(c, '\n' | '\t'))
}

/// As [`printable`], but kept to one line, so that it cannot pose as the lines around it.
pub fn one_line(text: &str) -> Cow<'_, str> {
    escape(text, is_active)
}

fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The `\uXXXX` form is JSON's too, so that escaping JSON text keeps its value.
fn escape(text: &str, unsafe_char: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&unsafe_char) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if unsafe_char(c) {
            escaped.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            escaped.push(c);
        }
    }
    escaped.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_are_spelled_out() {
        assert_eq!(
            printable("a\x1b[2J\u{9b}\r\u{202e}é\n\tb"),
            "a\\u001b[2J\\u009b\\u000d\\u202eé\n\tb"
        );
        assert_eq!(one_line("a\n✓ b"), "a\\u000a✓ b");
    }

    #[test]
    fn a_space_that_only_looks_like_one_is_named() {
        let cause = |text| from_toml::<toml::Table>(text).unwrap_err().message;
        assert!(cause("a = 1\nb\u{a0}= 2").ends_with("(the line has a no-break space)"));
        assert!(!cause("a = '\u{a0}'\nb").contains("no-break"));
    }

    #[test]
    fn byte_order_marks_are_honoured_and_other_encodings_named() {
        assert_eq!(decode(b"\xef\xbb\xbfa").unwrap(), "a");
        assert_eq!(decode(b"\xff\xfea\0").unwrap(), "a");
        assert!(decode(b"caf\xe9").unwrap_err().message.contains("UTF-8"));
    }
}
