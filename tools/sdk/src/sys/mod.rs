//! The host: the real one in a component, and a stand-in everywhere else. Both have the same items.

#[cfg(not(target_os = "wasi"))]
mod native;
#[cfg(target_os = "wasi")]
mod wasi;

#[cfg(not(target_os = "wasi"))]
pub(crate) use native::*;
#[cfg(target_os = "wasi")]
pub use wasi::provider;
#[cfg(target_os = "wasi")]
pub(crate) use wasi::*;
