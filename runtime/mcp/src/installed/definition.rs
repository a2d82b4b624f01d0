//! A package's tool as `tools/list` gives it.

use std::sync::Arc;

use mpp_runtime::PackageInfo;
use mpp_runtime::core::{Effect, NetworkMode};
use mpp_runtime::definition::{Definition, Shape, portable};
use rmcp::model::{JsonObject, Tool, ToolAnnotations, object};
use serde_json::{Value, json};

pub(super) fn definition(package: &PackageInfo, tool: &mpp_runtime::Tool) -> (Tool, Shape) {
    let Definition { name, description, parameters, shape, .. } = Definition::new(package, tool);
    let open_world = package.manifest.permissions.network.mode != NetworkMode::Deny;
    let definition = Tool::new(name, description, parameters)
        .with_raw_output_schema(envelope_schema(tool.output_schema.as_ref()))
        .with_annotations(annotations(tool.effect).open_world(open_world));
    (definition, shape)
}

pub(crate) fn annotations(effect: Effect) -> ToolAnnotations {
    ToolAnnotations::new()
        .read_only(effect == Effect::ReadOnly)
        .destructive(effect == Effect::Destructive)
}

/// An `outputSchema`: both forms of the envelope.
pub(super) fn envelope_schema(data: Option<&Value>) -> Arc<JsonObject> {
    let text = json!({ "type": "string" });
    Arc::new(object(json!({
        "type": "object",
        "description": "Has data if status is ok, and error otherwise.",
        "properties": {
            "status": { "type": "string", "enum": ["ok", "error"] },
            "data": data.map(portable).unwrap_or_default(),
            "error": {
                "type": "object",
                "properties": { "code": text, "message": text, "hint": text },
                "required": ["code", "message"],
            },
            "meta": { "type": "object" },
        },
        "required": ["status", "meta"],
    })))
}
