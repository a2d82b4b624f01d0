//! Reads a doctype, from which the tree builder decides on quirks mode.

use html5ever::tokenizer::Doctype;

/// `text` is what stands between `<!doctype` and `>`.
pub(super) fn parse(text: &str) -> Doctype {
    let text = text.trim_ascii();
    let (name, rest) = text.split_once(|c: char| c.is_ascii_whitespace()).unwrap_or((text, ""));
    let mut doctype =
        Doctype { name: Some(name.to_ascii_lowercase().into()), ..Doctype::default() };
    doctype.force_quirks =
        !rest.is_empty() && read_identifiers(rest.trim_ascii_start(), &mut doctype).is_none();
    doctype
}

fn read_identifiers(text: &str, doctype: &mut Doctype) -> Option<()> {
    let (keyword, mut rest) = text.split_at_checked("public".len())?;
    if keyword.eq_ignore_ascii_case("public") {
        let (id, after) = quoted(rest)?;
        doctype.public_id = Some(id.into());
        if after.is_empty() {
            return Some(());
        }
        rest = after;
    } else if !keyword.eq_ignore_ascii_case("system") {
        return None;
    }
    doctype.system_id = Some(quoted(rest)?.0.into());
    Some(())
}

fn quoted(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_ascii_start();
    ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.split_once(quote))
}
