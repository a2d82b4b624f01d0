//! From the manifest that an author saved to the valid TOML that a package stores.

use toml_parser::Source;
use toml_parser::lexer::TokenKind::{BasicString, Equals, LiteralString, Whitespace};

use super::MAX_MANIFEST;
use crate::{Result, text};

/// Gives UTF-8 with line feeds, and `network.mode = "…"` for each `network = "…"`.
///
/// The short form cannot stand beside `[permissions.network.allowlist]` in TOML, so it is rewritten
/// before parsing. Working on tokens leaves comments and strings alone, and keeps line numbers.
pub(crate) fn normalize(bytes: &[u8]) -> Result<String> {
    MAX_MANIFEST.admit("the manifest", bytes.len())?;
    let mut source = text::decode(bytes)?.replace("\r\n", "\n");
    let tokens: Vec<_> =
        Source::new(&source).lex().filter(|token| token.kind() != Whitespace).collect();
    for [key, equals, value] in tokens.array_windows().rev() {
        let name = source[key.span().start()..key.span().end()].trim_matches(['"', '\'']);
        if name == "network"
            && equals.kind() == Equals
            && matches!(value.kind(), BasicString | LiteralString)
        {
            source.insert_str(key.span().end(), ".mode");
        }
    }
    Ok(source)
}
