//! A request to run one tool once.

use std::sync::Arc;

use serde_json::json;

use crate::builtin::SCRIPT_ENGINE;
use crate::definition::{BUDGET, SEPARATOR};
use crate::{Approver, Output, Selection};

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
    pub(crate) output: Option<Arc<dyn Fn(Output) + Send + Sync>>,
    pub(crate) selection: Selection,
    pub(crate) read_only: bool,
    /// Whether it runs in the binary's script engine, installed or not.
    pub(crate) is_script: bool,
    /// Whether a script made it.
    pub(crate) nested: bool,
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

    /// A run of JavaScript whose `tools` object makes calls with this one's caller, approver and selection.
    ///
    /// What it gives to `text` and `image` goes to [`Call::on_output`], or else into the envelope's `meta.output`.
    ///
    /// ```no_run
    /// # async fn example(runtime: mpp_runtime::Runtime) {
    /// let code = r#"
    ///     const page = await tools["ghost-browser"].read({html: "<title>Tides</title>"});
    ///     text(page.title);
    /// "#;
    /// let envelope = runtime.call(mpp_runtime::Call::script(code)).await;
    /// assert_eq!(envelope.meta["output"][0]["text"], "Tides");
    /// # }
    /// ```
    pub fn script(code: &str) -> Self {
        let options = Options { is_script: true, ..Options::default() };
        let input = json!({ "code": code }).to_string();
        Self { options, ..Self::new(format!("{SCRIPT_ENGINE}/exec"), input) }
    }

    /// Refuses the call, and any that it makes, unless its tool is read-only.
    pub fn read_only(mut self) -> Self {
        if self.options.is_script {
            self.target = format!("{SCRIPT_ENGINE}/exec_read");
        }
        self.options.read_only = true;
        self
    }

    /// Refuses the call, or those of a script, unless its tool is one of these.
    pub fn only(mut self, selection: Selection) -> Self {
        self.options.selection = selection;
        self
    }

    /// Hears a script's output as it comes. It runs on the call's own task, so it must not block.
    pub fn on_output(mut self, listener: impl Fn(Output) + Send + Sync + 'static) -> Self {
        self.options.output = Some(Arc::new(listener));
        self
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
