//! A record of each call, with no bodies, query strings or secrets.

mod entry;
mod folder;
mod log;
mod snapshot;
#[cfg(test)]
mod tests;
mod verify;
mod writer;

use std::sync::Arc;
use std::time::Duration;

use mpp_core::{Code, Error, PackageInfo};

pub use self::entry::{AuditEntry, CallSummary};
pub use self::log::AuditLog;
pub use self::verify::AuditReport;

/// What one call did. [`CallSummary`] is its owned and bounded form.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CallRecord<'a> {
    /// Who called.
    pub caller: Option<&'a str>,
    /// `PACKAGE` or `PACKAGE/TOOL`, as the caller wrote it.
    pub target: &'a str,
    /// The package and the tool's name, if the call got as far as finding them.
    pub tool: Option<(&'a PackageInfo, &'a str)>,
    /// The origins that it reached, such as `https://example.com` or `tcp://example.com:25`.
    pub origins: &'a [String],
    /// What the host refused, without hints, which may quote a URL.
    pub denials: &'a [Error],
    /// The error's code, or nothing if the call succeeded.
    pub failure: Option<&'a Code>,
    /// How long it took.
    pub elapsed: Duration,
}

/// Receives a record when each call ends, also when it fails or is cancelled.
///
/// ```
/// use std::sync::{Arc, Mutex};
///
/// use mpp_runtime::{AuditSink, Call, CallRecord, CallSummary, Runtime};
///
/// #[derive(Default)]
/// struct History(Mutex<Vec<CallSummary>>);
///
/// impl AuditSink for History {
///     fn record(&self, record: &CallRecord<'_>) {
///         self.0.lock().unwrap().push(record.into());
///     }
/// }
///
/// # #[tokio::main]
/// # async fn main() {
/// let history = Arc::new(History::default());
/// let runtime = Runtime::builder().audit(Arc::clone(&history)).build();
/// runtime.call(Call::new("missing", "{}")).await;
/// assert_eq!(history.0.lock().unwrap()[0].outcome, "not_found");
/// # }
/// ```
pub trait AuditSink: Send + Sync {
    /// Keeps the record. It runs on the call's own task, so it should be quick.
    fn record(&self, record: &CallRecord<'_>);
}

impl<S: AuditSink + ?Sized> AuditSink for Arc<S> {
    fn record(&self, record: &CallRecord<'_>) {
        S::record(self, record);
    }
}
