//! An envelope as a tool result: the same facts as text for a model and as JSON for a program.

use std::fmt::Write;

use mpp_runtime::{Code, Envelope, Error};
use rmcp::model::{CallToolResponse, CallToolResult, ContentBlock, ErrorData, JsonObject};
use serde_json::value::to_raw_value;
use serde_json::{Value, json};

/// Keys of `meta` that would cost a model tokens and tell it nothing.
const FOR_PROGRAMS: [&str; 3] = ["elapsed_ms", "sha256", "content_length"];

/// The result whose `structuredContent` is this envelope.
pub fn render(Envelope { result, meta }: Envelope) -> CallToolResult {
    let data = result.and_then(|data| {
        serde_json::from_str::<Value>(data.get()).map_err(|error| {
            Error::new(Code::INVALID_OUTPUT, format!("the tool's data cannot be sent: {error}"))
        })
    });
    let (mut result, status, (key, value)) = match data {
        Ok(data) => {
            let text = ContentBlock::text(success(&data, &meta));
            (CallToolResult::success(vec![text]), "ok", ("data", data))
        }
        Err(error) => {
            let text = ContentBlock::text(failure(&error) + &facts("\n", &meta, ""));
            (CallToolResult::error(vec![text]), "error", ("error", json!(error)))
        }
    };
    // Not by `json!`, which would copy the data.
    let envelope = [("status", status.into()), (key, value), ("meta", meta.into())];
    result.structured_content = Some(envelope.into_iter().collect());
    result
}

/// A failure is a tool's result. Only a name that is not offered, and so has no answer, is the protocol's error.
pub(crate) fn respond(
    name: &str,
    answer: Result<Option<CallToolResponse>, Error>,
) -> Result<CallToolResponse, ErrorData> {
    answer
        .unwrap_or_else(|error| Some(render(error.into()).into()))
        .ok_or_else(|| ErrorData::invalid_params(format!("there is no tool {name:.64}"), None))
}

/// The envelope of one of the server's own tools.
pub(crate) fn success_with(data: Value) -> Envelope {
    let result = to_raw_value(&data).map_err(|error| Error::new(Code::CRASHED, error.to_string()));
    Envelope { result, meta: JsonObject::new() }
}

pub(crate) fn failure(error: &Error) -> String {
    let hint = error.hint.as_ref().map(|hint| format!("\nhint: {hint}")).unwrap_or_default();
    format!("error ({}): {error}{hint}", error.code)
}

/// Strings are written as they are, since a model reads escaped text less well. `meta` comes first, where
/// no text in the data can pose as it.
fn success(data: &Value, meta: &JsonObject) -> String {
    let mut text = facts("", meta, "\n");
    match data {
        Value::String(string) => text += string,
        Value::Object(fields) if !fields.is_empty() => {
            for (name, value) in fields {
                // Writing to a string cannot fail.
                let _ = match value.as_str() {
                    Some(lines) if lines.contains('\n') => write!(text, "{name}:\n{lines}\n\n"),
                    Some(line) if !line.is_empty() => writeln!(text, "{name}: {line}"),
                    _ => writeln!(text, "{name}: {value}"),
                };
            }
            text.truncate(text.trim_end_matches('\n').len());
        }
        other => text += &other.to_string(),
    }
    if let Some(offset) = meta.get("next_offset").and_then(Value::as_u64) {
        text += &format!("\n\n[There is more: call again with offset {offset}.]");
    }
    text
}

fn facts(before: &str, meta: &JsonObject, after: &str) -> String {
    let mut meta = meta.clone();
    meta.retain(|key, _| !FOR_PROGRAMS.contains(&&**key));
    if meta.is_empty() {
        String::new()
    } else {
        format!("{before}meta: {}{after}", Value::from(meta))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::value::RawValue;

    use super::*;

    fn rendered(data: &str, meta: Value) -> (String, Value) {
        let result = Ok(RawValue::from_string(data.into()).unwrap());
        let envelope = Envelope { result, meta: meta.as_object().unwrap().clone() };
        let result = render(envelope);
        (result.content[0].as_text().unwrap().text.clone(), result.structured_content.unwrap())
    }

    #[test]
    fn text_is_not_escaped_and_says_how_to_go_on() {
        let data =
            json!({ "title": "Tides", "markdown": "# \"High\"\n\nNoon", "rows": [1], "by": "" });
        let meta = json!({ "elapsed_ms": 3, "next_offset": 9 });
        let (text, envelope) = rendered(&data.to_string(), meta.clone());
        assert_eq!(
            text,
            "meta: {\"next_offset\":9}\ntitle: Tides\nmarkdown:\n# \"High\"\n\nNoon\n\nrows: [1]\n\
             by: \"\"\n\n[There is more: call again with offset 9.]"
        );
        assert_eq!(envelope, json!({ "status": "ok", "data": data, "meta": meta }));
    }

    #[test]
    fn data_of_any_type_has_text() {
        for (data, text) in [("{}", "{}"), ("null", "null"), ("[1]", "[1]"), (r#""a\nb""#, "a\nb")]
        {
            assert_eq!(rendered(data, json!({})).0, text);
        }
    }

    #[test]
    fn data_that_is_too_deep_is_the_tools_failure() {
        let (_, envelope) = rendered(&("[".repeat(5000) + &"]".repeat(5000)), json!({}));
        assert_eq!(envelope["error"]["code"], "invalid_output");
    }
}
