//! Exports a package's tools as `mpp:tool/provider`.

use bindings::exports::mpp::tool::provider::{Descriptor, Effect, Failure, Guest, Reply};

use crate::{Meta, Tool, tool};

#[expect(missing_docs, reason = "generated")]
pub mod bindings {
    wit_bindgen::generate!({
        path: "../../wit/tool",
        world: "tool",
        pub_export_macro: true,
        export_macro_name: "export_provider",
    });
}

/// Implemented by [`export!`](crate::export).
pub trait Package {
    /// The package's tools.
    const TOOLS: &[Tool];
}

impl<P: Package> Guest for P {
    fn describe() -> Vec<Descriptor> {
        let convert = |tool: crate::Descriptor| Descriptor {
            name: tool.name.to_owned(),
            description: tool.description,
            input_schema: tool.input_schema.to_string(),
            output_schema: tool.output_schema.map(|schema| schema.to_string()),
            effect: match tool.effect {
                crate::Effect::ReadOnly => Effect::ReadOnly,
                crate::Effect::Additive => Effect::Additive,
                crate::Effect::Destructive => Effect::Destructive,
            },
        };
        P::TOOLS.iter().map(Tool::describe).map(convert).collect()
    }

    fn invoke(name: String, input: String) -> Result<Reply, Failure> {
        match tool::dispatch(P::TOOLS, &name, input) {
            Ok(reply) => Ok(Reply { data: reply.data, meta: json(&reply.meta) }),
            Err(crate::Error { code, message, hint, meta }) => {
                Err(Failure { code, message, hint, meta: json(&meta) })
            }
        }
    }
}

fn json(meta: &Meta) -> Option<String> {
    if meta.is_empty() { None } else { serde_json::to_string(meta).ok() }
}
