//! Every way in which a job may change. There is no I/O here: the ledger locks a record, and stores the change.

use std::time::Duration;

use mpp_runtime::core::Digest;
use mpp_runtime::{Code, Envelope, Error, Output, Result};

use crate::page;
use crate::{Entry, Event, Id, Job, Lease, Question, State, Time, Work};

/// A job that takes its worker down with it must not do so for ever.
const MAX_CRASHES: u32 = 10;

pub(crate) struct Change {
    pub(crate) job: Job,
    pub(crate) now: Time,
    pub(crate) entries: Vec<Entry>,
    /// The envelope to store, as JSON.
    pub(crate) result: Option<String>,
}

impl Change {
    pub(crate) fn of(job: Job, now: Time) -> Self {
        Self { job, now, entries: Vec::new(), result: None }
    }

    pub(crate) fn accept(work: &Work, caller: Option<&str>, now: Time) -> Self {
        let job = Job {
            id: Id::random(),
            state: State::Queued,
            tool: work.tool.clone(),
            read_only: work.read_only,
            caller: caller.map(str::to_owned),
            created: now,
            updated: now,
            attempts: 0,
            crashes: 0,
            lease: None,
            questions: Vec::new(),
            error: None,
            selection: work.selection.clone(),
            budget: work.budget,
            events: 0,
            attempt_from: 0,
            delivered: 0,
        };
        let mut change = Self::of(job, now);
        change.enter(State::Queued, None);
        change
    }

    /// Gives a queued job to a worker, and says whether it was still queued.
    pub(crate) fn claim(&mut self, worker: &Id, lease: Duration) -> bool {
        if self.job.state != State::Queued {
            return false;
        }
        self.job.attempts += 1;
        self.job.attempt_from = self.job.events;
        self.job.lease = Some(Lease { worker: worker.clone(), until: self.now + lease });
        self.enter(State::Running, None);
        true
    }

    /// Extends an attempt's lease, and says whether it still had it.
    pub(crate) fn renew(&mut self, attempt: u32, duration: Duration) -> bool {
        let is_held = self.job.is_held_by(attempt);
        if let Some(lease) = self.job.lease.as_mut().filter(|_| is_held) {
            lease.until = self.now + duration;
        }
        is_held
    }

    pub(crate) fn output(&mut self, output: &Output) {
        page::events_of(output).into_iter().for_each(|event| self.record(event));
    }

    /// Asks for approval, and gives the question's number. A plain call has done nothing yet, so it lets go of its
    /// worker, and gives nothing if it was approved on an earlier attempt.
    pub(crate) fn ask(&mut self, tool: &str, digest: Digest, input: &str) -> Option<i64> {
        if self.job.tool.is_some() {
            let earlier = self.job.questions.pop();
            if earlier.is_some_and(|was| was.approved == Some(true) && was.digest == digest) {
                return None;
            }
            self.job.lease = None;
        }
        self.record(Event::Question { tool: tool.into(), input: input.into() });
        let number = self.job.events;
        self.job.questions.push(Question { number, tool: tool.into(), digest, approved: None });
        if self.job.state != State::WaitingUser {
            self.enter(State::WaitingUser, None);
        }
        Some(number)
    }

    pub(crate) fn answer(&mut self, number: i64, approved: bool) -> Result<()> {
        let Job { id, questions, .. } = &mut self.job;
        let is_open =
            |question: &&mut Question| question.number == number && question.approved.is_none();
        let question = questions.iter_mut().find(is_open).ok_or_else(|| {
            Error::new(Code::NOT_FOUND, format!("job {id} has no open question {number}"))
        })?;
        question.approved = Some(approved);
        let refusal = Error::denied(format!("the call to {} was not approved", question.tool));
        self.record(Event::Answer { question: number, approved });
        match (&self.job.lease, approved) {
            (Some(_), _) if self.job.open_questions().next().is_some() => {}
            (Some(_), _) => self.enter(State::Running, None),
            (None, true) => self.enter(State::Queued, None),
            (None, false) => self.end(State::Blocked, Some(refusal)),
        }
        Ok(())
    }

    pub(crate) fn finish(&mut self, envelope: &Envelope) {
        let error = envelope.result.as_ref().err();
        self.result = Some(envelope.to_string());
        self.end(State::after(error), error.cloned());
    }

    pub(crate) fn cancel(&mut self) -> Result<()> {
        match self.job.state {
            State::Cancelled => {}
            state if state.has_ended() => return Err(self.refusal("cancelled")),
            _ => self.end(State::Cancelled, Some(Error::new(Code::CANCELLED, "it was cancelled"))),
        }
        Ok(())
    }

    pub(crate) fn retry(&mut self) -> Result<()> {
        if !self.job.state.has_ended() || self.job.state == State::Completed {
            return Err(self.refusal("retried"));
        }
        (self.job.error, self.job.crashes) = (None, 0);
        self.queue_again("it was retried");
        Ok(())
    }

    /// Takes a job from a worker whose lease has lapsed, or that is known to be `dead`.
    pub(crate) fn recover(&mut self, dead: Option<&Id>) {
        let is_lost = |lease: &Lease| lease.until < self.now || Some(&lease.worker) == dead;
        if !self.job.lease.as_ref().is_some_and(is_lost) {
            return;
        }
        self.job.crashes += 1;
        let cause = match (self.job.read_only, self.job.crashes) {
            (true, ..MAX_CRASHES) => {
                return self.queue_again("its worker stopped, and it only reads");
            }
            (true, _) => format!("its worker stopped {MAX_CRASHES} times while it ran"),
            (false, _) => {
                "its worker stopped while it ran, so it may or may not have had its effect".into()
            }
        };
        let hint = format!("to run it again from the start: mpp job retry {}", self.job.id);
        self.end(State::Interrupted, Some(Error::new(Code::INTERRUPTED, cause).with_hint(hint)));
    }

    pub(crate) fn record(&mut self, event: Event) {
        self.job.events += 1;
        self.job.updated = self.now;
        self.entries.push(Entry { number: self.job.events, time: self.now, event });
    }

    fn queue_again(&mut self, reason: &str) {
        (self.job.lease, self.job.questions) = (None, Vec::new());
        self.job.attempt_from = self.job.events;
        self.enter(State::Queued, Some(reason.into()));
    }

    fn end(&mut self, state: State, error: Option<Error>) {
        (self.job.lease, self.job.questions) = (None, Vec::new());
        self.enter(state, error.as_ref().map(Error::to_string));
        self.job.error = error;
    }

    fn enter(&mut self, state: State, reason: Option<String>) {
        self.job.state = state;
        self.record(Event::State { state, reason });
    }

    fn refusal(&self, act: &str) -> Error {
        let Job { id, state, .. } = &self.job;
        Error::invalid(format!("job {id} is {state}, so it cannot be {act}"))
    }
}

#[cfg(test)]
mod tests;
