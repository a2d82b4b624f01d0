//! The answer when the endpoint cannot be used.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Why nothing was read.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reason {
    TrawlNotConfigured,
    TrawlMisconfigured,
    PlainHttpTarget,
    TrawlUnreachable,
    TrawlTimeout,
    TrawlBusy,
    TrawlError,
    TrawlBadReply,
    TrawlAuthFailed,
    CircuitOpen,
    ProbeInFlight,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub(crate) struct Fallback {
    /// Why nothing was read.
    pub(crate) reason: Reason,
    pub(crate) detail: String,
    /// How long until the endpoint will be tried again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) retry_after_ms: Option<u64>,
}

impl Fallback {
    pub(crate) fn new(reason: Reason, detail: &str) -> Self {
        Self { reason, detail: mpp_net::clip(detail, 400), retry_after_ms: None }
    }

    pub(crate) fn auth_failed() -> Self {
        Self::new(
            Reason::TrawlAuthFailed,
            "the endpoint refused the token; the owner must mend it with `mpp secret set`, \
             and then run `mpp kv clear net-scrape`",
        )
    }
}
