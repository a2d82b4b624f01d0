//! Registries: publishing to them, and installing from them without trusting their servers.
//!
//! A static registry is a [`Folder`] with a signed index, which any web server can host. An OCI
//! registry has no index, so its users name the publisher's key. A [`Client`] reads both, and hands
//! what it finds to the runtime, which alone decides whether a package may take its name.
//!
//! ```no_run
//! # async fn example(key: mpp_runtime::PublicKey) -> mpp_runtime::Result<()> {
//! let runtime = mpp_runtime::Builder::from_env()?.build();
//! let mut client = mpp_registry::Client::new(&runtime);
//! client.add("team", "https://tools.example/".parse()?, key, false).await?;
//! let staged = client.stage(&"tides@^1".parse()?, None, None).await?;
//! println!("It asks to {:?}", staged.asks());
//! staged.commit().await
//! # }
//! ```

#![forbid(unsafe_code)]

mod client;
mod folder;
mod known;
mod location;
mod lock;
mod oci;
mod request;
mod transport;

pub use client::{Client, Hit};
pub use folder::Folder;
pub use known::Registry;
pub use location::Location;
pub use lock::Lock;
pub use mpp_index::rotation::Rotation;
pub use mpp_index::{Lifetime, Status};
pub use oci::Repository;
pub use request::{Request, Target, Wanted};
pub use transport::Download;

use mpp_runtime::{Error, PackageInfo, Result};

/// The name under which registries and vendored folders keep a package.
fn already_published(package: &PackageInfo) -> Error {
    Error::invalid(format!("{package} is published already, and a published version never changes"))
        .with_hint("raise the version in mpp.toml, and pack it again")
}

/// Refuses a file that is whole and signed, but that nobody could install.
fn require_publishable(package: &mpp_runtime::Verified) -> Result<()> {
    mpp_runtime::core::refuse_example_key(package.info().key)?;
    package.component().map(drop)
}
