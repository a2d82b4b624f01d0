//! The arguments of the server's own tools.

use mpp_runtime::{Error, Result};
use rmcp::model::{JsonObject, object};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// An `inputSchema` with these properties.
pub(crate) fn schema(properties: Value, required: &[&str]) -> JsonObject {
    let mut schema = object(json!({ "type": "object", "properties": properties }));
    schema.extend((!required.is_empty()).then(|| ("required".into(), required.into())));
    schema
}

pub(crate) fn parse<T: DeserializeOwned>(arguments: JsonObject) -> Result<T> {
    serde_json::from_value(arguments.into())
        .map_err(|error| Error::invalid(format!("input: {:.200}", error.to_string())))
}
