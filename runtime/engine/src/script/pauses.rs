//! The time that does not count towards a script's deadline.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

/// How far ahead a stopped deadline is put, so that one that was about to pass is not polled in a tight loop.
const WHILE_STOPPED: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(crate) struct Pauses(Mutex<State>);

#[derive(Default)]
struct State {
    /// How many pauses are under way. Time that they share counts once.
    open: usize,
    since: Option<Instant>,
    past: Duration,
    computed: Duration,
}

/// Lasts until it is dropped.
pub(crate) struct Pause<'a>(&'a Pauses);

impl Pauses {
    pub(crate) fn begin(&self) -> Pause<'_> {
        let mut state = self.0.lock();
        state.open += 1;
        state.since.get_or_insert_with(Instant::now);
        Pause(self)
    }

    /// Notes that the script computed, which counts even during a pause.
    pub(crate) fn computed(&self, time: Duration) {
        let mut state = self.0.lock();
        if state.open > 0 {
            state.computed += time;
        }
    }

    /// A deadline, moved by the pauses so far.
    pub(crate) fn extend(&self, deadline: Instant) -> Instant {
        let state = self.0.lock();
        let current = state.since.map_or(Duration::ZERO, |since| since.elapsed() + WHILE_STOPPED);
        deadline + (state.past + current).saturating_sub(state.computed)
    }
}

impl Drop for Pause<'_> {
    fn drop(&mut self) {
        let state = &mut *self.0.0.lock();
        state.open -= 1;
        if let Some(since) = state.since.take_if(|_| state.open == 0) {
            state.past += since.elapsed();
        }
    }
}
