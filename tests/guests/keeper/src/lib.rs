//! A read-only tool that uses `kv` in the way that its input's `do` names.

use exports::mpp::tool::provider::{Descriptor, Effect, Failure, Guest, Reply};
use mpp::host::kv;
use serde_json::{Value, json};

wit_bindgen::generate!({
    path: ["../../../wit/tool", "../../../wit/host"],
    inline: "package test:keeper;
        world keeper { import mpp:host/kv@1.0.0; export mpp:tool/provider@1.0.0; }",
    world: "test:keeper/keeper",
    generate_all,
});
export!(Keeper);

struct Keeper;

impl Guest for Keeper {
    fn describe() -> Vec<Descriptor> {
        vec![Descriptor {
            name: "keep".into(),
            description: "Keeps data.".into(),
            input_schema: r#"{"type": "object"}"#.into(),
            output_schema: None,
            effect: Effect::ReadOnly,
        }]
    }

    fn invoke(_tool: String, input: String) -> Result<Reply, Failure> {
        let input: Value = serde_json::from_str(&input).unwrap();
        let (key, number) = (input["key"].as_str().unwrap(), input["n"].as_u64().unwrap_or(0));
        let data = match input["do"].as_str().unwrap() {
            "count" => count(key, number).map(Value::from),
            "fill" => kv::set(key, Some(&vec![0; number as usize])).map(Value::from),
            "remove" => kv::set(key, None).map(Value::from),
            _ => kv::keys(key).map(|keys| json!(keys)),
        };
        data.map(|data| Reply { data: data.to_string(), meta: None }).map_err(|error| Failure {
            code: error.code,
            message: error.message,
            hint: None,
            meta: None,
        })
    }
}

/// Adds one so many times, each by compare-and-swap, and gives the total.
fn count(key: &str, mut times: u64) -> Result<u64, mpp::host::types::Fault> {
    loop {
        let old = kv::get(key)?;
        let total = old.as_deref().map_or(0, |bytes| u64::from_le_bytes(bytes.try_into().unwrap()));
        if times == 0 {
            return Ok(total);
        }
        let new = (total + 1).to_le_bytes();
        times -= u64::from(kv::compare_and_swap(key, old.as_deref(), Some(&new))?);
    }
}
