//! `mpp daemon`.

mod seat;

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::num::NonZeroUsize;
use std::process::{Command, Stdio};
use std::time::Duration;

use clap::{Args, Subcommand};
use mpp_jobs::{Jobs, LEASE, Worker};
use mpp_runtime::core::PackageName;
use mpp_runtime::{Builder, Code, Error, Result, Runtime, files};
use rustix::process::{Signal, kill_process, setsid};

use self::seat::Seat;
use crate::process::{block_on, block_on_pool, cannot_start, stop_signal};
use crate::terminal;

const DEFAULT_NAME: &str = "default";

#[derive(Subcommand)]
pub(crate) enum Daemon {
    /// Start it in the background, unless it is running
    Start(Start),
    /// List the workers that are alive, on any machine. With none, exit with status 2
    Status,
    /// Let its jobs end, and stop it
    Stop {
        /// Which of this home's daemons
        #[arg(long, default_value = DEFAULT_NAME)]
        name: PackageName,
    },
}

#[derive(Args)]
pub(crate) struct Start {
    /// Stay in the foreground and log to standard error, as a service manager wants
    #[arg(long)]
    foreground: bool,
    /// A name of its own, so that one home can have several
    #[arg(long, default_value = DEFAULT_NAME)]
    name: PackageName,
    /// How many calls may run at once
    #[arg(long, value_name = "N", default_value = "32")]
    max_calls: NonZeroUsize,
    /// How long it may be silent before others take its jobs [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = lease)]
    lease: Option<Duration>,
    /// How long jobs get to end when it is told to stop
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = humantime::parse_duration)]
    grace: Duration,
    /// Given by `start` to the process that it leaves running.
    #[arg(long, hide = true)]
    detached: bool,
}

impl Daemon {
    pub(super) fn execute(self, runtime: Runtime) -> Result<()> {
        match self {
            Self::Start(start) => {
                let seat = Seat::open(runtime.home()?, &start.name)?;
                if start.foreground || start.detached {
                    block_on_pool(start.work(seat))
                } else {
                    detach(&seat)
                }
            }
            Self::Status => block_on(status(Jobs::new(runtime))),
            Self::Stop { name } => stop(&Seat::open(runtime.home()?, &name)?),
        }
    }
}

impl Start {
    async fn work(self, seat: Seat) -> Result<()> {
        if self.detached {
            // So that closing the terminal does not stop it.
            setsid().map_err(|error| cannot_start(error.into()))?;
        }
        let stop = stop_signal()?;
        let predecessor = seat.take()?;
        // A job that has been claimed waits its turn, and is never turned away as busy.
        let runtime = Builder::from_env()?.concurrency(self.max_calls, usize::MAX).build();
        let worker = Worker::new(runtime, &self.name, self.lease.unwrap_or(LEASE)).await?;
        if let Some(dead) = predecessor {
            worker.bury(&dead).await?;
        }
        seat.sign(&worker.presence().id)?;
        terminal::data(format_args!("The daemon is running, as process {}.", std::process::id()))?;
        worker.run(stop, self.grace).await
    }
}

/// Starts this command again in the background, and waits for it to say that it works.
fn detach(seat: &Seat) -> Result<()> {
    if let Some(pid) = seat.holder()? {
        return terminal::data(format_args!("The daemon is already running, as process {pid}."));
    }
    let log = seat.log_path();
    let mut daemon = Command::new(std::env::current_exe().map_err(cannot_start)?)
        .args(std::env::args_os().skip(1))
        .arg("--detached")
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(File::create(&log).map_err(files::failed(&log))?)
        .spawn()
        .map_err(cannot_start)?;
    if let Some(Ok(ready)) = daemon.stdout.take().and_then(|out| BufReader::new(out).lines().next())
    {
        return terminal::data(ready);
    }
    daemon.wait().map_err(cannot_start)?;
    terminal::note(std::fs::read_to_string(&log).map_err(files::failed(&log))?.trim_end());
    Err(Error::new(Code::CRASHED, "the daemon did not start"))
}

async fn status(jobs: Jobs) -> Result<()> {
    let workers = jobs.workers().await?;
    if workers.is_empty() {
        return Err(
            Error::new(Code::NOT_FOUND, "no daemon is running").with_hint("mpp daemon start")
        );
    }
    let rows = workers.into_iter().map(|it| [it.name, it.pid.to_string(), it.id.to_string()]);
    let heading = ["NAME", "PROCESS", "WORKER"].map(String::from);
    terminal::table(&[heading].into_iter().chain(rows).collect::<Vec<_>>())
}

fn stop(seat: &Seat) -> Result<()> {
    let Some(pid) = seat.holder()? else { return terminal::data("The daemon is not running.") };
    kill_process(pid, Signal::TERM).map_err(|error| {
        Error::new(Code::CRASHED, format!("cannot stop process {pid}: {error}"))
    })?;
    seat.wait_until_free()?;
    terminal::data("The daemon has stopped.")
}

fn lease(text: &str) -> Result<Duration, String> {
    let lease = humantime::parse_duration(text).map_err(|error| error.to_string())?;
    Some(lease).filter(|lease| lease.as_secs() >= 1).ok_or_else(|| "give at least 1s".into())
}
