//! The least that a tool can be: it returns its input. Built against `mpp:tool` alone.

use exports::mpp::tool::provider::{Descriptor, Effect, Failure, Guest, Reply};

wit_bindgen::generate!({ path: "../../../wit/tool" });
export!(Echo);

struct Echo;

impl Guest for Echo {
    fn describe() -> Vec<Descriptor> {
        vec![Descriptor {
            name: "echo".into(),
            description: "Returns its input.".into(),
            input_schema: r#"{"type": "object"}"#.into(),
            output_schema: None,
            effect: Effect::ReadOnly,
        }]
    }

    fn invoke(_tool: String, input: String) -> Result<Reply, Failure> {
        Ok(Reply { data: input, meta: None })
    }
}
