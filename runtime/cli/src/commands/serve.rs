//! `mpp serve`.

use std::io;
use std::num::NonZeroUsize;

use clap::{Args, value_parser};
use mpp_mcp::{Build, Installed, Selection, Server};
use mpp_runtime::{Builder, Code, Error, Result};
use tokio::signal::unix::{SignalKind, signal};

const BUILD: Build = Build { version: env!("CARGO_PKG_VERSION"), fingerprint: crate::FINGERPRINT };

#[derive(Args)]
pub(crate) struct Serve {
    /// Offer only these, each PACKAGE or PACKAGE/TOOL
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    only: Option<Vec<String>>,
    /// How many calls may run at once
    #[arg(long, value_name = "N", default_value_t = 128, value_parser = value_parser!(u16).range(4..=4096))]
    max_calls: u16,
    /// How many more may wait their turn. Any more are answered "busy"
    #[arg(long, value_name = "N", default_value_t = 512)]
    max_waiting: usize,
}

impl Serve {
    pub(super) fn execute(self) -> Result<()> {
        let executor = tokio::runtime::Runtime::new().map_err(cannot_start)?;
        // On a worker, so that a message is not handed from one thread to another to be answered.
        let served = executor.block_on(executor.spawn(self.serve()));
        // A read of standard input cannot be cancelled.
        executor.shutdown_background();
        served.map_err(|error| Error::new(Code::CRASHED, error.to_string()))?
    }

    async fn serve(self) -> Result<()> {
        let running = NonZeroUsize::new(self.max_calls.into()).unwrap_or(NonZeroUsize::MIN);
        let runtime = Builder::from_env()?.concurrency(running, self.max_waiting).build();
        // A mistake in config.toml is better told now than at each call.
        runtime.policy()?;
        let selection = self.only.map(|names| Selection::only(&runtime, &names)).transpose()?;
        let tools = Installed::new(runtime.clone(), selection.unwrap_or_default(), BUILD);
        Server::new(runtime, tools, BUILD).serve_stdio(stop_signal()?).await
    }
}

/// Resolves at the first SIGTERM or SIGINT. A second ends the process at once.
fn stop_signal() -> Result<impl Future<Output = ()>> {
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

fn cannot_start(error: io::Error) -> Error {
    Error::new(Code::CRASHED, format!("cannot start: {error}"))
}
