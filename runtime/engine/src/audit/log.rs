//! The audit log on disk.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use mpp_core::{ByteSize, Digest, Result};
use parking_lot::Mutex;

use super::folder::{ARCHIVES, Folder};
use super::snapshot::Snapshot;
use super::writer::Writer;
use super::{AuditEntry, AuditReport, AuditSink, CallRecord, verify};
use crate::files::failed;

const DEFAULT_SIZE: ByteSize = ByteSize::mb(64);

/// A hash-chained log of calls, bounded in size, that many processes may write at once.
///
/// A runtime with a home writes [the home's](crate::Home::audit_log) unless it is given another sink.
/// A record that cannot be written does not fail its call: that is reported through `tracing`, or on
/// standard error if nothing listens, and the next record counts it as `lost`.
///
/// ```
/// use mpp_runtime::{AuditLog, Call, Runtime};
///
/// # #[tokio::main]
/// # async fn main() -> mpp_runtime::Result<()> {
/// # let folder = tempfile::tempdir().unwrap();
/// # let folder = folder.path();
/// let runtime = Runtime::builder().audit(AuditLog::new(folder)).build();
/// runtime.call(Call::new("missing", "{}").caller("planner")).await;
///
/// let log = AuditLog::new(folder);
/// assert_eq!(log.last(10)?[0].call.caller.as_deref(), Some("planner"));
/// assert!(log.verify(None)?.faults.is_empty());
/// # Ok(())
/// # }
/// ```
pub struct AuditLog {
    folder: Folder,
    file_size: u64,
    writer: Mutex<Writer>,
}

impl AuditLog {
    /// The log in this folder, which is made with the first record. It keeps about 64 MB.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self::with_size(folder, DEFAULT_SIZE)
    }

    /// As [`AuditLog::new`], keeping about `size`. Give all of a folder's writers the same.
    pub fn with_size(folder: impl Into<PathBuf>, size: ByteSize) -> Self {
        let file_size = (size.0 / (ARCHIVES + 1)).max(1) as u64;
        Self { folder: Folder(folder.into()), file_size, writer: Mutex::default() }
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        &self.folder.0
    }

    /// The newest records, oldest first. It checks nothing, and skips lines that are not records.
    pub fn last(&self, count: usize) -> Result<Vec<AuditEntry>> {
        Snapshot::of(&self.folder).and_then(|log| log.last(count)).map_err(failed(self.path()))
    }

    /// Checks the whole chain, and that it holds the record with the hash `anchor`.
    ///
    /// Whoever can write the folder can also rebuild the chain. An earlier report's `head`, kept
    /// elsewhere and given as the anchor, shows that nothing up to that record was changed.
    pub fn verify(&self, anchor: Option<Digest>) -> Result<AuditReport> {
        let report = Snapshot::of(&self.folder).and_then(|log| verify::check(&log, anchor));
        report.map_err(failed(self.path()))
    }
}

impl AuditSink for AuditLog {
    fn record(&self, record: &CallRecord<'_>) {
        let call = record.into();
        let Err(error) = self.writer.lock().append(&self.folder, self.file_size, &call) else {
            return;
        };
        let alarm = format!(
            "calls are NOT being recorded in the audit log: {}",
            failed(self.path())(error)
        );
        if tracing::enabled!(tracing::Level::ERROR) {
            tracing::error!("{alarm}");
        } else {
            let _ = writeln!(io::stderr(), "mpp: {alarm}");
        }
    }
}
