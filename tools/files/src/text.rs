//! A file's text apart from the way it was saved, so that an edit saves it the same way.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use mpp_sdk::{Error, Result};

#[derive(Clone, Copy, Default)]
pub(crate) struct Form {
    /// The encoding that a byte order mark announced.
    marked: Option<&'static Encoding>,
    /// Absent if the file has no line end, or both kinds. Its text is then taken as it is.
    line_end: Option<&'static str>,
}

/// The text, with line feeds if all its lines ended in CRLF.
pub(crate) fn decode<'a>(path: &str, bytes: &'a [u8]) -> Result<(Cow<'a, str>, Form)> {
    let (text, _, malformed) = UTF_8.decode(bytes);
    if malformed || text.contains('\0') {
        return Err(Error::new(
            "unsupported_content",
            format!("{path} is not UTF-8 or UTF-16 text"),
        ));
    }
    let feeds = memchr::memchr_iter(b'\n', text.as_bytes()).count();
    let line_end = match memchr::memmem::find_iter(text.as_bytes(), "\r\n").count() {
        _ if feeds == 0 => None,
        0 => Some("\n"),
        // With a stray CR before a CRLF, the way back would be ambiguous.
        pairs if pairs == feeds && !text.contains("\r\r\n") => Some("\r\n"),
        _ => None,
    };
    let form = Form { marked: Encoding::for_bom(bytes).map(|(encoding, _)| encoding), line_end };
    Ok((if line_end == Some("\r\n") { text.replace("\r\n", "\n").into() } else { text }, form))
}

impl Form {
    /// A caller's text, with its line ends as [`decode`] gave the file's.
    pub(crate) fn align(self, text: &str) -> Cow<'_, str> {
        if self.line_end.is_some() && text.contains("\r\n") {
            text.replace("\r\n", "\n").into()
        } else {
            text.into()
        }
    }

    pub(crate) fn encode(self, text: Cow<'_, str>) -> Vec<u8> {
        let mut text = if self.line_end == Some("\r\n") {
            text.replace('\n', "\r\n")
        } else {
            text.into_owned()
        };
        if self.marked.is_some() {
            text.insert(0, '\u{feff}');
        }
        match self.marked {
            Some(encoding) if encoding == UTF_16LE => {
                text.encode_utf16().flat_map(u16::to_le_bytes).collect()
            }
            Some(encoding) if encoding == UTF_16BE => {
                text.encode_utf16().flat_map(u16::to_be_bytes).collect()
            }
            _ => text.into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_not_edited_is_saved_as_it_was() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let parts =
                (0..random.usize(..6)).map(|_| ["a", "é", "\n", "\r\n", "\r"][random.usize(..5)]);
            let text: String = parts.collect();
            let marked = [None, Some(UTF_8), Some(UTF_16LE), Some(UTF_16BE)][random.usize(..4)];
            let saved = Form { marked, line_end: None }.encode(text.as_str().into());
            let (decoded, form) = decode("", &saved).unwrap();
            assert_eq!(form.encode(form.align(&decoded)), saved, "{text:?}");
        }
    }
}
