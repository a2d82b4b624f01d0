//! The `mpp` command: a thin door on `mpp-runtime`'s public API.

#![forbid(unsafe_code)]

mod arguments;
mod commands;
mod downloads;
mod process;
mod project;
mod scaffold;
mod terminal;

use std::process::ExitCode;
use std::sync::LazyLock;

use clap::Parser;
use mpp_runtime::{Code, Envelope, Error};

use crate::commands::Command;

/// A hash of the sources that this binary was built from.
pub(crate) const FINGERPRINT: &str = env!("MPP_FINGERPRINT");

static VERSION: LazyLock<String> =
    LazyLock::new(|| format!("{} (build {FINGERPRINT})", env!("CARGO_PKG_VERSION")));

/// Install, verify and run signed tools, each call in a new sandbox.
#[derive(Parser)]
#[command(name = "mpp", version = VERSION.as_str())]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    let parsed = arguments::refuse_secret_keys().and_then(|()| Cli::try_parse());
    let cli = parsed.unwrap_or_else(|error| {
        // Programs that call `run` get an envelope whatever went wrong.
        if error.use_stderr() && std::env::args_os().nth(1).is_some_and(|command| command == "run")
        {
            let _ = terminal::json(&Envelope::from(
                Error::new(Code::USAGE, cause_of(&error)).with_hint("mpp run --help"),
            ));
        }
        error.exit()
    });
    terminal::start_log();
    match cli.command.execute() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::error(&error);
            error.code.exit_status().into()
        }
    }
}

/// Clap's message, without its label and the usage that follows.
fn cause_of(error: &clap::Error) -> String {
    let rendered = error.to_string();
    rendered.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ").into()
}
