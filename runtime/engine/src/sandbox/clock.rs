//! The tick at which running guests yield, so that a busy one delays no other and meets its deadline.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread::{self, Thread};
use std::time::Duration;

use wasmtime::Engine;

pub(super) const TICK: Duration = Duration::from_millis(1);
/// Ticks with no guest before the thread sleeps. Waking it for each call would cost more than a call does.
const LINGER: u32 = 50;

pub(super) struct Clock {
    guests: Arc<AtomicUsize>,
    thread: Thread,
}

/// Keeps the clock ticking.
pub(super) struct Ticking<'a>(&'a AtomicUsize);

impl Clock {
    pub(super) fn start(engine: &Engine) -> io::Result<Self> {
        let guests = Arc::new(AtomicUsize::new(0));
        let (engine, watched) = (engine.weak(), Arc::downgrade(&guests));
        let tick = move || {
            let mut idle = 0;
            while let Some(running) = watched.upgrade().map(|guests| guests.load(SeqCst)) {
                idle = if running == 0 { idle + 1 } else { 0 };
                if idle > LINGER {
                    thread::park();
                    idle = 0;
                }
                thread::sleep(TICK);
                engine.upgrade().inspect(Engine::increment_epoch);
            }
        };
        let thread = thread::Builder::new()
            .name("mpp-clock".into())
            .stack_size(64 << 10)
            .spawn(tick)?
            .thread()
            .clone();
        Ok(Self { guests, thread })
    }

    pub(super) fn run(&self) -> Ticking<'_> {
        self.guests.fetch_add(1, SeqCst);
        // A system call only if the thread is asleep.
        self.thread.unpark();
        Ticking(&self.guests)
    }
}

impl Drop for Ticking<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
    }
}

impl Drop for Clock {
    fn drop(&mut self) {
        // The thread ends when it wakes to find the count gone.
        self.guests = Arc::default();
        self.thread.unpark();
    }
}
