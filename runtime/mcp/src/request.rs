//! One `tools/call`, as a tool set sees it.

use std::sync::Arc;

use mpp_runtime::{Call, Runtime};
use rmcp::model::CallToolResponse;

use crate::approval::{Asker, Interruption};
use crate::progress::Reporter;
use crate::render;

/// The most bytes in an envelope that goes to a model. Clients cut off results of about twice as many.
pub const BUDGET: usize = 60_000;

/// Who is calling, and the ways back to them.
pub struct Request {
    pub(crate) runtime: Runtime,
    pub(crate) caller: Arc<str>,
    pub(crate) asker: Arc<Asker>,
    pub(crate) reporter: Option<Reporter>,
}

impl Request {
    /// `stdio`, `token`, or `oauth:` and the access token's subject.
    pub fn caller(&self) -> &Arc<str> {
        &self.caller
    }

    /// Makes a call for this caller within [`BUDGET`], with progress and approval through their client.
    pub async fn run(&self, call: Call) -> CallToolResponse {
        let mut call =
            call.budget(BUDGET).caller(Arc::clone(&self.caller)).approver(Arc::clone(&self.asker));
        if let Some(reporter) = &self.reporter {
            call = call.on_progress(reporter.listener());
        }
        let envelope = self.runtime.call(call).await;
        match self.asker.take_interruption() {
            None => render(envelope).into(),
            Some(Interruption::Question(question)) => question.into(),
            Some(Interruption::Refusal(error)) => render(error.into()).into(),
        }
    }
}
