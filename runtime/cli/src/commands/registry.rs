//! `mpp registry`, and the edit that every command of a registry's operator makes.

use std::path::{Path, PathBuf};

use clap::{Arg, Args, Subcommand};
use mpp_registry::{Client, Folder, Lifetime, Repository};
use mpp_runtime::{Error, Home, PublicKey, Result, Runtime};

use crate::arguments::{self, SigningKey};
use crate::terminal;

#[derive(Subcommand)]
pub(crate) enum Registry {
    /// Install from a registry, trusting the publisher that it names for each new package
    Add {
        /// What you will call it
        name: String,
        /// Its https:// URL, or its folder
        location: String,
        /// The public key that signs its index, or a file that holds it
        #[arg(long, value_name = "KEY", value_parser = arguments::public_key)]
        trust: PublicKey,
        /// Put it in the place of a different registry with this name
        #[arg(long)]
        replace: bool,
    },
    /// List your registries
    List,
    /// Stop using a registry. What you installed from it still runs
    Remove {
        /// Its name
        name: String,
    },
    /// Make a folder a registry, which any HTTPS server can host
    Init(Signing),
    /// Sign a registry's index anew, before it expires
    Refresh(Signing),
    /// Hand a registry to a new key, which its users follow
    Rotate {
        #[command(flatten)]
        signing: Signing,
        /// The new secret key: a file, or the id given to `mpp keygen`
        #[arg(long, value_name = "FILE|ID")]
        new_key: PathBuf,
    },
}

#[derive(Args)]
#[command(mut_arg("key", describe_key))]
pub(crate) struct Signing {
    /// The registry's folder
    dir: PathBuf,
    #[command(flatten)]
    key: SigningKey,
    /// How long each index is valid from now on, such as 12h or 30d [default: as before, at first 90d]
    #[arg(long, value_name = "TIME")]
    expires: Option<Lifetime>,
}

impl Registry {
    pub(super) async fn execute(self, runtime: &Runtime) -> Result<()> {
        let (mut client, home) = (Client::new(runtime), runtime.home()?);
        match self {
            Self::Add { name, location, trust, replace } => {
                let status = client.add(&name, location.parse()?, trust, replace).await?;
                terminal::data(format_args!("Added {name}: {status}"))
            }
            Self::List => {
                let rows = client.registries()?.into_iter().map(|(name, registry)| {
                    [name, registry.location.to_string(), registry.key.to_string()]
                });
                terminal::table(&rows.collect::<Vec<_>>())
            }
            Self::Remove { name } => {
                client.remove(&name)?;
                terminal::data(format_args!("Removed {name}"))
            }
            Self::Init(signing) => {
                let key = signing.key.load(home)?;
                let public = key.public();
                signing.commit(Folder::create(local(&signing.dir)?, key)?)?;
                terminal::note(format_args!(
                    "Users add it with: mpp registry add NAME LOCATION --trust {public}"
                ));
                Ok(())
            }
            Self::Refresh(signing) => signing.commit(open(&signing.dir, &signing.key, home)?),
            Self::Rotate { signing, new_key } => {
                let new = SigningKey { key: Some(new_key) }.load(home)?;
                let mut folder = open(&signing.dir, &signing.key, home)?;
                folder.rotate(new)?;
                signing.commit(folder)
            }
        }
    }
}

impl Signing {
    fn commit(&self, mut folder: Folder) -> Result<()> {
        if let Some(lifetime) = self.expires {
            folder.set_lifetime(lifetime);
        }
        terminal::data(format_args!("Signed {}", folder.commit()?))
    }
}

/// Changes the registry in `dir` and signs its next index, or fails and leaves the index as it was.
pub(super) fn edit<T>(
    dir: &Path,
    key: &SigningKey,
    home: &Home,
    change: impl FnOnce(&mut Folder) -> Result<T>,
) -> Result<T> {
    let mut folder = open(dir, key, home)?;
    let outcome = change(&mut folder)?;
    terminal::note(format_args!("Signed {}", folder.commit()?));
    Ok(outcome)
}

pub(super) fn describe_key(key: Arg) -> Arg {
    key.help("The registry's secret key: a file, or the id given to `mpp keygen` [default: the key in $MPP_SIGNING_KEY]")
}

fn open(dir: &Path, key: &SigningKey, home: &Home) -> Result<Folder> {
    Folder::open(local(dir)?, key.load(home)?)
}

fn local(dir: &Path) -> Result<&Path> {
    match dir.to_str() {
        Some(text) if Repository::is_address(text) => {
            Err(Error::invalid("an OCI registry has no signed index to change"))
        }
        Some(text) if text.contains("://") => {
            Err(Error::invalid("a registry is changed in its folder, not at a URL")
                .with_hint("give the folder, and then copy it to the server"))
        }
        _ => Ok(dir),
    }
}
