//! Rewrites a JSON Schema in the few keywords that all clients know.
//!
//! The result accepts all that the original does, because clients check results against it.

use std::collections::HashSet;

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::JsonObject;

/// Keywords that mean the same everywhere, and hold no schema.
const KEPT: [&str; 11] = [
    "type",
    "description",
    "enum",
    "default",
    "required",
    "minimum",
    "maximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
];
/// Keywords that some client refuses or reads in its own way, and that a model should still know of.
const NOTED: [&str; 6] =
    ["format", "pattern", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "uniqueItems"];
/// References can make a small schema stand for a huge one. Past these, a part accepts anything.
const MAX_DEPTH: usize = 24;
const MAX_BYTES: usize = 128 << 10;
/// Charged for each subschema, so that the bytes also bound their number.
const SCHEMA_COST: usize = 32;

/// The schema in the keywords that all clients know, with its references written out.
pub fn portable(schema: &Value) -> JsonObject {
    let dialect = schema["$schema"].as_str().unwrap_or_default();
    let mut rewriter = Rewriter {
        references_stand_alone: dialect.contains("/draft-0"),
        ancestors: Vec::new(),
        bytes_left: MAX_BYTES,
    };
    rewriter.rewrite(schema, schema)
}

struct Rewriter<'a> {
    /// Up to draft 7, the keywords beside a `$ref` do not count.
    references_stand_alone: bool,
    ancestors: Vec<&'a Value>,
    bytes_left: usize,
}

impl<'a> Rewriter<'a> {
    /// `root` is what the schema's references start from.
    fn rewrite(&mut self, schema: &'a Value, root: &'a Value) -> JsonObject {
        let Some(keywords) = schema.as_object().filter(|_| self.afford(SCHEMA_COST)) else {
            return JsonObject::new();
        };
        let recurs = self.ancestors.iter().any(|ancestor| std::ptr::eq(*ancestor, schema));
        let reference = schema["$ref"].as_str();
        let ignored = reference.is_some() && self.references_stand_alone;
        let mut result = if ignored { JsonObject::new() } else { self.plain_keywords(keywords) };
        if !recurs && self.ancestors.len() < MAX_DEPTH {
            let has_id = schema["$id"].as_str().is_some_and(|id| !id.starts_with('#'));
            let root = if has_id && !ignored { schema } else { root };
            self.ancestors.push(schema);
            if !ignored {
                self.add_members(&mut result, schema, root);
                self.add_combinations(&mut result, keywords, root);
            }
            if let Some(target) = reference.and_then(|reference| resolve(reference, root)) {
                merge(&mut result, self.rewrite(target, root));
            }
            self.ancestors.pop();
        }
        // Some clients refuse an array that does not say what it holds.
        if result.get("type").is_some_and(|kind| kind == "array")
            || list(&result, "type").contains(&"array".into())
        {
            result.entry("items").or_insert_with(|| json!({}));
        }
        result
    }

    fn plain_keywords(&mut self, keywords: &JsonObject) -> JsonObject {
        let (mut result, mut notes) = (JsonObject::new(), Vec::new());
        for (name, value) in keywords {
            let (kept, noted) = (KEPT.contains(&&**name), NOTED.contains(&&**name));
            if !(kept || noted || name == "const") || !self.afford(value.to_string().len()) {
                continue;
            }
            if kept {
                result.insert(name.clone(), value.clone());
            } else if noted {
                notes.push(format!("{name}: {value}"));
            } else {
                result.insert("enum".into(), json!([value]));
            }
        }
        if !notes.is_empty() {
            add_note(&mut result, &format!("({})", notes.join(", ")));
        }
        result
    }

