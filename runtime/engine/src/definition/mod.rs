//! Tools as a model is told of them, with names and schemas that every client and API takes.
//!
//! One schema that a client refuses can cost it all of its tools. These only guide the model: the
//! runtime checks input against the tool's own schema.

mod arguments;
mod portable;
#[cfg(test)]
mod tests;

use mpp_core::{Approval, PackageInfo, Result, Tool, text};
use serde_json::{Map, Value, json};

pub use self::arguments::{Shape, parameters};
pub use self::portable::portable;
use crate::Runtime;

/// The most bytes in an envelope that goes to a model. Clients cut off results of about twice as many.
pub const BUDGET: usize = 60_000;
/// A package's name never has one, so no two tools share a name.
pub(crate) const SEPARATOR: char = '_';
const MAX_DESCRIPTION: usize = 2048;

type JsonObject = Map<String, Value>;

/// A model API, for the form of its tool definitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Api {
    /// Anthropic's Messages API.
    Anthropic,
    /// OpenAI's Chat Completions API, which many other servers offer too.
    OpenAiChat,
    /// OpenAI's Responses API.
    OpenAiResponses,
}

/// One tool, for a model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Definition {
    /// `PACKAGE_TOOL`.
    pub name: String,
    /// The tool's description, cut to length and with no terminal escapes.
    pub description: String,
    /// The schema of its arguments.
    pub parameters: Map<String, Value>,
    /// How those arguments stand to its input.
    pub shape: Shape,
}

/// `PACKAGE_TOOL`.
pub fn name(package: &PackageInfo, tool: &Tool) -> String {
    format!("{}{SEPARATOR}{}", package.name(), tool.name)
}

impl Definition {
    /// The definition of one of this package's tools.
    pub fn new(package: &PackageInfo, tool: &Tool) -> Self {
        let (parameters, shape) = parameters(&tool.input_schema);
        Self {
            name: name(package, tool),
            description: format!("{:.MAX_DESCRIPTION$}", text::printable(&tool.description)),
            parameters,
            shape,
        }
    }

    /// An item of a request's `tools`.
    pub fn to_json(&self, api: Api) -> Value {
        let Self { name, description, parameters, .. } = self;
        match api {
            Api::Anthropic => {
                json!({ "name": name, "description": description, "input_schema": parameters })
            }
            Api::OpenAiChat => json!({
                "type": "function",
                "function": { "name": name, "description": description, "parameters": parameters },
            }),
            // Strict mode would make every optional argument a required one.
            Api::OpenAiResponses => json!({
                "type": "function", "name": name, "description": description,
                "parameters": parameters, "strict": false,
            }),
        }
    }
}

impl Runtime {
    /// The tools that the policy does not deny, ready to be the `tools` of a request. It compiles nothing.
    ///
    /// ```
    /// use mpp_runtime::{Api, Call, Runtime};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> mpp_runtime::Result<()> {
    /// let runtime = Runtime::builder().build();
    /// let tools = runtime.definitions(Api::Anthropic)?;
    /// assert_eq!(tools[0]["name"], "ghost-browser_read");
    ///
    /// // Whatever the model then asks for, the envelope is the answer to send back.
    /// let envelope = runtime.call(Call::from_model("ghost-browser_read", r#"{"url": 7}"#)).await;
    /// assert!(envelope.to_string().contains("invalid_input"));
    /// # Ok(())
    /// # }
    /// ```
    pub fn definitions(&self, api: Api) -> Result<Vec<Value>> {
        let (policy, listings) = (self.policy()?, self.packages()?);
        let packages = listings.iter().flat_map(|listing| &listing.package);
        let tools =
            packages.flat_map(|package| package.tools.iter().map(move |tool| (package, tool)));
        Ok(tools
            .filter(|(package, tool)| policy.approval(package.name(), tool) != Approval::Deny)
            .map(|(package, tool)| Definition::new(package, tool).to_json(api))
            .collect())
    }
}
