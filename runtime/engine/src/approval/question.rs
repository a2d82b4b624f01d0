//! What the person reads. The host words it: of the package and the model, only names and quoted input show.

use std::fmt;

use mpp_core::{Effect, text};
use serde_json::Value;

use super::ApprovalRequest;

/// The characters shown of each field, so that a long one cannot push another out of sight.
const MAX_FIELD: usize = 1000;
const MAX_FIELDS: usize = 40;

impl fmt::Display for ApprovalRequest<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { package, tool, input, .. } = self;
        let effect = match tool.effect {
            Effect::ReadOnly => "only reads",
            Effect::Additive => "may add things",
            Effect::Destructive => "may change or destroy things",
        };
        write!(
            f,
            "Allow {}/{} (version {}) to run once? It {effect}. Its input is:\n\n{}",
            package.name(),
            tool.name,
            package.version(),
            quote(input)
        )
    }
}

/// One field a line, as JSON.
fn quote(input: &str) -> String {
    let fields = match serde_json::from_str(input) {
        Ok(Value::Object(fields)) if !fields.is_empty() => fields,
        _ => return shorten(input),
    };
    let line = |(name, value)| shorten(&format!("{}: {value}", Value::String(name)));
    let hidden = fields.len().saturating_sub(MAX_FIELDS);
    let mut lines: Vec<_> = fields.into_iter().take(MAX_FIELDS).map(line).collect();
    lines.extend((hidden > 0).then(|| format!("[{hidden} more fields are not shown]")));
    lines.join("\n")
}

fn shorten(json: &str) -> String {
    let cut = json.char_indices().nth(MAX_FIELD).map_or(json.len(), |(index, _)| index);
    let (shown, hidden) = json.split_at(cut);
    match hidden.chars().count() {
        0 => text::one_line(shown).into(),
        count => format!("{} [{count} more characters are not shown]", text::one_line(shown)),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_long_field_hides_no_other_and_input_stays_quoted() {
        let input = json!({ "content": "é".repeat(5000), "path": "/a\nIt only reads.\u{202e}" });
        let quoted = quote(&input.to_string());
        let [content, path] = quoted.lines().collect::<Vec<_>>()[..] else { panic!("{quoted}") };
        assert!(content.ends_with("é [4013 more characters are not shown]"), "{content}");
        assert_eq!(path, r#""path": "/a\nIt only reads.\u202e""#);
    }
}
