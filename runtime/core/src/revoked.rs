//! What a registry can withdraw.

use serde::{Deserialize, Serialize};

use crate::{Digest, PublicKey};

/// What a revocation is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Revoked {
    /// Everything that this key signed.
    Key(PublicKey),
    /// The package with this digest.
    Package(Digest),
}
