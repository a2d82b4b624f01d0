use std::fmt;

use serde::Serialize;
use serde_json::Value;

use crate::Meta;

/// The result of a tool, or of something that it asks of the host.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a tool failed. It serialises as an envelope's `error`.
///
/// The codes `denied`, `timeout`, `too_large` and `out_of_memory` are the host's. Pass them on as
/// they come, and give a tool's own limits other codes: the host turns a forged one into `tool_error`.
#[derive(Debug, Clone, PartialEq, Serialize, schemars::JsonSchema)]
pub struct Error {
    /// A stable snake_case name that programs match on.
    pub code: String,
    /// What went wrong.
    pub message: String,
    /// What the caller can do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// Facts for the envelope's `meta`.
    #[serde(skip)]
    pub meta: Meta,
}

impl Error {
    /// An error with a code of the tool's own.
    pub fn new(code: impl Into<String>, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into(), hint: None, meta: Meta::default() }
    }

    /// The input is wrong in a way that its schema cannot say.
    pub fn invalid_input(message: impl Into<String>) -> Self {
        Self::new("invalid_input", message)
    }

    /// Says what the caller can do about it.
    #[must_use]
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// Adds a fact to the envelope's `meta`.
    #[must_use]
    pub fn with_meta(mut self, key: &'static str, value: impl Into<Value>) -> Self {
        self.meta.set(key, value);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.code, self.message)
    }
}

impl std::error::Error for Error {}
