//! The formats of a registry: its signed index, the shards, and key rotations. It does no I/O.

#![forbid(unsafe_code)]

mod index;
pub mod json;
mod lifetime;
pub mod rotation;
mod shard;

pub use index::{FILE, Index, MAX_INDEX, Signed, Status, Withdrawal};
pub use lifetime::Lifetime;
pub use shard::{MAX_SHARD, Release, SHARDS, Shard, Slot};

/// The name of a package's file.
pub fn file_name(name: &str, version: &semver::Version) -> String {
    format!("{name}-{version}.mpp")
}
