//! Keeps one running job and its record in step, for as long as this process holds its lease.

use std::collections::HashMap;
use std::time::Duration;

use mpp_runtime::{Code, Progress, Result, Runtime, Verdict};
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep, timeout};

use crate::change::Change;
use crate::ledger::Ledger;
use crate::run::{Ask, Run, Signal};
use crate::{Event, Id, Job};

/// How often to look for what other processes do: cancel a job, or answer its question.
const POLL: Duration = Duration::from_millis(100);
const PROGRESS_GAP: Duration = Duration::from_secs(1);
const RETRY: Duration = Duration::from_secs(1);
/// How many renewals may fail before a lease lapses, and one more.
pub(crate) const RENEWALS_PER_LEASE: u32 = 4;

pub(crate) struct Driver {
    ledger: Ledger,
    /// As it was last seen.
    pub(crate) job: Job,
    attempt: u32,
    lease: Duration,
    saved_at: Instant,
    run: Run,
    /// Kept until they are stored, so that a database that is away for a while loses none.
    unsaved: Vec<Signal>,
    asking: HashMap<i64, oneshot::Sender<Verdict>>,
}

impl Driver {
    /// For a job that this process has just claimed.
    pub(crate) fn new(
        ledger: Ledger,
        job: Job,
        lease: Duration,
        run: Run,
        unsaved: Vec<Signal>,
    ) -> Self {
        let (attempt, saved_at) = (job.attempts, Instant::now());
        Self { ledger, job, attempt, lease, saved_at, run, unsaved, asking: HashMap::new() }
    }

    /// Starts a queued job, unless another worker was first.
    pub(crate) async fn claim(
        runtime: &Runtime,
        ledger: &Ledger,
        job: &Job,
        (worker, lease): (&Id, Duration),
    ) -> Result<Option<Self>> {
        // First, so that nothing can fail between the claim and the start.
        let call = ledger.work(job).await?.into_call();
        let (job, claimed) =
            ledger.change(&job.id, |change| Ok(change.claim(worker, lease))).await?;
        Ok(claimed.then(|| {
            let run = Run::start(runtime, call, job.caller.as_deref(), |call| call);
            Self::new(ledger.clone(), job, lease, run, Vec::new())
        }))
    }

    /// Ends when the job has ended, waits for approval with nothing done, or is no longer this attempt's.
    pub(crate) async fn drive(mut self) {
        while self.job.is_held_by(self.attempt) {
            if self.unsaved.is_empty() {
                self.unsaved.extend(timeout(POLL, self.run.next()).await);
            }
            match self.sync().await {
                Ok(()) => {}
                Err(error) if error.code == Code::NOT_FOUND => return,
                Err(error) => {
                    tracing::warn!("job {}: {error}", self.job.id);
                    sleep(RETRY).await;
                }
            }
        }
        if self.job.tool.is_some() && self.job.open_questions().next().is_some() {
            // So that its audit record says why it ended.
            self.asking.clear();
            self.run.next().await;
        }
    }

    /// Stores what the run has done, and hands it the answers that have come.
    pub(crate) async fn sync(&mut self) -> Result<()> {
        while let Ok(signal) = self.run.signals.try_recv() {
            self.unsaved.push(signal);
        }
        let progress = (self.saved_at.elapsed() >= PROGRESS_GAP)
            .then(|| self.run.progress.borrow_and_update())
            .and_then(|latest| latest.clone().filter(|_| latest.has_changed()));
        let must_renew = self.saved_at.elapsed() >= self.lease / RENEWALS_PER_LEASE;
        if must_renew || progress.is_some() || !self.unsaved.is_empty() {
            self.save(progress).await?;
        } else {
            self.job = self.ledger.job(&self.job.id).await?.0;
        }
        for question in &self.job.questions {
            let Some(approved) = question.approved else { continue };
            if let Some(reply) = self.asking.remove(&question.number) {
                let _ = reply.send(if approved { Verdict::Approved } else { Verdict::Declined });
            }
        }
        Ok(())
    }

    async fn save(&mut self, progress: Option<Progress>) -> Result<()> {
        let Self { attempt, lease, unsaved, asking, .. } = self;
        let apply = |change: &mut Change| {
            let mut numbers = Vec::new();
            if !change.renew(*attempt, *lease) {
                return Ok(numbers);
            }
            if change.job.tool.is_none() {
                change.job.questions.retain(|question| asking.contains_key(&question.number));
            }
            if let Some(Progress { done, total, message, .. }) = progress {
                change.record(Event::Progress { done, total, message });
            }
            for signal in unsaved.iter() {
                match signal {
                    Signal::Output(output) => change.output(output),
                    Signal::Ask(Ask { tool, digest, input, .. }) => {
                        numbers.push(change.ask(tool, *digest, input));
                    }
                    Signal::Done(envelope) => {
                        change.finish(envelope);
                        break;
                    }
                }
            }
            Ok(numbers)
        };
        let (job, numbers) = self.ledger.change(&self.job.id, apply).await?;
        (self.job, self.saved_at) = (job, Instant::now());
        let replies = self.unsaved.drain(..).filter_map(|signal| match signal {
            Signal::Ask(ask) => Some(ask.reply),
            _ => None,
        });
        for (reply, number) in replies.zip(numbers) {
            match number {
                Some(number) => drop(self.asking.insert(number, reply)),
                None => drop(reply.send(Verdict::Approved)),
            }
        }
        Ok(())
    }
}
