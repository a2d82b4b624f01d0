//! Times the Rust API, and prints JSON for the scripts beside it. Times are in microseconds.

#![forbid(unsafe_code)]

mod bare;
mod calls;
mod noop;
mod pages;
mod site;

use std::path::PathBuf;
use std::time::Instant;

use clap::Parser;
use mpp_runtime::{Builder, Call, Runtime};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Parser)]
enum Case {
    /// A call that does nothing, beside bare Wasmtime
    Noop,
    /// Calls a second on every core that this process may use
    Throughput {
        /// A page to read in each call, in place of doing nothing
        page: Option<PathBuf>,
    },
    /// ghost-browser's read of each file in a folder
    Pages(pages::Pages),
    /// Each call in a JSON list of targets and inputs, with the user's home
    Calls { list: PathBuf },
    /// Serves a folder over HTTPS on loopback until standard input ends
    Site { folder: PathBuf },
    /// The path of the component that does nothing
    Echo,
}

#[tokio::main]
async fn main() -> Result<()> {
    let figures = match Case::parse() {
        Case::Noop => noop::latency().await?,
        Case::Throughput { page } => noop::throughput(page.as_deref()).await?,
        Case::Pages(pages) => pages.time().await?,
        Case::Calls { list } => calls::time_each(&list).await?,
        Case::Site { folder } => return site::serve(&folder),
        Case::Echo => mpp_test_support::guest("echo").to_str().into(),
    };
    println!("{figures}");
    Ok(())
}

/// A runtime with no home, on the user's compile cache.
fn homeless() -> Result<Builder> {
    let users = Builder::from_env()?.build();
    Ok(Runtime::builder().cache(users.cache().ok_or("there is no cache folder")?))
}

/// The mean time of `calls` calls in a row. A failed call fails the benchmark.
async fn time(runtime: &Runtime, call: &Call, calls: u32) -> Result<f64> {
    let calls: Vec<_> = (0..calls).map(|_| call.clone()).collect();
    let (count, started) = (calls.len(), Instant::now());
    for call in calls {
        runtime.call(call).await.result?;
    }
    Ok(started.elapsed().as_secs_f64() * 1e6 / count as f64)
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
