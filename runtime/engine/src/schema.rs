//! Checks input against a tool's JSON Schema before any guest runs.

use jsonschema::error::ValidationErrorKind;
use jsonschema::{PatternOptions, ValidationError, Validator};
use mpp_core::{Error, Result, Tool};
use serde_json::Value;

pub(crate) struct Schema(Validator);

impl Schema {
    /// A package's schema is a stranger's: it may fetch nothing, and its patterns run in linear time.
    pub(crate) fn new(schema: &Value) -> Result<Self> {
        let options = jsonschema::options().offline().with_pattern_options(PatternOptions::regex());
        options
            .build(schema)
            .map(Self)
            .map_err(|error| Error::invalid(format!("the schema cannot be used: {error}")))
    }

    pub(crate) fn admit(&self, input: &str) -> Result<()> {
        let input = serde_json::from_str(input)
            .map_err(|error| Error::invalid(format!("the input is not JSON: {error}")))?;
        self.0.validate(&input).map_err(|error| Error::invalid(explain(&error)))
    }
}

/// Refuses a tool whose schemas no call could be checked against.
pub(crate) fn check(tool: &Tool) -> Result<()> {
    for (kind, schema) in
        [("input", Some(&tool.input_schema)), ("output", tool.output_schema.as_ref())]
    {
        schema
            .map(Schema::new)
            .transpose()
            .map_err(|error| error.about(format_args!("the {kind} of {}", tool.name)))?;
    }
    Ok(())
}

/// Names the place and the choices, and quotes only the start of a value, which may be a whole page.
fn explain(error: &ValidationError<'_>) -> String {
    let value = match error.instance().to_string() {
        long if long.len() > 80 => format!("{long:.60}…"),
        short => short,
    };
    let cause = match error.kind() {
        ValidationErrorKind::Enum { options } => format!("{value} is not one of {options}"),
        _ => error.masked_with(value).to_string(),
    };
    format!("input{}: {cause:.1000}", error.instance_path())
}
