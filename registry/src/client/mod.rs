//! The user's side: a home's registries, and finding packages in them.

mod install;
mod locked;
mod registries;
mod search;
mod snapshot;

use std::collections::HashMap;
use std::sync::Arc;

use mpp_runtime::{Home, Result, Runtime, Verified};

pub use self::search::Hit;
use self::snapshot::Snapshot;
use crate::transport::Transport;
use crate::{Download, Repository, Rotation, oci};

/// Talks to registries for one task. It reads each index once, so make a new one to look again.
pub struct Client {
    transport: Transport,
    snapshots: HashMap<String, Result<Arc<Snapshot>>>,
}

impl Client {
    /// A client with this runtime's home, proxies and authorities.
    pub fn new(runtime: &Runtime) -> Self {
        Self { transport: Transport::new(runtime), snapshots: HashMap::new() }
    }

    /// Calls `listener` as packages download.
    #[must_use]
    pub fn on_progress(mut self, listener: impl Fn(Download<'_>) + Send + Sync + 'static) -> Self {
        self.transport.listener = Arc::new(listener);
        self
    }

    /// Publishes a package to an OCI registry with Docker's credentials, and gives its address.
    pub async fn push(
        &self,
        to: &Repository,
        package: &Verified,
        rotations: &[Rotation],
    ) -> Result<String> {
        oci::push(&self.transport, to, package, rotations).await
    }

    fn runtime(&self) -> &Runtime {
        &self.transport.runtime
    }

    fn home(&self) -> Result<&Home> {
        self.runtime().home()
    }
}
