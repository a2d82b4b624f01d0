//! The tools that MCP's conformance suite calls when they are installed as `test`, and one with awkward schemas.

use std::time::Duration;

use exports::mpp::tool::provider::{Descriptor, Effect, Failure, Guest, Reply};

wit_bindgen::generate!({
    path: ["../../../wit/tool", "../../../wit/host"],
    inline: "package test:conformance;
        world conformance { import mpp:host/context@1.0.0; export mpp:tool/provider@1.0.0; }",
    world: "test:conformance/conformance",
    generate_all,
});
export!(Conformance);

struct Conformance;

const TREE: &str = r##"{"$ref": "#/$defs/tree", "$defs": {"tree": {"oneOf": [
    {"type": "number", "exclusiveMinimum": 0},
    {"type": "array", "items": {"$ref": "#/$defs/tree"}}
]}}}"##;

impl Guest for Conformance {
    fn describe() -> Vec<Descriptor> {
        let tool = |name: &str, effect| Descriptor {
            name: name.into(),
            description: "Does what its name says.".into(),
            input_schema: r#"{"type": "object"}"#.into(),
            output_schema: None,
            effect,
        };
        let plain = ["simple_text", "error_handling", "tool_with_progress", "logging_tool"];
        let tree = Descriptor {
            input_schema: TREE.into(),
            output_schema: Some(TREE.into()),
            ..tool("echo_tree", Effect::ReadOnly)
        };
        let others = [tool("streaming_elicitation", Effect::Destructive), tree];
        plain.map(|name| tool(name, Effect::ReadOnly)).into_iter().chain(others).collect()
    }

    fn invoke(tool: String, input: String) -> Result<Reply, Failure> {
        match &*tool {
            "echo_tree" => return Ok(Reply { data: input, meta: None }),
            "error_handling" => {
                let (code, message) = ("on_purpose".into(), "it always fails".into());
                return Err(Failure { code, message, hint: None, meta: None });
            }
            "logging_tool" => println!("a line for the log"),
            "tool_with_progress" => {
                for done in [0, 50, 100] {
                    mpp::host::context::progress(done, Some(100), Some("working\u{1b}[2J"));
                    std::thread::sleep(Duration::from_millis(150));
                }
            }
            _ => {}
        }
        Ok(Reply { data: r#""done""#.into(), meta: None })
    }
}
