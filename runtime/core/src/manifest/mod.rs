//! `mpp.toml`: what a package is, and all that it may do.

mod permissions;
mod source;

use std::time::Duration;

use semver::Version;
use serde::{Deserialize, Serialize};

pub use self::permissions::{
    Allowlist, Credentials, Domain, Fs, Kv, Network, NetworkMode, Permissions, Scheme, SecretUse,
    Tools,
};
pub(crate) use self::source::normalize;
use crate::keyword::keywords;
use crate::{ByteSize, Error, PackageName, Result, Timeout, text};

pub(crate) const MAX_MANIFEST: ByteSize = ByteSize::kb(64);
pub(crate) const MAX_KEY_ID: usize = 64;
/// All that a 32-bit guest can address.
const MAX_MEMORY: ByteSize = ByteSize::mb(4096);

/// A package's manifest. An unknown key is an error, and an absent permission is `deny`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Manifest {
    /// Who and what it is.
    pub package: Package,
    /// What each call may use.
    #[serde(default)]
    pub runtime: Runtime,
    /// What it may reach.
    #[serde(default)]
    pub permissions: Permissions,
    /// What it may be sent.
    #[serde(default)]
    pub sandbox: Sandbox,
    /// How its signature is labelled.
    #[serde(default)]
    pub signing: Signing,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Package {
    pub name: PackageName,
    pub version: Version,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub authors: Vec<String>,
    #[serde(default)]
    pub license: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Runtime {
    pub target: Target,
    pub memory: ByteSize,
    pub timeout: Timeout,
}

impl Default for Runtime {
    fn default() -> Self {
        Self {
            target: Target::Wasip2,
            memory: ByteSize::mb(128),
            timeout: Timeout(Duration::from_secs(30)),
        }
    }
}

keywords! {
    /// Two names for WASI 0.2.
    Target {
        Wasi = "wasm32-wasi",
        Wasip2 = "wasm32-wasip2",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sandbox {
    pub csp: Csp,
}

keywords! {
    /// Which content a tool may be sent.
    #[derive(Default)]
    Csp {
        /// No scripts and no WebAssembly.
        #[default]
        Strict = "strict",
        /// Anything.
        None = "none",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Signing {
    pub algorithm: Algorithm,
    pub key_id: Option<String>,
}

keywords! {
    #[derive(Default)]
    Algorithm {
        #[default]
        Ed25519 = "Ed25519",
    }
}

impl Manifest {
    /// Reads a manifest as its author saved it.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let manifest: Self = text::from_toml(&normalize(bytes)?)?;
        manifest.permissions.validate()?;
        if manifest.runtime.memory > MAX_MEMORY {
            return Err(Error::invalid(format!(
                "runtime.memory is over {MAX_MEMORY}, which is all that a guest can address"
            )));
        }
        if manifest.signing.key_id.as_deref().is_some_and(|id| !is_key_id(id)) {
            return Err(Error::invalid(format!(
                "signing.key_id takes 1 to {MAX_KEY_ID} letters, digits or any of ._@+-"
            )));
        }
        Ok(manifest)
    }
}

pub(crate) fn is_key_id(text: &str) -> bool {
    (1..=MAX_KEY_ID).contains(&text.len())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "._@+-".contains(c))
}
