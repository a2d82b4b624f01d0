//! All that the command prints and asks. Text from packages and servers passes here, and stays text.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish};
use mpp_runtime::core::text::printable;
use mpp_runtime::{Code, Error, Result};
use serde::Serialize;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;
use zeroize::Zeroizing;

/// Prints a line of data on standard output.
pub(crate) fn data(line: impl Display) -> Result<()> {
    written(writeln!(io::stdout(), "{}", printable(&line.to_string())))
}

/// Prints JSON on standard output: one line for a program, indented for a person.
pub(crate) fn json(value: &impl Serialize) -> Result<()> {
    if io::stdout().is_terminal() {
        // Through text, because a tool's data is held as text and would not be indented.
        let tree = serde_json::to_string(value)
            .and_then(|text| serde_json::from_str::<serde_json::Value>(&text));
        if let Ok(tree) = tree {
            return data(format_args!("{tree:#}"));
        }
    }
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    written(
        serde_json::to_writer(&mut out, value)
            .map_err(io::Error::from)
            .and_then(|()| out.write_all(b"\n")),
    )?;
    written(out.flush())
}

/// Prints rows on standard output, in columns.
pub(crate) fn table<const N: usize>(rows: &[[String; N]]) -> Result<()> {
    let widths: [_; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
    });
    rows.iter().try_for_each(|row| {
        let cells = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| format!("{:width$}", mpp_runtime::core::text::one_line(cell)));
        data(cells.collect::<Vec<_>>().join("  ").trim_end())
    })
}

/// Tells the person something, on standard error.
pub(crate) fn note(line: impl Display) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(io::stderr(), "{}", printable(&line.to_string()));
}

pub(crate) fn error(error: &Error) {
    note(format_args!("error: {error} ({})", error.code));
    if let Some(hint) = &error.hint {
        note(format_args!("hint: {hint}"));
    }
}

/// Prints all but the last of these errors, which becomes the command's own.
pub(crate) fn conclude(mut failures: Vec<Error>) -> Result<()> {
    let last = failures.pop();
    failures.iter().for_each(error);
    last.map_or(Ok(()), Err)
}

/// Whether there is a person to ask.
pub(crate) fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Asks a question whose default is no. With no terminal, the answer is no.
pub(crate) fn confirm(question: &str) -> bool {
    let mut answer = String::new();
    is_interactive()
        && write!(io::stderr(), "{question} [y/N] ")
            .and_then(|()| io::stdin().read_line(&mut answer))
            .is_ok()
        && matches!(&*answer.trim().to_lowercase(), "y" | "yes")
}

/// Asks for something without showing it.
pub(crate) fn ask_hidden(prompt: &str) -> Result<Zeroizing<String>> {
    rpassword::prompt_password(prompt)
        .map(Zeroizing::new)
        .map_err(|error| Error::new(Code::USAGE, error.to_string()))
}

/// A spinner on standard error that clears itself when dropped. With no terminal it shows nothing.
pub(crate) fn spinner() -> ProgressBar {
    if io::stderr().is_terminal() {
        ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear)
    } else {
        ProgressBar::hidden()
    }
}

pub(crate) fn spin(spinner: &ProgressBar, message: String) {
    if !spinner.is_hidden() {
        spinner.set_message(message);
        spinner.enable_steady_tick(Duration::from_millis(100));
    }
}

/// Sends MPP's own log, with what guests print, to standard error. `MPP_LOG` sets the level.
pub(crate) fn start_log() {
    let level = std::env::var("MPP_LOG")
        .ok()
        .and_then(|level| level.parse().ok())
        .unwrap_or(LevelFilter::INFO);
    let lines =
        tracing_subscriber::fmt::layer().with_writer(io::stderr).without_time().with_target(false);
    tracing_subscriber::registry()
        .with(lines)
        .with(Targets::new().with_target("mpp", level))
        .init();
}

/// A reader that has seen enough, such as `head`, is no failure.
fn written(result: io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(Code::STORAGE, format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}
