//! A tool as a TypeScript signature, which a model reads in fewer tokens than a schema.

use mpp_runtime::core::text::one_line;
use mpp_runtime::definition::portable;
use mpp_runtime::{PackageInfo, Tool};
use serde_json::Value;

const MAX_COMMENT: usize = 600;

pub(super) fn signature(package: &PackageInfo, tool: &Tool) -> String {
    let written = |schema: &Value| type_of(&portable(schema).into(), 0);
    let member = if is_identifier(&tool.name) {
        format!(".{}", tool.name)
    } else {
        format!("[\"{}\"]", tool.name)
    };
    format!(
        "// {}: {}\ntools[\"{}\"]{member}(input: {}): Promise<{}>",
        tool.effect,
        comment(&tool.description),
        package.name(),
        written(&tool.input_schema),
        tool.output_schema.as_ref().map_or_else(|| "any".into(), written),
    )
}

/// `portable` has written out the references, and bounded the depth.
fn type_of(schema: &Value, depth: usize) -> String {
    let union = |items: &Vec<Value>, written: &dyn Fn(&Value) -> String| {
        items.iter().map(written).collect::<Vec<_>>().join(" | ")
    };
    let has_fields = schema["properties"].as_object().is_some_and(|fields| !fields.is_empty());
    match (&schema["enum"], &schema["anyOf"], &schema["type"]) {
        (Value::Array(values), ..) => union(values, &Value::to_string),
        (_, Value::Array(choices), _) if !has_fields => {
            union(choices, &|choice| type_of(choice, depth))
        }
        (.., Value::Array(kinds)) => union(kinds, &|kind| named(kind.as_str(), schema, depth)),
        (.., kind) => named(kind.as_str().or(has_fields.then_some("object")), schema, depth),
    }
}

fn named(kind: Option<&str>, schema: &Value, depth: usize) -> String {
    match kind {
        Some(kind @ ("string" | "number" | "boolean" | "null")) => kind.into(),
        Some("integer") => "number".into(),
        Some("array") => format!("Array<{}>", type_of(&schema["items"], depth)),
        Some("object") => object(schema, depth),
        _ => "any".into(),
    }
}

fn object(schema: &Value, depth: usize) -> String {
    let Some(fields) = schema["properties"].as_object().filter(|fields| !fields.is_empty()) else {
        return format!("Record<string, {}>", type_of(&schema["additionalProperties"], depth));
    };
    let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
    let indent = "  ".repeat(depth);
    let lines = fields.iter().map(|(name, field)| {
        let quoted = Value::from(name.as_str());
        let optional = if required.contains(&quoted) { "" } else { "?" };
        let name = if is_identifier(name) { name.clone() } else { quoted.to_string() };
        let note = field["description"].as_str().map(|text| format!(" // {}", comment(text)));
        let written = type_of(field, depth + 1);
        format!("{indent}  {name}{optional}: {written};{}\n", note.unwrap_or_default())
    });
    format!("{{\n{}{indent}}}", lines.collect::<String>())
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

/// On one line, so that a description cannot pose as another tool's signature.
fn comment(text: &str) -> String {
    format!("{:.MAX_COMMENT$}", one_line(&text.split_whitespace().collect::<Vec<_>>().join(" ")))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_kind_of_schema_has_a_type_and_text_stays_in_its_comment() {
        let schema = json!({
            "required": ["mode"],
            "properties": {
                "mode": { "enum": ["a", 1], "description": "One.\ntools.x()" },
                "x-y": { "type": ["integer", "null"] },
                "rows": { "type": "array", "items": { "properties": { "b": { "type": "boolean" } } } },
                "map": { "type": "object", "additionalProperties": { "anyOf": [{ "type": "string" }, {}] } },
            },
        });
        let expected = "{\n  mode: \"a\" | 1; // One. tools.x()\n  \"x-y\"?: number | null;\n  \
                        rows?: Array<{\n    b?: boolean;\n  }>;\n  map?: Record<string, string | any>;\n}";
        assert_eq!(type_of(&schema, 0), expected);
    }
}
