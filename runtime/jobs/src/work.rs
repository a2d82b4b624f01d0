//! What a job is to do.

use mpp_runtime::{Call, Selection};

/// A call or a script, in a form that can be stored.
#[derive(Clone, Debug)]
#[must_use]
pub struct Work {
    pub(crate) tool: Option<String>,
    /// The call's JSON, or the script's text.
    pub(crate) input: String,
    pub(crate) read_only: bool,
    pub(crate) selection: Selection,
    pub(crate) budget: Option<usize>,
}

impl Work {
    /// As [`Call::new`].
    pub fn call(target: impl Into<String>, input: impl Into<String>) -> Self {
        Self { tool: Some(target.into()), ..Self::script(input) }
    }

    /// As [`Call::script`].
    pub fn script(code: impl Into<String>) -> Self {
        let selection = Selection::default();
        Self { tool: None, input: code.into(), read_only: false, selection, budget: None }
    }

    /// As [`Call::read_only`], if `read_only`. A call of a read-only tool needs no telling.
    pub fn read_only(self, read_only: bool) -> Self {
        Self { read_only, ..self }
    }

    /// As [`Call::only`].
    pub fn only(self, selection: Selection) -> Self {
        Self { selection, ..self }
    }

    /// As [`Call::budget`].
    pub fn budget(self, bytes: usize) -> Self {
        Self { budget: Some(bytes), ..self }
    }

    /// The call that does this work.
    pub fn into_call(self) -> Call {
        let mut call = match self.tool {
            Some(target) => Call::new(target, self.input),
            None => Call::script(&self.input),
        };
        if self.read_only {
            call = call.read_only();
        }
        if let Some(bytes) = self.budget {
            call = call.budget(bytes);
        }
        call.only(self.selection)
    }
}
