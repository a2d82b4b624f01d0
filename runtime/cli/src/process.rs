//! The executors that commands run on, and the signals that stop them.

use std::io;

use mpp_runtime::{Code, Error, Result};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::signal::unix::{SignalKind, signal};

/// Runs a command on this thread alone, which starts sooner than a pool of them.
pub(crate) fn block_on(command: impl Future<Output = Result<()>>) -> Result<()> {
    let executor = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let executor = executor.map_err(cannot_start)?;
    let result = executor.block_on(command);
    // A name lookup that outlived its call cannot be cancelled, and is not worth waiting for.
    executor.shutdown_background();
    result
}

/// Runs a command whose calls go side by side, on every core.
pub(crate) fn block_on_pool(
    command: impl Future<Output = Result<()>> + Send + 'static,
) -> Result<()> {
    allow_more_files();
    let executor = tokio::runtime::Runtime::new().map_err(cannot_start)?;
    // On a worker, so that a message is not handed from one thread to another to be answered.
    let result = executor.block_on(executor.spawn(command));
    // A read of standard input cannot be cancelled.
    executor.shutdown_background();
    result.map_err(|error| Error::new(Code::CRASHED, error.to_string()))?
}

/// Each connection takes a file descriptor, and a shell's usual limit is less than the calls allowed need.
fn allow_more_files() {
    let limit = getrlimit(Resource::Nofile);
    // A system that refuses still serves fewer clients.
    let _ = setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit });
}

/// Resolves at the first SIGTERM or SIGINT. A second ends the process at once.
pub(crate) fn stop_signal() -> Result<impl Future<Output = ()>> {
    let mut terminate = signal(SignalKind::terminate()).map_err(cannot_start)?;
    let mut interrupt = signal(SignalKind::interrupt()).map_err(cannot_start)?;
    let (stop, stopped) = tokio::sync::oneshot::channel();
    tokio::spawn(async move {
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
        let _ = stop.send(());
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
        std::process::exit(1);
    });
    Ok(async { stopped.await.unwrap_or_default() })
}

pub(crate) fn cannot_start(error: io::Error) -> Error {
    Error::new(Code::CRASHED, format!("cannot start: {error}"))
}
