//! A package's tool as `tools/list` gives it.

use mpp_runtime::PackageInfo;
use mpp_runtime::core::{Effect, NetworkMode, text};
use rmcp::model::{Tool, ToolAnnotations};

use crate::schema::{self, Shape};

const MAX_DESCRIPTION: usize = 2048;

/// A package's name has no underscore and is never `mpp`, so no two tools share a name.
pub(super) fn name(package: &PackageInfo, tool: &mpp_runtime::Tool) -> String {
    format!("{}_{}", package.name(), tool.name)
}

pub(super) fn definition(package: &PackageInfo, tool: &mpp_runtime::Tool) -> (Tool, Shape) {
    let description = format!("{:.MAX_DESCRIPTION$}", text::printable(&tool.description));
    let (input, shape) = schema::input(&tool.input_schema);
    let open_world = package.manifest.permissions.network.mode != NetworkMode::Deny;
    let definition = Tool::new(name(package, tool), description, input)
        .with_raw_output_schema(schema::envelope(tool.output_schema.as_ref()).into())
        .with_annotations(annotations(tool.effect).open_world(open_world));
    (definition, shape)
}

pub(super) fn annotations(effect: Effect) -> ToolAnnotations {
    ToolAnnotations::new()
        .read_only(effect == Effect::ReadOnly)
        .destructive(effect == Effect::Destructive)
}
