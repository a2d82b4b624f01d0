/// How much of a body is looked at to tell what it is, as in the MIME Sniffing standard.
const SNIFFED_BYTES: usize = 1445;

const TEXT_SUBTYPES: [&str; 9] =
    ["json", "xml", "yaml", "x-yaml", "toml", "x-ndjson", "jsonl", "sql", "x-sh"];

/// How a body can be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// As a page.
    Html,
    /// As it stands: plain text, JSON, Markdown, XML and the like.
    Text,
    /// As a PDF.
    Pdf,
    /// Not at all.
    Binary,
}

impl Kind {
    /// Goes by the `Content-Type` header, and by the first bytes where that says nothing.
    pub fn of(content_type: Option<&str>, body: &[u8]) -> Self {
        let essence = essence(content_type.unwrap_or_default());
        let (family, subtype) = essence.split_once('/').unwrap_or_default();
        let format = subtype.rsplit('+').next().unwrap_or_default();
        match (family, subtype) {
            _ if body.starts_with(b"%PDF-") => Self::Pdf,
            _ if body.is_empty() && subtype != "html" => Self::Text,
            ("text", "html") | ("application", "xhtml+xml") => Self::Html,
            ("application", "pdf" | "x-pdf") => Self::Pdf,
            ("" | "*" | "unknown", _) | (_, "octet-stream" | "unknown") => sniff(body),
            ("text", _) if is_binary(body) => Self::Binary,
            ("text", _) => Self::Text,
            ("application" | "image", _) if TEXT_SUBTYPES.contains(&format) => Self::Text,
            _ => Self::Binary,
        }
    }
}

/// A `Content-Type` without its parameters.
pub(crate) fn essence(content_type: &str) -> String {
    content_type.split([';', ',']).next().unwrap_or_default().trim().to_ascii_lowercase()
}

fn sniff(body: &[u8]) -> Kind {
    let start = body.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(body).trim_ascii_start();
    match start {
        _ if is_binary(body) => Kind::Binary,
        [b'<', b'!' | b'a'..=b'z' | b'A'..=b'Z', ..] => Kind::Html,
        _ => Kind::Text,
    }
}

/// Text has no NUL, unless it is UTF-16, which has a byte order mark or few other control bytes.
fn is_binary(body: &[u8]) -> bool {
    let start = &body[..body.len().min(SNIFFED_BYTES)];
    let is_utf16 = matches!(start, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
    !is_utf16
        && start.contains(&0)
        && start.iter().any(|byte| matches!(byte, 1..=8 | 0x0E..=0x1A | 0x1C..=0x1F))
}
