//! `mpp doctor`.

mod checks;
mod permissions;

use mpp_runtime::core::text::one_line;
use mpp_runtime::{Code, Error, Result, Runtime};

use crate::terminal;

/// What one check saw.
struct Findings {
    faults: Vec<Error>,
    /// What to say if there are none.
    summary: String,
}

impl Findings {
    fn of(check: impl FnOnce(&mut Vec<Error>) -> Result<String>) -> Self {
        let mut faults = Vec::new();
        let summary = check(&mut faults).map_err(|fault| faults.push(fault)).unwrap_or_default();
        Self { faults, summary }
    }
}

pub(super) async fn execute(runtime: &Runtime) -> Result<()> {
    let home = runtime.home()?;
    let sandbox = checks::sandbox(runtime).await;
    let report = [
        ("home", Findings::of(|faults| checks::home(home, faults))),
        ("keys", Findings::of(|faults| checks::keys(home, faults))),
        ("policy", Findings::of(|faults| checks::policy(runtime, faults))),
        ("packages", Findings::of(|faults| checks::packages(runtime, faults))),
        ("cache", Findings::of(|faults| checks::cache(runtime, faults))),
        ("sandbox", Findings::of(|_| sandbox)),
        ("audit", Findings::of(|faults| checks::audit(home, faults))),
        ("clients", Findings::of(checks::clients)),
    ];
    // One fault can stop several checks, and is told once.
    let mut told: Vec<&str> = Vec::new();
    for (name, Findings { faults, summary }) in &report {
        if faults.is_empty() {
            terminal::data(format_args!("✓ {name:9}{}", one_line(summary)))?;
        }
        for Error { message, hint, .. } in faults {
            if told.contains(&message.as_str()) {
                terminal::data(format_args!("- {name:9}not checked, because of the above"))?;
                continue;
            }
            told.push(message);
            terminal::data(format_args!("✗ {name:9}{}", one_line(message)))?;
            if let Some(hint) = hint {
                terminal::data(format_args!("  {:9}fix: {hint}", ""))?;
            }
        }
    }
    match told.len() {
        0 => Ok(()),
        count => Err(Error::new(Code::STORAGE, format!("problems found: {count}"))),
    }
}
