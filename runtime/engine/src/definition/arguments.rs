//! A tool's input as the named arguments that a model gives.

use mpp_core::{Error, Result};
use serde_json::{Value, json};

use super::JsonObject;
use super::portable::{add_note, list, merge, portable};

/// The argument that holds an input which cannot be the arguments itself.
const WRAPPER: &str = "input";

/// How a call's arguments stand to the tool's input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// They are the input.
    Plain,
    /// The one argument `input` is.
    Wrapped,
}

impl Shape {
    /// The tool's input, as JSON text.
    pub fn input(self, mut arguments: JsonObject) -> Result<String> {
        let input = match self {
            Self::Plain => arguments.into(),
            Self::Wrapped => {
                arguments.remove(WRAPPER).filter(|_| arguments.is_empty()).ok_or_else(|| {
                    Error::invalid(format!("this tool takes one argument, {WRAPPER:?}"))
                })?
            }
        };
        serde_json::to_string(&input).map_err(|error| Error::invalid(error.to_string()))
    }
}

/// An input schema as arguments: an object with properties, and no choice at its top.
pub fn parameters(schema: &Value) -> (JsonObject, Shape) {
    let schema = portable(schema);
    match as_arguments(schema.clone()) {
        Some(arguments) => (arguments, Shape::Plain),
        None => {
            let wrapper = json!({
                "type": "object",
                "properties": { WRAPPER: schema },
                "required": [WRAPPER],
                "additionalProperties": false,
            });
            (object(wrapper), Shape::Wrapped)
        }
    }
}

/// The schema as one object, unless it takes other values or has a name that some model's API refuses.
fn as_arguments(mut schema: JsonObject) -> Option<JsonObject> {
    let is_object = schema.get("type").is_some_and(|kind| kind == "object");
    if (schema.contains_key("type") && !is_object) || schema.contains_key("enum") {
        return None;
    }
    if let Some(Value::Array(choices)) = schema.shift_remove("anyOf") {
        let choices =
            choices.into_iter().map(object).map(as_arguments).collect::<Option<Vec<_>>>()?;
        merge(&mut schema, any_of(&choices));
        let needs = choices.iter().map(|choice| Value::from(list(choice, "required")).to_string());
        let mut needs: Vec<_> = needs.collect();
        needs.dedup();
        if needs.len() > 1 {
            add_note(&mut schema, &format!("Give {}.", needs.join(" or ")));
        }
    }
    schema.insert("type".into(), "object".into());
    let properties = schema.entry("properties").or_insert_with(|| json!({})).as_object()?;
    properties.keys().all(|name| is_argument_name(name)).then_some(schema)
}

/// One object with the properties of all of these, which requires what they all require.
fn any_of(choices: &[JsonObject]) -> JsonObject {
    let mut properties = JsonObject::new();
    for (name, schema) in
        choices.iter().filter_map(|choice| choice["properties"].as_object()).flatten()
    {
        let forms = properties.entry(name).or_insert_with(|| json!([])).as_array_mut();
        forms
            .filter(|forms| !forms.contains(schema))
            .into_iter()
            .for_each(|forms| forms.push(schema.clone()));
    }
    for forms in properties.values_mut() {
        *forms = if forms[1].is_null() { forms[0].take() } else { json!({ "anyOf": forms }) };
    }
    let mut required =
        choices.first().map(|first| list(first, "required").to_vec()).unwrap_or_default();
    required.retain(|name| choices.iter().all(|choice| list(choice, "required").contains(name)));
    object(json!({ "properties": properties, "required": required }))
}

fn is_argument_name(name: &str) -> bool {
    (1..=64).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
}

fn object(value: Value) -> JsonObject {
    if let Value::Object(members) = value { members } else { JsonObject::new() }
}
