//! Verifies signed tool packages and runs each call in a new sandbox.
//!
//! ```
//! use mpp_runtime::{Call, Runtime};
//!
//! # #[tokio::main]
//! # async fn main() -> mpp_runtime::Result<()> {
//! let runtime = Runtime::builder().build();
//! let input = r#"{"html": "<title>Tides</title>", "extract": ["title"]}"#;
//! let envelope = runtime.call(Call::new("ghost-browser/read", input)).await;
//! assert_eq!(envelope.data::<serde_json::Value>()?["title"], "Tides");
//! # Ok(())
//! # }
//! ```
//!
//! A [`Runtime`] has only what its [`Builder`] was handed: it reads no environment variable and no home
//! folder unless asked. [`Builder::from_env`] gives the one that the `mpp` command uses.
//!
//! | To | Use |
//! |---|---|
//! | Tell a model of the tools, and run what it asks for | [`Runtime::definitions`], [`Call::from_model`] |
//! | Run a package from bytes, with no home folder | [`Runtime::load`] |
//! | Narrow what tools may do | [`Builder::policy`] |
//! | Ask a person first | [`Approver`] |
//! | Keep a record | [`AuditSink`], [`AuditLog`] |
//! | Stop a call | Drop the future of [`Runtime::call`] |
//!
//! Calls run on Tokio, with its I/O and time drivers on. `examples/agent.rs` is a whole agent host.

mod approval;
mod audit;
mod builder;
mod builtin;
mod call;
mod catalog;
pub mod database;
pub mod definition;
pub mod files;
mod folders;
mod home;
mod host;
mod install;
mod invoke;
mod kv;
mod ledger;
mod net;
mod outcome;
mod pack;
mod runtime;
mod sandbox;
mod schema;
mod script;
mod selection;
mod ticket;

pub use approval::{ApprovalRequest, Approver, Verdict};
/// For implementing [`Approver`].
pub use async_trait::async_trait;
pub use audit::{AuditEntry, AuditLog, AuditReport, AuditSink, CallRecord, CallSummary};
pub use builder::Builder;
pub use call::{Call, Progress};
pub use catalog::Listing;
pub use definition::Api;
pub use home::{Home, Pin, Revocation, Source, TrustedKey};
pub use install::{InstallOptions, Staged};
/// Manifests, packages, keys and policy.
pub use mpp_core as core;
pub use mpp_core::{
    Code, Envelope, Error, PackageInfo, Policy, PublicKey, Result, Revoked, Tool, Verified,
};
pub use net::{Proxies, network_error};
pub use runtime::Runtime;
pub use script::Output;
pub use selection::Selection;