    /// What an object or an array holds.
    fn add_members(&mut self, result: &mut JsonObject, schema: &'a Value, root: &'a Value) {
        let mut all_named = schema.get("patternProperties").is_none();
        if let Some(properties) = schema["properties"].as_object() {
            let mut rewritten = JsonObject::new();
            for (name, property) in properties.iter().filter(|(_, property)| **property != false) {
                if !self.afford(name.len() + SCHEMA_COST) {
                    all_named = false;
                    break;
                }
                rewritten.insert(name.clone(), self.rewrite(property, root).into());
            }
            result.insert("properties".into(), rewritten.into());
        }
        if let Some(others) = schema.get("additionalProperties").filter(|_| all_named) {
            let others = if others.is_boolean() {
                others.clone()
            } else {
                self.rewrite(others, root).into()
            };
            result.insert("additionalProperties".into(), others);
        }
        match schema["prefixItems"].as_array().or(schema["items"].as_array()) {
            Some(places) => {
                let places = Value::from(self.rewrite_each(places, root));
                add_note(result, &format!("Its first items are, in order: {places}"));
            }
            None if schema["items"].is_object() => {
                result.insert("items".into(), self.rewrite(&schema["items"], root).into());
            }
            None => {}
        }
    }

    fn add_combinations(
        &mut self,
        result: &mut JsonObject,
        keywords: &'a JsonObject,
        root: &'a Value,
    ) {
        let choices = ["anyOf", "oneOf"].map(|name| list(keywords, name));
        if let Some(choices) = choices.into_iter().find(|choices| !choices.is_empty()) {
            let rewritten = self.rewrite_each(choices, root);
            if rewritten.len() == choices.len() {
                result.insert("anyOf".into(), rewritten.into());
            }
        }
        for part in self.rewrite_each(list(keywords, "allOf"), root) {
            merge(result, part);
        }
    }

    /// As many as there are bytes left for.
    fn rewrite_each(&mut self, schemas: &'a [Value], root: &'a Value) -> Vec<JsonObject> {
        let rewrite = |schema| self.afford(SCHEMA_COST).then(|| self.rewrite(schema, root));
        schemas.iter().map_while(rewrite).collect()
    }

    fn afford(&mut self, bytes: usize) -> bool {
        self.bytes_left = self.bytes_left.saturating_sub(bytes);
        self.bytes_left > 0
    }
}

/// Follows a JSON pointer. A reference by name is not followed, and so accepts anything.
fn resolve<'a>(reference: &str, root: &'a Value) -> Option<&'a Value> {
    root.pointer(&percent_decode_str(reference.strip_prefix('#')?).decode_utf8().ok()?)
}

/// Adds the rules of `other` that `schema` has no rule in place of.
pub(super) fn merge(schema: &mut JsonObject, other: JsonObject) {
    for (keyword, theirs) in other {
        match (&*keyword, schema.get_mut(&keyword), theirs) {
            ("properties", Some(Value::Object(ours)), Value::Object(theirs)) => {
                for (name, theirs) in theirs {
                    let ours = ours.entry(name).or_insert_with(|| json!({}));
                    if let (Value::Object(ours), Value::Object(theirs)) = (ours, theirs) {
                        merge(ours, theirs);
                    }
                }
            }
            ("items", Some(Value::Object(ours)), Value::Object(theirs)) => merge(ours, theirs),
            ("required", Some(Value::Array(ours)), Value::Array(mut theirs)) => {
                let known: HashSet<_> = ours.iter().collect();
                theirs.retain(|name| !known.contains(name));
                ours.extend(theirs);
            }
            (_, Some(_), _) => {}
            (_, None, theirs) => drop(schema.insert(keyword, theirs)),
        }
    }
}

pub(super) fn add_note(schema: &mut JsonObject, note: &str) {
    let description = schema.get("description").and_then(Value::as_str);
    let description = description.map_or_else(|| note.into(), |text| format!("{text} {note}"));
    schema.insert("description".into(), description.into());
}

/// A keyword's items, or none if it is not a list.
pub(super) fn list<'a>(schema: &'a JsonObject, keyword: &str) -> &'a [Value] {
    schema.get(keyword).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}
