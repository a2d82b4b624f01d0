//! Follows a job for a client: waits for it, and puts its questions to the client's user.

mod report;

use std::time::{Duration, Instant};

use mpp_jobs::{Cell, Id, Job, Question, State, Work};
use mpp_runtime::definition::BUDGET;
use mpp_runtime::{ApprovalRequest, Result, Verdict};
use rmcp::model::CallToolResponse;

pub(crate) use self::report::{report, standing};
use crate::approval::Interruption;
use crate::{Request, tasks};

/// How long a request waits for work before it answers with the work's id.
pub(crate) const PATIENCE: Duration = Duration::from_secs(10);

impl Request {
    /// Starts a script, here and now or else as a queued job. A request that brings an answer starts nothing.
    pub(crate) async fn exec(&self, script: Work, as_job: bool) -> Result<CallToolResponse> {
        if let Some(cell) = self.asker.resumed_cell() {
            return self.follow(&cell.parse()?, PATIENCE).await;
        }
        if as_job {
            let job = self.jobs.submit(script).await?;
            if self.takes_tasks {
                return Ok(tasks::created(&job));
            }
            return Ok(report(&self.jobs, &job, false).await?.into());
        }
        match self.jobs.start(script, (PATIENCE, BUDGET), |call| self.with_progress(call)).await? {
            Cell::Ended(page, envelope) => Ok(report::script(page, envelope, None).into()),
            Cell::Yielded(job) => self.follow(&job.id, Duration::ZERO).await,
        }
    }

    /// Reports on a job when it has ended, or after `patience`. Each answer from the user renews that.
    pub(crate) async fn follow(&self, id: &Id, mut patience: Duration) -> Result<CallToolResponse> {
        loop {
            let started = Instant::now();
            let is_due = |job: &Job| {
                let can_ask = job.state == State::WaitingUser && self.asker.can_ask();
                job.state.has_ended() || can_ask || started.elapsed() >= patience
            };
            let job = self.jobs.watch(id, is_due).await?;
            let Some(question) = job.open_questions().next() else {
                return Ok(report(&self.jobs, &job, false).await?.into());
            };
            let approved = match (self.put(&job, question).await?, self.asker.take_interruption()) {
                (_, Some(Interruption::Question(question))) => return Ok(question.into()),
                (Verdict::Approved, None) => true,
                (Verdict::Declined, None) => false,
                // Nobody answered, so the question stays open for the next request or the owner.
                _ => return Ok(report(&self.jobs, &job, false).await?.into()),
            };
            self.jobs.answer_if_open(id, question.number, approved).await?;
            patience = PATIENCE;
        }
    }

    async fn put(&self, job: &Job, question: &Question) -> Result<Verdict> {
        let Some((package, tool)) = question.subject(&self.runtime) else {
            return Ok(Verdict::Declined);
        };
        let input = self.jobs.input_of(job, question).await?;
        let request = ApprovalRequest::new(&package, &tool, &input, Some(&self.caller));
        Ok(self.asker.approve_for(request, Some(job.id.as_str())).await)
    }
}
