//! What callers do with jobs.

use std::sync::Arc;
use std::time::Duration;

use mpp_runtime::core::Effect;
use mpp_runtime::{Code, Envelope, Error, Result, Runtime};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};
use tokio::sync::OnceCell;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::change::Change;
use crate::driver::Driver;
use crate::job::no_such_job;
use crate::ledger::Ledger;
use crate::{Entry, Event, Id, Job, LEASE, Page, Presence, Question, State, Work};

const POLL: Duration = Duration::from_millis(50);
/// How many events are read at a time.
const BATCH: i64 = 32;
/// The most unfinished jobs that one caller may have. The owner has no limit.
const MAX_UNFINISHED: i64 = 1000;

/// The jobs in a runtime's database, which is opened when first needed. It is cheap to clone.
#[derive(Clone)]
pub struct Jobs {
    pub(crate) shared: Arc<Shared>,
    pub(crate) caller: Option<Arc<str>>,
}

pub(crate) struct Shared {
    pub(crate) runtime: Runtime,
    /// Names this process in the leases that it holds.
    pub(crate) id: Id,
    ledger: OnceCell<Ledger>,
    drivers: TaskTracker,
    closing: CancellationToken,
}

impl Jobs {
    /// The owner's view, which has every job.
    pub fn new(runtime: Runtime) -> Self {
        let (ledger, drivers, closing) = Default::default();
        let shared = Shared { runtime, id: Id::random(), ledger, drivers, closing };
        Self { shared: shared.into(), caller: None }
    }

    /// One caller's view, which has only that caller's jobs. A job that it waits for runs in this process if no
    /// worker is alive.
    #[must_use]
    pub fn of(&self, caller: Arc<str>) -> Self {
        Self { shared: Arc::clone(&self.shared), caller: Some(caller) }
    }

    /// Queues work, if its tool exists and takes its input. Once this returns, the job is never lost.
    pub async fn submit(&self, work: Work) -> Result<Job> {
        let (change, work) = self.accept(work).await?;
        if let Some(caller) = &self.caller
            && self.ledger().await?.unfinished(caller).await? >= MAX_UNFINISHED
        {
            return Err(Error::too_large("the number of unfinished jobs", MAX_UNFINISHED));
        }
        let job = self.ledger().await?.insert(change, &work).await?;
        // It is accepted, so a failure to start it must not look like a refusal.
        Ok(self.attend(&job).await.ok().flatten().unwrap_or(job))
    }

    /// A job as it is now.
    pub async fn get(&self, id: &Id) -> Result<Job> {
        let ledger = self.ledger().await?;
        let (mut job, now) = ledger.job(id).await?;
        self.require_own(&job)?;
        if job.lease.as_ref().is_some_and(|lease| lease.until < now) {
            job = ledger.recover_one(id, None).await?;
        }
        Ok(job)
    }

    /// Waits until a job is as wanted.
    pub async fn watch(&self, id: &Id, mut wanted: impl FnMut(&Job) -> bool) -> Result<Job> {
        loop {
            let job = self.get(id).await?;
            let job = self.attend(&job).await?.unwrap_or(job);
            if wanted(&job) {
                return Ok(job);
            }
            sleep(POLL).await;
        }
    }

    /// The newest jobs, newest first.
    pub async fn list(&self, state: Option<State>, limit: usize) -> Result<Vec<Job>> {
        let ledger = self.ledger().await?;
        ledger.recover(None).await?;
        ledger.newest(state, self.caller.as_deref(), limit).await
    }

    /// The next few of a job's events after number `after`. There are none once all have been read.
    pub async fn events(&self, job: &Job, after: i64) -> Result<Vec<Entry>> {
        self.ledger().await?.entries(&job.id, after + 1, job.events.min(after + BATCH)).await
    }

    /// The envelope of a job that has ended, without a script's output.
    pub async fn outcome(&self, job: &Job) -> Result<Envelope> {
        #[derive(Default, Deserialize)]
        struct Stored {
            data: Option<Box<RawValue>>,
            meta: Map<String, Value>,
        }

        if !job.state.has_ended() {
            return Err(Error::new(Code::BUSY, format!("job {} is still {}", job.id, job.state))
                .with_hint(format!("mpp job fetch {} --wait", job.id)));
        }
        let Stored { data, meta } = self.ledger().await?.result(&job.id).await?.unwrap_or_default();
        Ok(Envelope {
            result: job.error.clone().map_or_else(|| Ok(data.unwrap_or_default()), Err),
            meta,
        })
    }

    /// As [`Jobs::outcome`], with all of a script's output in `meta.output`.
    pub async fn fetch(&self, job: &Job) -> Result<Envelope> {
        let mut envelope = self.outcome(job).await?;
        if job.tool.is_none() {
            let (page, _) = self.page(job, job.attempt_from, usize::MAX).await?;
            envelope.meta.insert("output".into(), json!(page.output));
        }
        Ok(envelope)
    }

    /// The next output that no process has given the job's caller yet.
    pub async fn next_page(&self, job: &Job, budget: usize) -> Result<Page> {
        self.deliver(job, job.delivered.max(job.attempt_from), budget).await
    }

    /// The start of a job's output. The next page follows it.
    pub async fn first_page(&self, job: &Job, budget: usize) -> Result<Page> {
        self.deliver(job, job.attempt_from, budget).await
    }

