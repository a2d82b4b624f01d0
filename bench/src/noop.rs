//! What the runtime itself costs, seen through a tool that returns its input.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use mpp_runtime::{Builder, Call, Runtime};
use mpp_test_support::{guest, manifest};
use serde_json::{Value, json};
use tokio::task::JoinSet;

use crate::bare::Bare;
use crate::{Result, homeless, median, pages, time};

const ROUNDS: usize = 21;
const CALLS: u32 = 2000;
const LOAD: Duration = Duration::from_secs(3);

async fn with_echo(builder: Builder) -> Result<Runtime> {
    let runtime = builder.build();
    let component = fs::read(guest("echo"))?;
    runtime.load_project(runtime.pack(manifest("echo", "").as_bytes(), &component).await?)?;
    Ok(runtime)
}

/// The rounds take turns, so that a change in the machine's speed touches each alike.
pub(crate) async fn latency() -> Result<Value> {
    let home = tempfile::tempdir()?;
    let bare = Bare::new(&fs::read(guest("echo"))?)?;
    let (plain, housed) =
        (with_echo(homeless()?).await?, with_echo(homeless()?.home(home.path())).await?);
    let (call, mut rounds) = (Call::new("echo", "{}"), [const { Vec::new() }; 3]);
    for _ in 0..ROUNDS {
        rounds[0].push(bare.time(CALLS)?);
        rounds[1].push(time(&plain, &call, CALLS).await?);
        rounds[2].push(time(&housed, &call, CALLS).await?);
    }
    let [bare, plain, housed] = rounds.map(median);
    Ok(json!({ "bare": bare, "no_home": plain, "home_and_audit_log": housed }))
}

pub(crate) async fn throughput(page: Option<&Path>) -> Result<Value> {
    let runtime = with_echo(homeless()?).await?;
    let call = page.map_or(Ok(Call::new("echo", "{}")), |page| pages::read(page, "body_text"))?;
    time(&runtime, &call, 10).await?;
    let (started, mut callers) = (Instant::now(), JoinSet::new());
    for _ in 0..std::thread::available_parallelism()?.get() {
        let (runtime, call) = (runtime.clone(), call.clone());
        callers.spawn(async move {
            let mut calls = 0;
            while started.elapsed() < LOAD {
                runtime.call(call.clone()).await.result?;
                calls += 1;
            }
            Result::Ok(calls)
        });
    }
    let calls: u32 = callers.join_all().await.into_iter().sum::<Result<_>>()?;
    Ok(json!(f64::from(calls) / started.elapsed().as_secs_f64()))
}
