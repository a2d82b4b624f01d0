//! The threads that carry every call's timers and connections.

use std::process;
use std::sync::OnceLock;

use mpp_runtime::{Code, Error, Result};
use tokio::runtime::{Builder, Runtime};

/// Starts them with the first call. A fork has none of them, so its calls would never time out.
pub(crate) fn get() -> Result<&'static Runtime> {
    static STARTED: OnceLock<(u32, std::io::Result<Runtime>)> = OnceLock::new();
    let (owner, executor) = STARTED.get_or_init(|| {
        (process::id(), Builder::new_multi_thread().thread_name("mpp").enable_all().build())
    });
    if *owner != process::id() {
        return Err(Error::new(
            Code::USAGE,
            "this process was forked from one that had run a tool",
        )
        .with_hint("fork before the first call, or use multiprocessing's \"spawn\" method"));
    }
    executor.as_ref().map_err(|error| Error::new(Code::CRASHED, format!("cannot start: {error}")))
}
