//! Serves MPP tools over the Model Context Protocol, versions 2026-07-28 and 2025-11-25.
//!
//! A [`ToolSet`] says what is offered, and a [`Server`] offers it over a transport.
//!
//! ```no_run
//! use mpp_mcp::{Build, Installed, Selection, Server};
//!
//! # #[tokio::main]
//! # async fn main() -> mpp_runtime::Result<()> {
//! let runtime = mpp_runtime::Builder::from_env()?.build();
//! let build = Build { version: "1.0.0", fingerprint: "example" };
//! let tools = Installed::new(runtime.clone(), Selection::default(), build);
//! Server::new(runtime, tools, build).serve_stdio(std::future::pending()).await
//! # }
//! ```

#![forbid(unsafe_code)]

mod approval;
mod arguments;
mod cell;
mod code_mode;
mod handler;
mod http;
mod installed;
mod metrics;
mod progress;
mod render;
mod request;
mod secret;
mod server;
mod stdio;
mod tasks;

pub use code_mode::CodeMode;
pub use http::{HttpSettings, Listening, OAuth};
pub use installed::Installed;
pub use mpp_runtime::Selection;
pub use render::render;
pub use request::Request;
/// The protocol's types, for implementing [`ToolSet`].
pub use rmcp::model;
pub use secret::Secret;
pub use server::{Build, Server, ToolSet};
