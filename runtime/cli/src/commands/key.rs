//! `mpp key`.

use std::path::PathBuf;

use clap::Subcommand;
use mpp_registry::Rotation;
use mpp_runtime::{Home, PublicKey, Result};

use super::registry;
use crate::arguments::{self, SigningKey};
use crate::terminal;

#[derive(Subcommand)]
pub(crate) enum Key {
    /// Hand all of a key's package names to a new key, and print the signed statement
    #[command(mut_arg("key", registry::describe_key))]
    Rotate {
        /// The old secret key: a file, or the id given to `mpp keygen`
        old: PathBuf,
        /// The new public key: itself, a file that holds it, or its id
        new: String,
        /// Record it in the registry in this folder. Otherwise, pass it on with `mpp publish --rotation`
        #[arg(long = "in", value_name = "DIR")]
        folder: Option<PathBuf>,
        #[command(flatten)]
        key: SigningKey,
    },
}

impl Key {
    pub(super) fn execute(self, home: &Home) -> Result<()> {
        let Self::Rotate { old, new, folder, key } = self;
        let new = public_key(home, &new)?;
        let rotation = Rotation::new(&SigningKey { key: Some(old) }.load(home)?, new)?;
        if let Some(folder) = folder {
            registry::edit(&folder, &key, home, |folder| folder.record(rotation.clone()))?;
        }
        terminal::data(rotation)
    }
}

fn public_key(home: &Home, argument: &str) -> Result<PublicKey> {
    let by_id = home.key_path(argument).map(|secret| secret.with_extension("pub"));
    match by_id.ok().filter(|path| path.exists()) {
        Some(path) => arguments::public_key(&path.to_string_lossy()),
        None => arguments::public_key(argument),
    }
}
