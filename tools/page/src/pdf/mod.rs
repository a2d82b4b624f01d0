//! The text of a PDF. hayro reads the file and its fonts; this follows where each glyph is drawn.

mod damage;
mod interpreter;
mod layout;
mod state;

use encoding_rs::WINDOWS_1252;
use hayro_syntax::{LoadPdfError, Pdf};
use interpreter::Interpreter;
use mpp_dom::strip_invisible;
use mpp_sdk::{Error, Meta, Result};

use crate::source::unsupported;
use crate::{Allowance, Byline, text};

/// The file's title and text. Its byline and count of pages go to `meta`.
pub(crate) fn read(file: Vec<u8>, meta: &mut Meta) -> Result<(String, String)> {
    let damaged = || Error::new("damaged_pdf", "the PDF is damaged: its pages cannot be found");
    if damage::is_beyond_repair(&file) {
        return Err(damaged());
    }
    let pdf = Pdf::new(file).map_err(|error| match error {
        LoadPdfError::Decryption(_) => unsupported("the PDF needs a password"),
        LoadPdfError::Invalid => damaged(),
    })?;

    let mut pages_without_text = 0;
    let (mut interpreter, mut text) = (Interpreter::default(), String::new());
    for page in pdf.pages().iter() {
        let page = interpreter.page(page)?;
        pages_without_text += usize::from(page.is_empty());
        text.extend([
            if text.is_empty() || page.is_empty() { "" } else { "\n\n" },
            &strip_invisible(&page),
        ]);
        Allowance::default().check(text.len())?;
    }
    if text.is_empty() {
        return Err(unsupported(
            "the PDF has no text that can be read: it may be a scan, or damaged",
        ));
    }

    let info = pdf.metadata();
    let date = info
        .creation_date
        .map(|date| format!("{:04}-{:02}-{:02}", date.year, date.month, date.day));
    meta.set("pages", pdf.pages().len());
    meta.set("pages_without_text", pages_without_text);
    let author = info.author.as_deref().and_then(text_string);
    Byline { author, date, language: None }.add_to(meta);
    Ok((info.title.as_deref().and_then(text_string).unwrap_or_default(), text))
}

/// A text string has a byte order mark, or is in PDFDocEncoding, whose letters are those of Latin-1.
fn text_string(bytes: &[u8]) -> Option<String> {
    let text = text::collapse(&strip_invisible(&WINDOWS_1252.decode(bytes).0));
    (!text.is_empty()).then(|| text::clip(text, 500))
}
