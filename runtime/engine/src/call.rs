//! A request to run one tool once.

use std::sync::Arc;

use crate::Approver;
use crate::definition::{BUDGET, SEPARATOR};

/// One call, for [`Runtime::call`](crate::Runtime::call).
#[derive(Clone)]
#[must_use]
pub struct Call {
    pub(crate) target: String,
    pub(crate) input: String,
    pub(crate) from_model: bool,
    pub(crate) options: Options,
}

#[derive(Clone, Default)]
pub(crate) struct Options {
    pub(crate) budget: Option<usize>,
    pub(crate) caller: Option<Arc<str>>,
    pub(crate) progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
    pub(crate) approver: Option<Arc<dyn Approver>>,
}

/// How far a call has come.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Steps done.
    pub done: u64,
    /// Steps in all, if known.
    pub total: Option<u64>,
    /// What is happening, on one line with no terminal escapes.
    pub message: Option<String>,
}

impl Call {
    /// A call of `PACKAGE/TOOL`, or of `PACKAGE`'s first tool, with JSON text as its input.
    pub fn new(target: impl Into<String>, input: impl Into<String>) -> Self {
        Self {
            target: target.into(),
            input: input.into(),
            from_model: false,
            options: Options::default(),
        }
    }

    /// The call that a model asked for, by a name from [`Runtime::definitions`](crate::Runtime::definitions)
    /// and with its arguments as JSON text. It starts with a [budget](BUDGET) that suits a model.
    pub fn from_model(name: impl Into<String>, arguments: impl Into<String>) -> Self {
        Self { from_model: true, ..Self::new(name, arguments) }.budget(BUDGET)
    }

    /// Tells the tool to keep its serialised envelope within so many bytes. Past them it gets `too_large`.
    pub fn budget(mut self, bytes: usize) -> Self {
        self.options.budget = Some(bytes);
        self
    }

    /// Names who is calling, for approvals, the audit log and kept responses. No tool or server sees it.
    pub fn caller(mut self, caller: impl Into<Arc<str>>) -> Self {
        self.options.caller = Some(caller.into());
        self
    }

    /// Hears of the call's progress. It runs on the call's own task, so it must not block.
    pub fn on_progress(mut self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.options.progress = Some(Arc::new(listener));
        self
    }

    /// Asks this approver, in place of the runtime's, if the policy says to ask.
    pub fn approver(mut self, approver: impl Approver + 'static) -> Self {
        self.options.approver = Some(Arc::new(approver));
        self
    }

    pub(crate) fn package_and_tool(&self) -> (&str, Option<&str>) {
        if self.from_model {
            // A tool has one name for a model, so that a host can screen calls by it.
            let (package, tool) = self.target.split_once(SEPARATOR).unwrap_or((&self.target, ""));
            return (package, Some(tool));
        }
        self.target
            .split_once('/')
            .map_or((&self.target, None), |(package, tool)| (package, Some(tool)))
    }
}
