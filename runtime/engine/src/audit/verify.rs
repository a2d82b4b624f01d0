//! Walks the chain, and says where it breaks.

use std::cmp::Ordering;
use std::io;

use mpp_core::Digest;
use serde::Serialize;

use super::AuditEntry;
use super::entry::Link;
use super::snapshot::Snapshot;

const MAX_FAULTS: usize = 100;

/// What [`AuditLog::verify`](super::AuditLog::verify) found.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct AuditReport {
    /// How many records the log holds.
    pub records: u64,
    /// How many older ones rotation has removed.
    pub expired: u64,
    /// How many are known never to have been written whole.
    pub lost: u64,
    /// The hash of the last record, to keep elsewhere as an anchor.
    pub head: Option<Digest>,
    /// The first hundred places where the log is not as it was written. With none, the chain holds.
    pub faults: Vec<String>,
}

impl AuditReport {
    fn add(&mut self, fault: String) {
        if self.faults.len() < MAX_FAULTS {
            self.faults.push(fault);
        }
    }
}

pub(super) fn check(log: &Snapshot, mut anchor: Option<Digest>) -> io::Result<AuditReport> {
    let mut report = AuditReport { expired: log.expired, ..AuditReport::default() };
    let mut last = Link { seq: log.expired, hash: None };
    for part in &log.parts {
        let name = part.path.file_name().unwrap_or_default().display();
        for (number, line) in (1_u64..).zip(part.lines()) {
            let line = line?;
            let fault = match AuditEntry::parse(&line) {
                Ok(entry) => {
                    report.records += 1;
                    report.lost = report.lost.saturating_add(entry.lost);
                    anchor.take_if(|anchor| *anchor == entry.hash);
                    fault_in(&entry, &line, std::mem::replace(&mut last, entry.link()), log.head)
                }
                // A writer was killed here. Had a whole record been cut, what comes next would show it.
                Err(_) if !line.ends_with(b"\n") => {
                    report.lost = report.lost.saturating_add(1);
                    None
                }
                Err(fault) => Some(fault),
            };
            if let Some(fault) = fault {
                report.add(format!("{name}, line {number}: {fault}"));
            }
        }
    }
    match log.head {
        Some(head) if head.seq > last.seq => {
            report.add(format!("{} from the end", missing(last.seq + 1, head.seq)));
        }
        // A writer that was killed during the very first record has left no head.
        None if report.records > 1 => report.add("the head file is missing or damaged".into()),
        _ => {}
    }
    if let Some(anchor) = anchor {
        report.add(format!(
            "no record has the hash {anchor}: it was rewritten, removed or rotated out"
        ));
    }
    Ok(AuditReport { head: last.hash, ..report })
}

fn fault_in(entry: &AuditEntry, line: &[u8], before: Link, head: Option<Link>) -> Option<String> {
    let seq = entry.seq;
    if !entry.matches(line) || head.is_some_and(|head| head.seq == seq && head != entry.link()) {
        return Some(format!("record {seq} was edited"));
    }
    let expected = before.seq.saturating_add(1);
    match seq.cmp(&expected) {
        Ordering::Greater => Some(missing(expected, seq - 1)),
        Ordering::Less => Some(format!("record {seq} is out of order, after {}", before.seq)),
        Ordering::Equal => (before.hash.is_some() && entry.prev != before.hash)
            .then(|| format!("record {seq} was not written after the one before it")),
    }
}

fn missing(first: u64, last: u64) -> String {
    if first == last {
        format!("record {first} is missing")
    } else {
        format!("records {first} to {last} are missing")
    }
}
