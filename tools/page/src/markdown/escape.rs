//! Keeps a page's text from being read as Markdown, with as few backslashes as that takes.

/// What surrounds the text.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// Where the current line's content starts in the output.
    pub(super) line_start: usize,
    pub(super) in_link: bool,
    pub(super) in_cell: bool,
    pub(super) in_heading: bool,
}

const SPECIAL: [bool; 256] = {
    let (mut table, bytes, mut index) = ([false; 256], br"\*`_~<;[](|#", 0);
    while index < bytes.len() {
        table[bytes[index] as usize] = true;
        index += 1;
    }
    table
};

/// Appends `text`, which has no line break and no space at either end.
pub(super) fn push_text(out: &mut String, mut text: &str, place: Place) {
    if !(place.in_cell || place.in_heading)
        && let Some(at) = block_marker(&out[place.line_start..], text)
    {
        out.extend([&text[..at], "\\", &text[at..=at]]);
        text = &text[at + 1..];
    }
    while let Some(at) = text.bytes().position(|byte| SPECIAL[usize::from(byte)]) {
        out.push_str(&text[..at]);
        let (byte, rest) = (text.as_bytes()[at], &text[at + 1..]);
        if is_markup(out, byte, rest, place) {
            out.push('\\');
        }
        out.push(char::from(byte));
        text = rest;
    }
    out.push_str(text);
}

/// Where `text` has the character that would start a block, given what the line holds so far.
fn block_marker(line: &str, text: &str) -> Option<usize> {
    if line.len() > 9 || !line.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let is_marker = match (line.len() + digits, &text.as_bytes()[digits..]) {
        (1..=9, [b'.' | b')', rest @ ..]) => matches!(rest, [] | [b' ', ..]),
        (0, [b'#' | b'-' | b'+', rest @ ..]) => {
            rest.first().is_none_or(|next| b" #-|:".contains(next))
        }
        (0, [first, ..]) => b">=[|~:".contains(first),
        _ => false,
    };
    is_marker.then_some(digits)
}

fn is_markup(out: &str, byte: u8, rest: &str, place: Place) -> bool {
    let (before, after) = (out.chars().next_back(), rest.chars().next());
    match byte {
        b'_' => {
            !(before.is_some_and(char::is_alphanumeric) && after.is_some_and(char::is_alphanumeric))
        }
        b'~' => before != Some(' ') || !after.is_some_and(char::is_alphanumeric),
        b'<' => after != Some(' '),
        b';' => ends_in_reference(out),
        // Brackets make a link only with a parenthesis after them, since no reference is ever defined.
        b'[' | b']' => place.in_link,
        b'(' => before == Some(']'),
        b'|' => place.in_cell,
        b'#' => place.in_heading && before == Some(' ') && after.is_none_or(|after| after == '#'),
        _ => true,
    }
}

/// Whether a semicolon after `text` would complete a character reference.
fn ends_in_reference(text: &str) -> bool {
    text.bytes().rev().take(34).find(|byte| !byte.is_ascii_alphanumeric() && *byte != b'#')
        == Some(b'&')
}

/// The `](address)` that ends a link or an image.
pub(super) fn link_end(address: &str) -> String {
    let mut end = String::with_capacity(address.len() + 3) + "](";
    let mut depth = 0;
    let is_balanced = address.bytes().all(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        (0..3).contains(&depth)
    }) && depth == 0;
    for c in address.chars() {
        match c {
            '(' | ')' if is_balanced => end.push(c),
            '(' | ')' | ' ' | '<' | '>' | '\\' | '|' | '`' => {
                end += &format!("%{:02X}", u32::from(c))
            }
            // A Markdown reader decodes references, which could spell a scheme that was not there.
            ';' if ends_in_reference(&end) => end += "\\;",
            _ => end.push(c),
        }
    }
    end + ")"
}

/// A run of backticks that is longer than any in `code`, and at least `least` long.
pub(super) fn fence(code: &str, least: usize) -> String {
    "`".repeat(code.split(|c| c != '`').map(|run| run.len() + 1).fold(least, usize::max))
}
