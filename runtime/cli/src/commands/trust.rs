//! `mpp trust`.

use clap::Subcommand;
use mpp_runtime::{Home, PublicKey, Result, TrustedKey};

use crate::{arguments, terminal};

#[derive(Subcommand)]
pub(crate) enum Trust {
    /// Trust a key for any package name that is not pinned to another
    Add {
        /// A public key, or a file that holds one
        #[arg(value_parser = arguments::public_key)]
        key: PublicKey,
        /// A note on whose key it is
        #[arg(long)]
        label: Option<String>,
    },
    /// List the trusted keys, and the names that each is trusted for
    List,
    /// Stop trusting a key. The packages that it signed no longer run
    Remove {
        /// A public key, or a file that holds one
        #[arg(value_parser = arguments::public_key)]
        key: PublicKey,
    },
}

impl Trust {
    pub(super) fn execute(self, home: &Home) -> Result<()> {
        match self {
            Self::Add { key, label } => {
                home.trust(key, label.as_deref())?;
                terminal::data(format_args!("Trusted {key}"))
            }
            Self::List => {
                let row = |TrustedKey { key, label, package, .. }| {
                    [
                        key.to_string(),
                        package.as_deref().unwrap_or("any package").to_owned(),
                        label.unwrap_or_default(),
                    ]
                };
                terminal::table(&home.trusted_keys()?.into_iter().map(row).collect::<Vec<_>>())
            }
            Self::Remove { key } => {
                home.distrust(key)?;
                terminal::data(format_args!("No longer trusted: {key}"))
            }
        }
    }
}