    /// The JSON text that a call would get if it were approved.
    pub async fn input_of(&self, job: &Job, question: &Question) -> Result<String> {
        let number = question.number;
        match self.ledger().await?.entries(&job.id, number, number).await?.pop() {
            Some(Entry { event: Event::Question { input, .. }, .. }) => Ok(input),
            _ => Err(no_such_job(job.id.as_str())),
        }
    }

    /// Approves or declines one call.
    pub async fn answer(&self, id: &Id, question: i64, approved: bool) -> Result<Job> {
        self.change(id, |change| change.answer(question, approved)).await
    }

    /// As [`Jobs::answer`], but it is no error if someone else answered first.
    pub async fn answer_if_open(&self, id: &Id, question: i64, approved: bool) -> Result<Job> {
        self.change(id, |change| change.answer(question, approved).or(Ok(()))).await
    }

    /// Ends a job. Its worker stops it within a moment, and what it has done stays done.
    pub async fn cancel(&self, id: &Id) -> Result<Job> {
        self.change(id, Change::cancel).await
    }

    /// Queues a job that ended without completing, to run again from its start.
    pub async fn retry(&self, id: &Id) -> Result<Job> {
        self.change(id, Change::retry).await
    }

    /// Counts everyone's jobs that ended more than `age` ago, and deletes them if told to.
    pub async fn clean(&self, age: Duration, delete: bool) -> Result<u64> {
        self.ledger().await?.clean(age, delete).await
    }

    /// The workers that are alive, on any machine.
    pub async fn workers(&self) -> Result<Vec<Presence>> {
        self.ledger().await?.workers().await
    }

    /// Gives the jobs that run in this process `grace` to end, and recovers the rest as after a crash.
    pub async fn close(&self, grace: Duration) -> Result<()> {
        let Shared { id, ledger, drivers, closing, .. } = &*self.shared;
        drivers.close();
        if tokio::time::timeout(grace, drivers.wait()).await.is_ok() {
            return Ok(());
        }
        closing.cancel();
        drivers.wait().await;
        match ledger.get() {
            Some(ledger) => ledger.recover(Some(id)).await,
            None => Ok(()),
        }
    }

    pub(crate) async fn ledger(&self) -> Result<&Ledger> {
        self.shared.ledger.get_or_try_init(|| Ledger::open(&self.shared.runtime)).await
    }

    /// The record of new work. Work that only reads is held to that from now on, so that it is safe to repeat
    /// even if its package changes.
    pub(crate) async fn accept(&self, work: Work) -> Result<(Change, Work)> {
        let effect = self.shared.runtime.check(&work.clone().into_call()).await?;
        let work = work.read_only(effect == Effect::ReadOnly);
        let now = self.ledger().await?.now().await?;
        Ok((Change::accept(&work, self.caller.as_deref(), now), work))
    }

    pub(crate) fn spawn(&self, driver: Driver) {
        let closing = self.shared.closing.clone();
        self.shared.drivers.spawn(closing.run_until_cancelled_owned(driver.drive()));
    }

    /// Starts a caller's queued job here, if there is room and nobody else would.
    async fn attend(&self, job: &Job) -> Result<Option<Job>> {
        let Shared { runtime, id, drivers, .. } = &*self.shared;
        let has_room = drivers.len() < runtime.scripts_at_once() && !drivers.is_closed();
        let is_due = job.state == State::Queued && self.caller.is_some() && has_room;
        if !is_due || !self.workers().await?.is_empty() {
            return Ok(None);
        }
        // In a task of its own, since a claim that is dropped halfway would leave a job that nobody runs.
        let (this, job, ledger) = (self.clone(), job.clone(), self.ledger().await?.clone());
        let (runtime, id) = (runtime.clone(), id.clone());
        let claim = drivers.spawn(async move {
            let driver = Driver::claim(&runtime, &ledger, &job, (&id, LEASE)).await?;
            Ok(driver.map(|driver| {
                let job = driver.job.clone();
                this.spawn(driver);
                job
            }))
        });
        claim.await.unwrap_or(Ok(None))
    }

    async fn change(&self, id: &Id, edit: impl FnOnce(&mut Change) -> Result<()>) -> Result<Job> {
        let edit = |change: &mut Change| {
            self.require_own(&change.job)?;
            change.recover(None);
            edit(change)
        };
        Ok(self.ledger().await?.change(id, edit).await?.0)
    }

    fn require_own(&self, job: &Job) -> Result<()> {
        match self.caller.as_deref() {
            Some(caller) if job.caller.as_deref() != Some(caller) => {
                Err(no_such_job(job.id.as_str()))
            }
            _ => Ok(()),
        }
    }

    async fn deliver(&self, job: &Job, after: i64, budget: usize) -> Result<Page> {
        let (page, last) = self.page(job, after, budget).await?;
        if !page.output.is_empty() && last > job.delivered {
            let mark = |change: &mut Change| {
                change.job.delivered = change.job.delivered.max(last);
                Ok(())
            };
            self.change(&job.id, mark).await?;
        }
        Ok(page)
    }

    /// The output after event number `last`, and the last event that it covers.
    async fn page(&self, job: &Job, mut last: i64, budget: usize) -> Result<(Page, i64)> {
        let mut page = Page::default();
        loop {
            let entries = self.events(job, last).await?;
            if entries.is_empty() {
                return Ok((page, last));
            }
            for Entry { number, event, .. } in entries {
                if !page.add(event, budget) {
                    return Ok((page, last));
                }
                last = number;
            }
        }
    }
}
