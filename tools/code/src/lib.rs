//! The engine of code mode: JavaScript whose only reach is the calls that the host makes for it.

mod event_loop;
mod failure;
mod output;
mod script;
mod stopwatch;
#[cfg(test)]
mod tests;
mod tools;

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How long a script may compute. Waiting for calls and timers does not count.
const MAX_COMPUTING: Duration = Duration::from_secs(30);

#[derive(Deserialize, JsonSchema)]
struct Input {
    /// JavaScript, with top-level await. `await tools["PACKAGE"].TOOL({…})` gives a tool's data, and
    /// text(…) and image(…) make the output.
    code: String,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Summary {
    /// How many calls the script made.
    calls: usize,
}

fn exec(Input { code }: Input) -> mpp_sdk::Result<Summary> {
    script::run(&code, MAX_COMPUTING)
}

// The two differ only in their effect, to which the host holds every call that a script makes.
mpp_sdk::export! {
    /// Runs a script that may call any tool.
    "exec": Additive => exec,
    /// Runs a script that may call only read-only tools.
    "exec_read": ReadOnly => exec,
}
