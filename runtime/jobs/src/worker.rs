//! The loop that takes jobs from the queue.

use std::pin::pin;
use std::time::Duration;

use mpp_runtime::{Result, Runtime};
use serde::{Deserialize, Serialize};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use crate::Id;
use crate::driver::{Driver, RENEWALS_PER_LEASE};
use crate::ledger::Ledger;

/// How long a silent worker keeps its jobs, unless it says otherwise.
pub const LEASE: Duration = Duration::from_secs(10);
const IDLE_POLL: Duration = Duration::from_millis(100);
const RETRY: Duration = Duration::from_secs(1);

/// A worker, as others see it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Presence {
    /// New each time that it starts.
    pub id: Id,
    /// What its owner calls it.
    pub name: String,
    /// Its process, on its own machine.
    pub pid: u32,
}

/// Runs queued jobs: as many calls and scripts at once as its runtime allows.
pub struct Worker {
    runtime: Runtime,
    ledger: Ledger,
    presence: Presence,
    lease: Duration,
}

impl Worker {
    /// A worker whose jobs others take over when it has been silent for `lease`.
    pub async fn new(runtime: Runtime, name: &str, lease: Duration) -> Result<Self> {
        let presence = Presence { id: Id::random(), name: name.into(), pid: std::process::id() };
        let ledger = Ledger::open(&runtime).await?;
        ledger.announce(&presence, lease).await?;
        Ok(Self { ledger, runtime, presence, lease })
    }

    /// How others see it.
    pub fn presence(&self) -> &Presence {
        &self.presence
    }

    /// Recovers the jobs of a worker that is known to be dead, without waiting for its leases.
    pub async fn bury(&self, dead: &Id) -> Result<()> {
        self.ledger.recover(Some(dead)).await?;
        self.ledger.forget(dead).await
    }

    /// Works until `stop`. Jobs then have `grace` to end, and any that have not are recovered as after a crash.
    pub async fn run(self, stop: impl Future<Output = ()>, grace: Duration) -> Result<()> {
        let keeper = keep_house(self.ledger.clone(), self.presence.clone(), self.lease);
        let keeper = AbortOnDropHandle::new(tokio::spawn(keeper));
        let (mut calls, mut scripts, mut stop) = (JoinSet::new(), JoinSet::new(), pin!(stop));
        loop {
            let filled = async {
                self.fill(&mut calls, false, self.runtime.concurrency().0).await?;
                self.fill(&mut scripts, true, self.runtime.scripts_at_once()).await
            };
            let pause = filled.await.map_or_else(|error| warn(&error), |()| IDLE_POLL);
            tokio::select! {
                biased;
                () = &mut stop => break,
                Some(_) = calls.join_next() => {}
                Some(_) = scripts.join_next() => {}
                () = sleep(pause) => {}
            }
        }
        drop(keeper);
        let drained =
            async { while calls.join_next().await.or(scripts.join_next().await).is_some() {} };
        if timeout(grace, drained).await.is_err() {
            tokio::join!(calls.shutdown(), scripts.shutdown());
        }
        self.bury(&self.presence.id).await
    }

    async fn fill(&self, running: &mut JoinSet<()>, scripts: bool, most: usize) -> Result<()> {
        while running.try_join_next().is_some() {}
        for job in self.ledger.queued(scripts, most - running.len()).await? {
            let lease = (&self.presence.id, self.lease);
            if let Some(driver) = Driver::claim(&self.runtime, &self.ledger, &job, lease).await? {
                running.spawn(driver.drive());
            }
        }
        Ok(())
    }
}

/// Says that this worker lives, and recovers the jobs of those that do not.
async fn keep_house(ledger: Ledger, presence: Presence, lease: Duration) {
    loop {
        let round = async {
            ledger.announce(&presence, lease).await?;
            ledger.recover(None).await
        };
        sleep(round.await.map_or_else(|error| warn(&error), |()| lease / RENEWALS_PER_LEASE)).await;
    }
}

/// A database that is away may come back, so a worker waits for it. Gives how long.
fn warn(error: &mpp_runtime::Error) -> Duration {
    tracing::warn!("{error}");
    RETRY
}
