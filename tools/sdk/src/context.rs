//! Facts about this call. None of them needs a permission.

use std::time::Duration;

use crate::sys;

/// What the envelope's own keys take, with the `elapsed_ms` and `denied` that the host adds to `meta`.
const HOST_SHARE: u64 = 1024;

/// The most bytes that a reply's `data` and `meta` may take together as JSON, if the caller set a budget.
pub fn output_budget() -> Option<usize> {
    let budget = sys::context::output_budget()?.saturating_sub(HOST_SHARE);
    Some(usize::try_from(budget).unwrap_or(usize::MAX))
}

/// How long until the host ends the call.
pub fn time_left() -> Duration {
    Duration::from_millis(sys::context::time_left())
}

/// A value from the owner's `[packages.NAME.settings]`.
pub fn setting(name: &str) -> Option<String> {
    sys::context::setting(name)
}

/// Tells the caller how far the work has come.
pub fn progress(done: u64, total: Option<u64>, message: Option<&str>) {
    sys::context::progress(done, total, message);
}
