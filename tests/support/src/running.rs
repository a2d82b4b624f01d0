//! Processes that run beside a test, and waiting for what they do.

use std::process::{Child, Command};
use std::time::{Duration, Instant};

/// How long a test waits for anything. It covers compiling a guest on a busy machine.
pub const PATIENCE: Duration = Duration::from_secs(180);

/// Waits until `look` finds something.
#[track_caller]
pub fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// A process that is killed when this is dropped.
pub struct Running(pub Child);

impl Running {
    /// Starts the command.
    #[track_caller]
    pub fn start(command: &mut Command) -> Self {
        Self(command.spawn().unwrap())
    }

    /// Sends it SIGTERM.
    pub fn terminate(&self) {
        let process = rustix::process::Pid::from_child(&self.0);
        rustix::process::kill_process(process, rustix::process::Signal::TERM).unwrap();
    }

    /// Waits for it to end. A process that a signal ended has no status.
    #[track_caller]
    pub fn exit_status(&mut self) -> Option<i32> {
        eventually(|| self.0.try_wait().unwrap()).code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
