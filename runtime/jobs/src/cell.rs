//! Work that starts at once, and becomes a job only if its caller cannot have all of it straight away.

use std::pin::pin;
use std::time::Duration;

use mpp_runtime::{Call, Envelope, Result};
use tokio::time::sleep;

use crate::driver::Driver;
use crate::run::{Run, Signal};
use crate::{Job, Jobs, LEASE, Page, Work, page};

/// What became of work that was started at once.
#[derive(Debug)]
pub enum Cell {
    /// It ended, and this is all of it. The database was never touched.
    Ended(Page, Envelope),
    /// It is a job now, which this process holds if it has not ended.
    Yielded(Box<Job>),
}

impl Jobs {
    /// Starts work in this process. It yields if it lasts longer than `patience`, needs approval, or has more
    /// output than `budget`. Dropping the future before that cancels it.
    ///
    /// `adjust` may give the call an approver or a listener of the caller's own.
    pub async fn start(
        &self,
        work: Work,
        (patience, budget): (Duration, usize),
        adjust: impl FnOnce(Call) -> Call,
    ) -> Result<Cell> {
        let mut run = Run::start(
            &self.shared.runtime,
            work.clone().into_call(),
            self.caller.as_deref(),
            adjust,
        );
        let (mut signals, mut page, mut expiry) =
            (Vec::new(), Page::default(), pin!(sleep(patience)));
        loop {
            let signal = tokio::select! {
                biased;
                signal = run.next() => signal,
                () = &mut expiry => break,
            };
            match signal {
                Signal::Done(envelope) if !page.has_more => return Ok(Cell::Ended(page, envelope)),
                Signal::Output(output) => {
                    page::events_of(&output).into_iter().all(|event| page.add(event, budget));
                    signals.push(Signal::Output(output));
                }
                signal => {
                    signals.push(signal);
                    break;
                }
            }
        }

        let (mut change, work) = self.accept(work).await?;
        change.claim(&self.shared.id, LEASE);
        let ledger = self.ledger().await?;
        let job = ledger.insert(change, &work).await?;
        let mut driver = Driver::new(ledger.clone(), job, LEASE, run, signals);
        // The driver tries again, and the caller needs the job's id either way.
        let _ = driver.sync().await;
        let job = driver.job.clone();
        self.spawn(driver);
        Ok(Cell::Yielded(job.into()))
    }
}
