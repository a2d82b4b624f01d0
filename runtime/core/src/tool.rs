//! What a package says about its tools: the content of `tools.json`.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::keyword::keywords;
use crate::{Error, Result, ToolName};

const MAX_TOOLS: usize = 128;

keywords! {
    /// What a call may do to the world. It is part of the tool's grant.
    Effect {
        /// Changes nothing: only GET and HEAD, no TCP, and read-only folders.
        ReadOnly = "read-only",
        /// May add things, but destroys nothing.
        Additive = "additive",
        /// May change or destroy things. Agents must ask first, unless the policy says otherwise.
        Destructive = "destructive",
    }
}

/// One tool of a package.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tool {
    /// Its name within the package.
    pub name: ToolName,
    /// What it does, for a model.
    pub description: String,
    /// What a call may do to the world.
    pub effect: Effect,
    /// The JSON Schema that the host checks input against.
    pub input_schema: Value,
    /// The JSON Schema of the envelope's `data`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output_schema: Option<Value>,
}

impl Tool {
    /// Reads `tools.json`. The list is never empty, and its first tool is the package's default.
    pub fn parse_list(json: &[u8]) -> Result<Vec<Self>> {
        let tools: Vec<Self> =
            serde_json::from_slice(json).map_err(|error| Error::invalid(error.to_string()))?;
        if !(1..=MAX_TOOLS).contains(&tools.len()) {
            return Err(Error::invalid(format!(
                "a package has 1 to {MAX_TOOLS} tools, not {}",
                tools.len()
            )));
        }
        let mut names = HashSet::new();
        match tools.iter().find(|tool| !names.insert(&tool.name)) {
            Some(repeat) => Err(Error::invalid(format!("two tools are named {}", repeat.name))),
            None => Ok(tools),
        }
    }
}
