use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Error, IntoReply, Reply, Result, schema};

/// What a call may do to the world. It is part of the tool's grant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    /// Changes nothing. It gets only GET and HEAD, no TCP, and its folders read-only.
    ReadOnly,
    /// Adds to the world, and neither changes nor removes what is there.
    Additive,
    /// May change or remove things.
    Destructive,
}

/// One entry of the `TOOLS` that [`export!`](crate::export) defines.
#[derive(Debug, Clone, Copy)]
pub struct Tool {
    /// The name that callers use.
    pub name: &'static str,
    /// What a call may do.
    pub effect: Effect,
    #[doc(hidden)]
    pub doc: &'static str,
    #[doc(hidden)]
    pub schemas: fn() -> (Value, Option<Value>),
    #[doc(hidden)]
    pub invoke: fn(String) -> Result<Reply<String>>,
}

/// A tool as callers see it: one entry of `tools.json`.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Descriptor {
    /// The name that callers use.
    pub name: &'static str,
    /// What the tool does, for a model to read.
    pub description: String,
    /// What a call may do.
    pub effect: Effect,
    /// The JSON Schema that the host holds input to.
    pub input_schema: Value,
    /// The JSON Schema of `data`, unless that may be anything.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_schema: Option<Value>,
}

impl Tool {
    /// Derives the tool's descriptor.
    pub fn describe(&self) -> Descriptor {
        let (input_schema, output_schema) = (self.schemas)();
        let description = schema::one_line(self.doc);
        Descriptor {
            name: self.name,
            description,
            effect: self.effect,
            input_schema,
            output_schema,
        }
    }
}

/// Runs the tool called `name` on JSON text.
pub(crate) fn dispatch(tools: &[Tool], name: &str, input: String) -> Result<Reply<String>> {
    match tools.iter().find(|tool| tool.name == name) {
        Some(tool) => (tool.invoke)(input),
        None => Err(Error::invalid_input(format!("this package has no tool `{name}`"))),
    }
}

/// The input and output schemas of a tool's function.
pub fn schemas<I: JsonSchema, O: IntoReply>(_: fn(I) -> Result<O>) -> (Value, Option<Value>) {
    (schema::input::<I>(), schema::output::<O::Data>())
}

/// Runs a tool's function from JSON text to JSON text.
pub fn invoke<I: DeserializeOwned, O: IntoReply>(
    run: fn(I) -> Result<O>,
    text: String,
) -> Result<Reply<String>> {
    let input =
        serde_json::from_str(&text).map_err(|error| Error::invalid_input(error.to_string()))?;
    // The text can be tens of megabytes, which the tool has better use for.
    drop(text);
    run(input)?.into_json()
}

/// Declares a package's tools, as `"name": Effect => function`. The first is the default.
///
/// Each function takes a `Deserialize + JsonSchema` input, and returns a [`Result`] of a
/// `Serialize + JsonSchema` output or of a [`Reply`] around one. Doc comments, here and on the
/// fields, are what a model reads. The list is also defined as `TOOLS`, for tests.
#[macro_export]
macro_rules! export {
    ($($(#[doc = $doc:literal])+ $name:literal: $effect:ident => $run:path),+ $(,)?) => {
        /// The tools of this package.
        pub const TOOLS: &[$crate::Tool] = &[$($crate::Tool {
            name: $name,
            effect: $crate::Effect::$effect,
            doc: concat!($($doc, " "),+),
            schemas: || $crate::__private::schemas($run),
            invoke: |input| $crate::__private::invoke($run, input),
        }),+];

        #[cfg(target_os = "wasi")]
        const _: () = {
            struct Package;

            impl $crate::__private::provider::Package for Package {
                const TOOLS: &[$crate::Tool] = TOOLS;
            }

            use $crate::__private::provider::bindings;
            bindings::export_provider!(Package with_types_in bindings);
        };
    };
}
