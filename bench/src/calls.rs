//! Any calls, as a host with the user's own home makes them.

use std::fs;
use std::path::Path;

use mpp_runtime::{Builder, Call};
use serde_json::Value;

use crate::{Result, median, time};

const ROUNDS: usize = 10;

pub(crate) async fn time_each(list: &Path) -> Result<Value> {
    let calls: Vec<(String, String)> = serde_json::from_slice(&fs::read(list)?)?;
    let (runtime, mut medians) = (Builder::from_env()?.build(), Vec::new());
    for (target, input) in calls {
        let (call, mut times) = (Call::new(&target, input), Vec::new());
        for _ in 0..ROUNDS {
            times.push(
                time(&runtime, &call, 1).await.map_err(|error| format!("{target}: {error}"))?,
            );
        }
        medians.push(median(times));
    }
    Ok(medians.into())
}
