//! Write MPP tools in Rust.
//!
//! A tool is a function from a typed input to a typed output. [`export!`] derives the schemas and
//! makes the crate a component when it is built for `wasm32-wasip2`. Built natively, the same code
//! runs against the stand-in host in `testing`.
//!
//! ```
//! use mpp_sdk::{Result, http::Request};
//! use schemars::JsonSchema;
//! use serde::{Deserialize, Serialize};
//!
//! #[derive(Deserialize, JsonSchema)]
//! struct Input {
//!     /// The page to measure.
//!     url: String,
//! }
//!
//! #[derive(Serialize, JsonSchema)]
//! struct Output {
//!     bytes: usize,
//! }
//!
//! fn measure(input: Input) -> Result<Output> {
//!     let response = Request::get(&input.url)?.send()?.error_for_status()?;
//!     Ok(Output { bytes: response.body.len() })
//! }
//!
//! mpp_sdk::export! {
//!     /// Gives the size of a page.
//!     "measure": ReadOnly => measure,
//! }
//! # fn main() {}
//! ```

pub mod calls;
pub mod context;
mod digest;
mod error;
pub mod folders;
pub mod gate;
pub mod http;
pub mod kv;
mod reply;
mod schema;
mod sys;
pub mod tcp;
#[cfg(not(target_os = "wasi"))]
pub mod testing;
mod tool;

pub use digest::sha256;
pub use error::{Error, Result};
pub use reply::{IntoReply, Meta, RawReply, Reply, json_len};
pub use tool::{Descriptor, Effect, Tool};
pub use url::Url;

/// What [`export!`] expands to needs these.
#[doc(hidden)]
pub mod __private {
    #[cfg(target_os = "wasi")]
    pub use crate::sys::provider;
    pub use crate::tool::{invoke, schemas};
}
