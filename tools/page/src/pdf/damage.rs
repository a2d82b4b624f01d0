//! hayro repairs a damaged file by parsing from each `obj` that it finds. An object that never ends
//! is read to the end of the file, so a file with many of them would take quadratic time.

use memchr::memmem;

/// More than damage in transit leaves, and than binary data imitates by chance.
const MAX_ENDLESS_OBJECTS: usize = 50;

/// Whether too many objects open a string, an array, a dictionary or a stream and never close it.
pub(super) fn is_beyond_repair(file: &[u8]) -> bool {
    let follows_number =
        |at: &usize| file[..*at].trim_ascii_end().last().is_some_and(u8::is_ascii_digit);
    let mut starts = memmem::find_iter(file, b"obj").filter(follows_number).peekable();
    let objects = std::iter::from_fn(|| {
        Some(&file[starts.next()?..starts.peek().copied().unwrap_or(file.len())])
    });
    objects.filter(|object| is_endless(object)).nth(MAX_ENDLESS_OBJECTS).is_some()
}

fn is_endless(object: &[u8]) -> bool {
    let (mut strings, mut brackets, mut rest) = (0_usize, 0_usize, object);
    while let [byte, after @ ..] = rest {
        match byte {
            b'\\' if strings > 0 => rest = after,
            b'(' => strings += 1,
            b')' => strings = strings.saturating_sub(1),
            _ if strings > 0 => {}
            b'[' | b'<' => brackets += 1,
            b']' | b'>' => brackets = brackets.saturating_sub(1),
            b's' if brackets == 0 && rest.starts_with(b"stream") => {
                return memmem::rfind(rest, b"endstream").is_none();
            }
            b'e' if brackets == 0 && rest.starts_with(b"endobj") => return false,
            _ => {}
        }
        rest = rest.get(1..).unwrap_or_default();
    }
    strings + brackets > 0
}
