//! The folders that the owner names, each at `/NAME`. Needs `fs = "read"` or `"read-write"`.
//!
//! Use them with `std::fs`. This adds what that cannot do inside the sandbox.

use crate::{Result, sys};

/// The folders' names. With none, the error tells the owner how to name one.
pub fn names() -> Result<Vec<String>> {
    sys::folders::names().map_err(sys::fault)
}

/// Writes a file whole or not at all, keeping its mode and making the folders above it.
///
/// With `expected`, it writes only if the file now holds just that, and says whether it did.
pub fn replace(path: &str, expected: Option<&[u8]>, content: &[u8]) -> Result<bool> {
    sys::folders::replace(path, expected, content).map_err(sys::fault)
}
