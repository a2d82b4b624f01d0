//! Calls to other tools, each in a sandbox of its own. Needs `tools = "call"`.

use std::time::Duration;

use crate::{Result, sys};

/// A call under way. Dropping it cancels the call.
#[derive(Debug)]
pub struct Call(sys::calls::Call);

impl Call {
    /// Starts `package/tool` on `input`, which is JSON text.
    pub fn start(package: &str, tool: &str, input: &str) -> Result<Self> {
        sys::calls::start(package, tool, input).map(Self).map_err(sys::fault)
    }

    /// The call's envelope as JSON text if it has ended, once.
    pub fn try_finish(&self) -> Option<String> {
        self.0.finish()
    }

    /// Waits for the call's envelope, as JSON text.
    pub fn finish(self) -> String {
        loop {
            wait_any([&self], None);
            if let Some(envelope) = self.try_finish() {
                return envelope;
            }
        }
    }
}

/// Waits until one of `calls` has ended or `timeout` has passed.
pub fn wait_any<'a>(calls: impl IntoIterator<Item = &'a Call>, timeout: Option<Duration>) {
    sys::wait(calls.into_iter().map(|call| call.0.subscribe()).collect(), timeout);
}

/// Hands the caller one piece of output, as JSON text, before this call ends.
pub fn emit(output: &str) -> Result<()> {
    sys::calls::emit(output).map_err(sys::fault)
}
