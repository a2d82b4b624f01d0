//! Measures the time that a script computes, apart from the time that it waits.

use std::cell::Cell;
use std::time::{Duration, Instant};

use mpp_sdk::Error;

pub(crate) struct Stopwatch {
    limit: Duration,
    /// When the time runs out if the script never waits again.
    ends: Cell<Instant>,
    spent: Cell<bool>,
}

impl Stopwatch {
    pub(crate) fn start(limit: Duration) -> Self {
        Self { limit, ends: Cell::new(Instant::now() + limit), spent: Cell::new(false) }
    }

    pub(crate) fn stopped_for(&self, wait: impl FnOnce()) {
        let stopped = Instant::now();
        wait();
        self.ends.set(self.ends.get() + stopped.elapsed());
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.spent.set(self.spent.get() || Instant::now() >= self.ends.get());
        self.spent.get()
    }

    /// The error to end with, if the script was interrupted.
    pub(crate) fn overrun(&self) -> Option<Error> {
        let cause = || format!("the script computed for more than {:?}", self.limit);
        self.spent.get().then(|| Error::new("timeout", cause()))
    }
}
