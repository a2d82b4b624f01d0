//! `mpp yank` and `mpp revoke`.

use std::path::PathBuf;

use clap::Args;
use mpp_runtime::core::PackageName;
use mpp_runtime::{Error, Home, Result};
use semver::Version;

use super::registry;
use crate::arguments::{self, SigningKey};
use crate::terminal;

#[derive(Args)]
#[command(mut_arg("key", registry::describe_key))]
pub(crate) struct Yank {
    /// The version
    #[arg(value_name = "NAME@VERSION")]
    release: String,
    /// The registry's folder
    #[arg(long = "in", value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    key: SigningKey,
    /// Offer it again
    #[arg(long)]
    undo: bool,
}

impl Yank {
    pub(super) fn execute(self, home: &Home) -> Result<()> {
        let (name, version) = release(&self.release)?;
        registry::edit(&self.folder, &self.key, home, |folder| {
            folder.yank(&name, &version, !self.undo)
        })?;
        terminal::data(format_args!(
            "{} {name}@{version}",
            if self.undo { "Restored" } else { "Yanked" }
        ))
    }
}

#[derive(Args)]
#[command(mut_arg("key", registry::describe_key))]
pub(crate) struct Revoke {
    /// A version, or a publisher's public key. A revocation cannot be undone
    #[arg(value_name = "NAME@VERSION|KEY")]
    what: String,
    /// The registry's folder
    #[arg(long = "in", value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    key: SigningKey,
    /// What its users are told
    #[arg(long, value_name = "TEXT", default_value = "no reason was given")]
    reason: String,
}

impl Revoke {
    pub(super) fn execute(self, home: &Home) -> Result<()> {
        let Self { what, folder, key, reason } = &self;
        let publisher = match arguments::public_key(what) {
            Ok(publisher) => publisher,
            Err(_) if what.contains('@') => {
                let (name, version) = release(what)?;
                registry::edit(folder, key, home, |it| it.revoke_version(&name, &version, reason))?;
                return terminal::data(format_args!("Revoked {name}@{version}"));
            }
            Err(error) => return Err(error.with_hint("to revoke a version, give NAME@VERSION")),
        };
        if let Some(next) =
            registry::edit(folder, key, home, |it| it.revoke_key(publisher, reason))?
        {
            terminal::note(format_args!(
                "It had handed on to {next}. Users who followed that keep the new key, so if a thief made it, revoke it too."
            ));
        }
        terminal::data(format_args!("Revoked {publisher}"))
    }
}

fn release(argument: &str) -> Result<(PackageName, Version)> {
    let (name, version) = argument.split_once('@').unwrap_or((argument, ""));
    let version = version.parse().map_err(|_| {
        Error::invalid(format!("{argument:?} is not one version of a package, such as tides@1.2.3"))
    })?;
    Ok((name.parse()?, version))
}
