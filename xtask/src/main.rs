//! The project's own tasks, run as `cargo xtask TASK`.

#![forbid(unsafe_code)]

mod dist;

use std::error::Error;
use std::path::Path;
use std::process::{Command, ExitCode};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let result = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["test"] => test(),
        ["dist"] => dist::build().and_then(|binary| dist::ship(&binary)),
        ["dist", binary] => dist::ship(Path::new(binary)),
        _ => Err("usage: cargo xtask test | dist [BINARY]".into()),
    };
    result
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// Tests both workspaces. The host's tests use the release profile, to share one build of Wasmtime with `cargo run`.
fn test() -> Result {
    run(cargo("tools").args(["test", "--locked", "--workspace"]))?;
    run(cargo(".").args(["test", "--locked", "--workspace", "--release"]))
}

fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

fn cargo(folder: &str) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(root().join(folder));
    // Cargo set these for this program, and a build script that watches one would run again on seeing it.
    for (name, _) in std::env::vars_os() {
        if name.to_str().is_some_and(|name| {
            name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")
        }) {
            cargo.env_remove(name);
        }
    }
    cargo
}

fn run(command: &mut Command) -> Result {
    let status = command
        .status()
        .map_err(|error| format!("cannot run {:?}: {error}", command.get_program()))?;
    if status.success() {
        Ok(())
    } else {
        Err(format!("{:?} failed: {status}", command.get_args().collect::<Vec<_>>()).into())
    }
}
