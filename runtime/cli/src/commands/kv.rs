//! `mpp kv`.

use clap::Subcommand;
use mpp_runtime::{Result, Runtime};

use crate::terminal;

#[derive(Subcommand)]
pub(crate) enum Kv {
    /// Delete everything that a package has stored
    Clear {
        /// An installed package
        package: String,
    },
}

impl Kv {
    pub(super) async fn execute(self, runtime: &Runtime) -> Result<()> {
        let Self::Clear { package } = self;
        runtime.clear_kv(&package).await?;
        terminal::data(format_args!("Cleared the data of {package}"))
    }
}
