//! `mpp secret`.

use clap::Subcommand;
use mpp_runtime::core::ByteSize;
use mpp_runtime::{Result, Runtime};
use url::Url;

use crate::{arguments, terminal};

#[derive(Subcommand)]
pub(crate) enum Secret {
    /// Store a secret, read from standard input, for one HTTPS origin
    Set {
        /// An installed package
        package: String,
        /// One of the secrets in its manifest
        name: String,
        /// The only origin that receives it, such as https://api.example.com
        #[arg(long, value_name = "URL")]
        origin: Url,
    },
    /// Delete a secret
    Remove {
        /// An installed package
        package: String,
        /// One of the secrets in its manifest
        name: String,
    },
}

impl Secret {
    pub(super) fn execute(self, runtime: &Runtime) -> Result<()> {
        match self {
            Self::Set { package, name, origin } => {
                let value = if terminal::is_interactive() {
                    terminal::ask_hidden(&format!("Value of {name}: "))?
                } else {
                    arguments::standard_input(ByteSize::kb(64))?.into()
                };
                runtime.set_secret(&package, &name, Some((&origin, value.trim())))?;
                terminal::data(format_args!(
                    "{package} will send {name} to {}",
                    origin.origin().ascii_serialization()
                ))
            }
            Self::Remove { package, name } => {
                runtime.set_secret(&package, &name, None)?;
                terminal::data(format_args!("Removed {name} from {package}"))
            }
        }
    }
}
