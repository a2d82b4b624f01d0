//! A page's timers, on a clock that moves only while the page waits.
//!
//! Computing takes no time on it, so that timers fire in the same order on any machine.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use crate::tab::Task;

#[derive(Default)]
pub(crate) struct Timers {
    now: Duration,
    /// The part of `now` that nobody had to wait for.
    skipped: Duration,
    queue: BTreeSet<(Duration, Task)>,
    due: HashMap<Task, Duration>,
}

impl Timers {
    pub(crate) fn set(&mut self, task: Task, delay: Duration) {
        self.due.insert(task, self.now + delay);
        self.queue.insert((self.now + delay, task));
    }

    pub(crate) fn clear(&mut self, task: Task) {
        if let Some(due) = self.due.remove(&task) {
            self.queue.remove(&(due, task));
        }
    }

    pub(crate) fn until_next(&self) -> Option<Duration> {
        self.queue.first().map(|(due, _)| due.saturating_sub(self.now))
    }

    /// Counts time that was really spent waiting.
    pub(crate) fn pass(&mut self, waited: Duration) {
        self.now += waited;
    }

    pub(crate) fn skip(&mut self, wait: Duration) {
        self.now += wait;
        self.skipped += wait;
    }

    pub(crate) fn skipped(&self) -> Duration {
        self.skipped
    }

    pub(crate) fn pop_due(&mut self) -> Option<Task> {
        let (_, task) = *self.queue.first().filter(|(due, _)| *due <= self.now)?;
        self.clear(task);
        Some(task)
    }
}
