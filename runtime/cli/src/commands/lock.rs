//! `mpp lock`.

use std::path::PathBuf;

use clap::Args;
use mpp_runtime::{Result, Runtime};

use crate::terminal;

pub(super) const LOCK_FILE: &str = "mpp.lock";

#[derive(Args)]
pub(crate) struct Lock {
    /// Where to write it
    #[arg(default_value = LOCK_FILE)]
    file: PathBuf,
    /// Copy every package into mpp-packages/ beside it, so that installing needs no network
    #[arg(long)]
    vendor: bool,
}

impl Lock {
    pub(super) fn execute(self, runtime: &Runtime) -> Result<()> {
        let lock = mpp_registry::Lock::write(runtime, &self.file, self.vendor)?;
        let names: Vec<_> = lock.names().map(|name| &**name).collect();
        terminal::note(format_args!("Locked: {}", names.join(", ")));
        terminal::data(self.file.display())
    }
}
