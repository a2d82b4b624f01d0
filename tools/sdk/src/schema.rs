//! Derives JSON Schemas in the plain subset that every MCP client accepts.

use schemars::generate::SchemaSettings;
use schemars::transform::transform_subschemas;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value};

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Input,
    Output,
}

pub(crate) fn input<T: JsonSchema>() -> Value {
    finish(generator(Side::Input).into_root_schema_for::<T>(), Side::Input)
}

pub(crate) fn output<T: JsonSchema>() -> Option<Value> {
    let schema = finish(generator(Side::Output).into_root_schema_for::<T>(), Side::Output);
    schema.as_object().is_some_and(|keywords| !keywords.is_empty()).then_some(schema)
}

/// Undoes the line wrapping of a doc comment.
pub(crate) fn one_line(doc: &str) -> String {
    doc.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn generator(side: Side) -> SchemaGenerator {
    let mut settings = SchemaSettings::draft2020_12();
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    if side == Side::Input { settings.for_deserialize() } else { settings.for_serialize() }
        .into_generator()
}

fn finish(mut schema: Schema, side: Side) -> Value {
    simplify(&mut schema, side);
    schema.remove("description");
    schema.to_value()
}

fn simplify(schema: &mut Schema, side: Side) {
    transform_subschemas(&mut |inner: &mut Schema| simplify(inner, side), schema);
    let Some(keywords) = schema.as_object_mut() else { return };

    // Strict validators refuse formats that they do not know, such as `uint32`.
    keywords.retain(|keyword, _| keyword != "title" && keyword != "format");
    if let Some(Value::String(description)) = keywords.get_mut("description") {
        *description = one_line(description);
    }
    list_choices(keywords);

    let required = keywords.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    if let Some(Value::Object(properties)) = keywords.get_mut("properties") {
        for (name, property) in properties {
            if let Some(property) =
                property.as_object_mut().filter(|_| !required.iter().any(|known| known == name))
            {
                forbid_null(property);
            }
        }
    }
    let is_object = |kind: &Value| kind == "object" || kind[0] == "object";
    if side == Side::Input && keywords.get("type").is_some_and(is_object) {
        close(keywords);
    }
}

/// Refuses unknown fields, unless the object is a map or has alternative shapes.
fn close(object: &mut Map<String, Value>) {
    if !["additionalProperties", "oneOf", "anyOf"]
        .iter()
        .any(|keyword| object.contains_key(*keyword))
    {
        object.entry("properties").or_insert_with(|| Map::new().into());
        object.insert("additionalProperties".into(), false.into());
    }
}

/// An enum with documented variants is derived as a `oneOf` of constants. Makes it a plain `enum`.
fn list_choices(keywords: &mut Map<String, Value>) {
    let Some(Value::Array(variants)) = keywords.get("oneOf") else { return };
    let mut choices = Vec::new();
    for variant in variants {
        match (&variant["const"], &variant["enum"]) {
            (choice @ Value::String(_), _) => choices.push(choice.clone()),
            (_, Value::Array(some)) if some.iter().all(Value::is_string) => {
                choices.extend_from_slice(some)
            }
            _ => return,
        }
    }
    keywords.shift_remove("oneOf");
    keywords.insert("type".into(), "string".into());
    keywords.insert("enum".into(), choices.into());
}

/// An optional field is left out, never `null`, so that its type is one name and not a list.
fn forbid_null(property: &mut Map<String, Value>) {
    property.retain(|keyword, value| keyword != "default" || !value.is_null());
    if let Some(Value::Array(choices)) = property.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    if let Some(Value::Array(kinds)) = property.get_mut("type") {
        kinds.retain(|kind| kind != "null");
        if let [kind] = kinds.as_slice() {
            property["type"] = kind.clone();
        }
    }
    if let Some(Value::Array(shapes)) = property.get_mut("anyOf") {
        shapes.retain(|shape| shape["type"] != "null");
        if let [Value::Object(shape)] = shapes.as_slice() {
            let shape = shape.clone();
            property.shift_remove("anyOf");
            for (keyword, value) in shape {
                property.entry(keyword).or_insert(value);
            }
        }
    }
}
