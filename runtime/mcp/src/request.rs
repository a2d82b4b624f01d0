//! One `tools/call`, as a tool set sees it.

use std::sync::Arc;

use mpp_jobs::{Cell, Jobs, Work};
use mpp_runtime::definition::BUDGET;
use mpp_runtime::{Call, Envelope, Runtime};
use rmcp::model::CallToolResponse;

use crate::approval::{Asker, Interruption};
use crate::cell::PATIENCE;
use crate::progress::Reporter;
use crate::{render, tasks};

/// Who is calling, and the ways back to them.
pub struct Request {
    pub(crate) runtime: Runtime,
    pub(crate) caller: Arc<str>,
    /// This caller's alone.
    pub(crate) jobs: Jobs,
    pub(crate) asker: Arc<Asker>,
    pub(crate) reporter: Option<Reporter>,
    pub(crate) takes_tasks: bool,
}

impl Request {
    /// `stdio`, `token`, or `oauth:` and the access token's subject.
    pub fn caller(&self) -> &Arc<str> {
        &self.caller
    }

    /// Makes a call for this caller within a model's budget, with progress and approval through their client.
    ///
    /// If the client takes tasks, a call that lasts becomes one.
    pub async fn run(&self, work: Work) -> CallToolResponse {
        let work = work.budget(BUDGET);
        let attend = |call| self.with_progress(call).approver(Arc::clone(&self.asker));
        // A question in the session may outlast the patience, and belongs to this request.
        let envelope = if self.takes_tasks && !self.asker.asks_in_session() {
            match self.jobs.start(work, (PATIENCE, BUDGET), attend).await {
                Ok(Cell::Yielded(job)) => return tasks::created(&job),
                Ok(Cell::Ended(_, envelope)) => envelope,
                Err(error) => Envelope::from(error),
            }
        } else {
            self.runtime.call(attend(work.into_call()).caller(Arc::clone(&self.caller))).await
        };
        match self.asker.take_interruption() {
            None => render(envelope).into(),
            Some(Interruption::Question(question)) => question.into(),
            Some(Interruption::Refusal(error)) => render(error.into()).into(),
        }
    }

    pub(crate) fn with_progress(&self, call: Call) -> Call {
        match &self.reporter {
            Some(reporter) => call.on_progress(reporter.listener()),
            None => call,
        }
    }
}
