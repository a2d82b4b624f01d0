//! The package's own durable store. Needs `kv = "private"`.

use crate::{Result, sys};

/// The value of `key`.
pub fn get(key: &str) -> Result<Option<Vec<u8>>> {
    sys::kv::get(key).map_err(sys::fault)
}

/// Stores `value` under `key`.
pub fn set(key: &str, value: &[u8]) -> Result<()> {
    sys::kv::set(key, Some(value)).map_err(sys::fault)
}

/// Removes `key`, if it is there.
pub fn remove(key: &str) -> Result<()> {
    sys::kv::set(key, None).map_err(sys::fault)
}

/// Changes `key` to `value` only if it now holds `expected`, and says whether it did. `None` is an absent key.
pub fn compare_and_swap(key: &str, expected: Option<&[u8]>, value: Option<&[u8]>) -> Result<bool> {
    sys::kv::compare_and_swap(key, expected, value).map_err(sys::fault)
}

/// The keys that start with `prefix`, in order.
pub fn keys(prefix: &str) -> Result<Vec<String>> {
    sys::kv::keys(prefix).map_err(sys::fault)
}
