//! What a home remembers about registries.

use std::collections::BTreeMap;

use mpp_runtime::core::{Digest, PackageName};
use mpp_runtime::{Code, Error, Home, PublicKey, Result};
use semver::VersionReq;
use serde::{Deserialize, Serialize};

use crate::Location;

const FILE: &str = "registries.json";

/// A static registry that a user has added.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Registry {
    /// Where it is.
    pub location: Location,
    /// The key that signs its index.
    pub key: PublicKey,
    pub(crate) id: Digest,
    /// The highest serial number that it has shown.
    pub serial: u64,
}

/// What a registry is asked about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Scope {
    AnyName,
    /// A lock file brought it, and the user has trusted it with nothing more.
    ItsOwnNames,
    /// It was removed, and is remembered so that no other inherits its names.
    Nothing,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    #[serde(flatten)]
    pub(crate) registry: Registry,
    pub(crate) scope: Scope,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Known {
    pub(crate) registries: BTreeMap<String, Entry>,
    /// The ranges that updates stay within.
    pub(crate) ranges: BTreeMap<PackageName, VersionReq>,
}

impl Known {
    pub(crate) fn load(home: &Home) -> Result<Self> {
        Ok(home.load(FILE)?.unwrap_or_default())
    }

    /// Takes the home's lock only for a real change, since running servers reload after each.
    pub(crate) fn edit(home: &Home, edit: impl Fn(&mut Self) -> Result<()>) -> Result<()> {
        let changed = || {
            let before = Self::load(home)?;
            let mut after = before.clone();
            edit(&mut after).map(|()| (after != before).then_some(after))
        };
        if changed()?.is_none() {
            return Ok(());
        }
        home.change(|| changed()?.map_or(Ok(()), |known| home.store(FILE, &known)))
    }

    pub(crate) fn in_use(&self) -> impl Iterator<Item = (&String, &Entry)> {
        self.registries.iter().filter(|(_, entry)| entry.scope != Scope::Nothing)
    }

    pub(crate) fn open_to_any_name(&self) -> Vec<String> {
        let open = self.in_use().filter(|(_, entry)| entry.scope == Scope::AnyName);
        open.map(|(name, _)| name.clone()).collect()
    }

    pub(crate) fn get(&self, name: &str) -> Result<&Registry> {
        let found = self.in_use().find(|(known, _)| *known == name);
        found.map(|(_, entry)| &entry.registry).ok_or_else(|| {
            Error::new(Code::NOT_FOUND, format!("there is no registry named {name}"))
                .with_hint("see those that there are with: mpp registry list")
        })
    }
}

pub(crate) fn require_name(name: &str) -> Result<()> {
    if name == "mpp" || name.parse::<PackageName>().is_ok() {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "{name:?} is not a registry's name, which matches [a-z][a-z0-9-]{{0,23}}"
    )))
}
