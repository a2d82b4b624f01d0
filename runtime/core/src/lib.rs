//! Manifests, packages, keys and policy: every decision that MPP makes, with no I/O.
//!
//! A call's authority flows one way. Bytes become a [`Verified`] package, which with the owner's
//! [`Policy`] gives a [`Grant`], which alone can name a [`Destination`] to connect to.

#![forbid(unsafe_code)]

mod access;
mod envelope;
mod error;
mod gate;
mod grant;
mod keys;
mod keyword;
mod manifest;
mod name;
mod package;
mod policy;
mod revoked;
mod secret;
pub mod text;
mod tool;
mod units;

pub use access::Access;
pub use envelope::Envelope;
pub use error::{Code, Error, Result};
pub use gate::{Destination, HostPattern};
pub use grant::{Grant, Limits, MAX_JSON, Standing};
pub use keys::{KeyFile, PublicKey, SecretKey, Signature, refuse_example_key};
pub use manifest::{
    Allowlist, Credentials, Csp, Domain, Fs, Kv, Manifest, Network, NetworkMode, Permissions,
    Scheme, SecretUse, Tools,
};
pub use name::{PackageName, ToolName};
pub use package::{Digest, MAX_COMPONENT, MAX_PACKAGE, PackageInfo, Unsigned, Verified};
pub use policy::{Approval, NetworkPolicy, Policy};
pub use revoked::Revoked;
pub use secret::{Redactor, Secret};
pub use tool::{Effect, Tool};
pub use units::{ByteSize, Timeout};
