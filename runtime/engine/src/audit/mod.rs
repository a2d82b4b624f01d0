//! A record of each call, with no bodies, query strings or secrets.

use std::sync::Arc;
use std::time::Duration;

use mpp_core::{Code, Error, PackageInfo};

/// What one call did.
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
pub trait AuditSink: Send + Sync {
    /// Keeps the record. It runs on the call's own task, so it should be quick.
    fn record(&self, record: &CallRecord<'_>);
}

impl<S: AuditSink + ?Sized> AuditSink for Arc<S> {
    fn record(&self, record: &CallRecord<'_>) {
        S::record(self, record);
    }
}
