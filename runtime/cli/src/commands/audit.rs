//! `mpp audit`.

use clap::{Args, Subcommand};
use mpp_runtime::core::Digest;
use mpp_runtime::{AuditEntry, AuditLog, AuditReport, Code, Error, Home, Result};

use crate::terminal;

/// The most origins, and the most denials, that a row of the table shows.
const SHOWN: usize = 3;

#[derive(Args)]
pub(crate) struct Audit {
    #[command(subcommand)]
    action: Option<Action>,
    /// How many of the newest records to show
    #[arg(long, short = 'n', value_name = "N", default_value_t = 20)]
    last: usize,
    /// Show every record
    #[arg(long, conflicts_with = "last")]
    all: bool,
    /// Print JSON, with every field
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Action {
    /// Check that no record was edited, removed or moved
    Verify {
        /// A head that an earlier check printed, which must still be in the chain
        #[arg(long, value_name = "HASH")]
        anchor: Option<Digest>,
    },
}

impl Audit {
    pub(super) fn execute(self, home: &Home) -> Result<()> {
        let log = home.audit_log();
        if let Some(Action::Verify { anchor }) = self.action {
            let report = log.verify(anchor)?;
            if self.json { terminal::json(&report) } else { describe(&report, anchor) }?;
            return require_intact(&log, &report);
        }
        let entries = log.last(if self.all { usize::MAX } else { self.last })?;
        if self.json {
            return terminal::json(&entries);
        }
        if entries.is_empty() {
            terminal::note(format_args!("No calls to show from {}", log.path().display()));
            return Ok(());
        }
        let heading = ["#", "TIME", "CALLER", "TOOL", "DIGEST", "OUTCOME", "MS", "DETAILS"];
        let rows = [heading.map(String::from)].into_iter().chain(entries.into_iter().map(row));
        terminal::table(&rows.collect::<Vec<_>>())
    }
}

fn row(AuditEntry { seq, time, lost, call, .. }: AuditEntry) -> [String; 8] {
    let denials = call.denials.iter().map(|denial| format!("{}: {denial}", denial.code));
    let mut details = abridged(call.origins);
    details.extend(abridged(denials.collect()));
    details.extend((lost > 0).then(|| format!("records lost before this one: {lost}")));
    [
        seq.to_string(),
        time,
        call.caller.unwrap_or_else(|| "-".into()),
        call.target,
        call.digest.map_or_else(|| "-".into(), |digest| format!("{digest:.12x}")),
        call.outcome,
        format!("{:.1}", call.elapsed_us as f64 / 1000.0),
        details.join("; "),
    ]
}

fn abridged(mut items: Vec<String>) -> Vec<String> {
    if items.len() > SHOWN {
        let rest = items.split_off(SHOWN);
        items.push(format!("and {} more", rest.len()));
    }
    items
}

fn describe(report: &AuditReport, anchor: Option<Digest>) -> Result<()> {
    let AuditReport { records, expired, lost, head, faults, .. } = report;
    if !faults.is_empty() {
        return faults.iter().try_for_each(|fault| terminal::data(format_args!("✗ {fault}")));
    }
    let Some(head) = head else { return terminal::data("The log is empty") };
    terminal::data(format_args!(
        "✓ The chain holds (records: {records}, rotated out: {expired}, never written: {lost})"
    ))?;
    if let Some(anchor) = anchor {
        terminal::data(format_args!("✓ Nothing up to {anchor} was changed"))?;
    }
    terminal::data(format_args!("Head {head}"))?;
    terminal::note(format_args!(
        "Whoever can write the log could have rebuilt its whole chain. To rule that out from here on, keep \
         this line on another machine:\nmpp audit verify --anchor {head}"
    ));
    Ok(())
}

pub(super) fn require_intact(log: &AuditLog, report: &AuditReport) -> Result<()> {
    let Some(fault) = report.faults.first() else { return Ok(()) };
    Err(Error::new(Code::STORAGE, format!("the audit log is not as it was written: {fault}"))
        .with_hint(format!("to start a new one, move {} aside", log.path().display())))
}
