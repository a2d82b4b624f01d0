//! The `requestState` that ties an answer to its question. Any replica with the key can check it.

use std::time::Duration;

use mpp_runtime::core::Digest;
use mpp_runtime::{ApprovalRequest, Result, Runtime};
use rmcp::model::{RequestStateCodec, RequestStateError, SealOptions};
use serde_json::json;

use super::{PATIENCE, refusal};
use crate::Secret;
use crate::secret::random_hex;

/// A used state is remembered past its expiry, in case replicas' clocks differ.
const REMEMBERED: Duration = PATIENCE.saturating_mul(2);

pub(crate) struct Seal {
    codec: RequestStateCodec,
    runtime: Runtime,
}

/// What is approved: one caller running one tool of exactly this package on exactly this input.
pub(super) struct Subject(String);

impl Subject {
    pub(super) fn of(
        ApprovalRequest { caller, package, tool, input, .. }: ApprovalRequest<'_>,
    ) -> Self {
        let parts =
            json!(["mpp-approval-v1", caller, package.digest, tool.name, Digest::of(input)]);
        Self(parts.to_string())
    }
}

impl Seal {
    pub(crate) fn new(key: &Secret, runtime: Runtime) -> Self {
        // A `Secret` is long enough.
        Self { codec: RequestStateCodec::new_unchecked(key.as_bytes()), runtime }
    }

    pub(super) fn issue(&self, subject: &Subject, life: Duration) -> Result<String> {
        let options = SealOptions::new().associated_data(subject.0.as_bytes()).ttl(life);
        Ok(self.codec.seal_with(random_hex::<16>()?.as_bytes(), &options))
    }

    /// Succeeds once, for a state that was issued for this subject and has not expired.
    pub(super) async fn redeem(&self, state: &str, subject: &Subject) -> Result<()> {
        let ticket =
            self.codec.open_with(state, subject.0.as_bytes()).map_err(|error| match error {
                RequestStateError::Expired => refusal("has expired"),
                _ => refusal(
                    "was for another caller, package or input, or from a server with another key",
                ),
            })?;
        let first = self.runtime.spend(&String::from_utf8_lossy(&ticket), REMEMBERED).await?;
        if first { Ok(()) } else { Err(refusal("was already answered")) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn an_approval_expires() {
        let seal = Seal::new(&Secret::random().unwrap(), Runtime::builder().build());
        let subject = Subject("a call".into());
        let [brief, lasting] =
            [Duration::ZERO, PATIENCE].map(|life| seal.issue(&subject, life).unwrap());
        tokio::time::sleep(Duration::from_millis(5)).await;
        assert!(seal.redeem(&brief, &subject).await.unwrap_err().message.contains("expired"));
        assert_eq!(seal.redeem(&lasting, &subject).await, Ok(()));
    }
}
