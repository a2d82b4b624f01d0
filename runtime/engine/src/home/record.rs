//! What the home remembers about one package name.

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};

use mpp_core::{
    Access, Code, Digest, Error, MAX_PACKAGE, PackageName, PublicKey, Result, Standing, Verified,
};
use serde::{Deserialize, Serialize};

use super::Home;
use crate::files::{self, Readers, failed};

/// Where a package came from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// This binary.
    Builtin,
    /// A file, or bytes that a host handed over.
    #[default]
    File,
    /// The registry with this local name.
    Registry(String),
    /// This OCI repository.
    Oci(String),
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Builtin => f.write_str("built-in"),
            Self::File => f.write_str("file"),
            Self::Registry(name) => write!(f, "registry {name}"),
            Self::Oci(repository) => f.write_str(repository),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Publisher {
    /// Built-ins have a new key in each build.
    Builtin,
    Key(PublicKey),
}

impl fmt::Display for Publisher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Builtin => f.write_str("built-in"),
            Self::Key(key) => key.fmt(f),
        }
    }
}

/// Whose a name is. It outlasts an uninstall, unless that purges it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pin {
    /// The only key whose packages may take the name.
    pub key: PublicKey,
    /// Where its packages come from.
    pub source: Source,
    /// The package that is installed under it, whether or not that may run.
    pub installed: Option<Digest>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    /// Whose secrets and `kv` the name has. A key rotation leaves it as it is.
    pub(crate) owner: Publisher,
    /// The only key whose packages may take the name.
    pub(crate) pin: Option<PublicKey>,
    /// Whether the pinned key is trusted for this name, apart from the keys trusted for any.
    pub(crate) trusted: bool,
    /// Whether the name was another publisher's before.
    pub(crate) successor: bool,
    pub(crate) source: Source,
    pub(crate) installed: Option<Installed>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Installed {
    /// Absent for a built-in, which follows the binary.
    pub(crate) digest: Option<Digest>,
    pub(crate) accepted: Access,
}

impl Record {
    pub(crate) const BUILTIN: Self = Self {
        owner: Publisher::Builtin,
        pin: None,
        trusted: false,
        successor: false,
        source: Source::Builtin,
        installed: None,
    };

    pub(crate) fn standing(&self) -> Standing {
        if self.successor { Standing::Successor } else { Standing::Original }
    }

    fn into_pin(self) -> Option<Pin> {
        let installed = self.installed.and_then(|installed| installed.digest);
        Some(Pin { key: self.pin?, source: self.source, installed })
    }
}

impl Home {
    /// Whose this name is. A built-in's is nobody's.
    pub fn pin(&self, name: &PackageName) -> Result<Option<Pin>> {
        Ok(self.record(name)?.and_then(Record::into_pin))
    }

    /// Every pinned name, in order.
    pub fn pins(&self) -> Result<Vec<(PackageName, Pin)>> {
        Ok(self.records()?.filter_map(|(name, record)| Some((name, record.into_pin()?))).collect())
    }

    pub(crate) fn record(&self, name: &PackageName) -> Result<Option<Record>> {
        self.load(record_file(name))
    }

    /// Every name that has a folder, installed or not.
    pub(crate) fn names(&self) -> Result<Vec<PackageName>> {
        let folder = self.root.join("packages");
        match fs::read_dir(&folder) {
            Ok(entries) => Ok(entries
                .flatten()
                .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
                .collect()),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(Vec::new()),
            Err(error) => Err(failed(&folder)(error)),
        }
    }

    /// Verifies an installed file, and that it is the one that was installed. It checks no trust.
    pub fn package(&self, name: &PackageName, digest: Digest) -> Result<Verified> {
        let package = Verified::new(files::read(&self.package_path(name, digest), MAX_PACKAGE)?)?;
        if package.info().digest != digest || package.info().name() != name {
            return Err(Error::new(
                Code::BAD_SIGNATURE,
                "its file is not the package that was installed",
            ));
        }
        Ok(package)
    }

    /// Stores a package's file, which counts only once a record names it.
    pub(crate) fn store_package(&self, package: &Verified) -> Result<()> {
        let info = package.info();
        files::create_private_dir(&self.root.join(folder_of(info.name())))?;
        files::write(&self.package_path(info.name(), info.digest), package.bytes(), Readers::Owner)
    }

    /// Commits a change with one rename, then clears away old versions and what killed installs left.
    pub(crate) fn store_record(&self, name: &PackageName, record: &Record) -> Result<()> {
        self.store(record_file(name), record)?;
        let digest = record.installed.as_ref().and_then(|installed| installed.digest);
        let keep = [
            Some(self.root.join(record_file(name))),
            digest.map(|digest| self.package_path(name, digest)),
        ];
        let entries = fs::read_dir(self.root.join(folder_of(name))).into_iter().flatten().flatten();
        for path in entries
            .map(|entry| entry.path())
            .filter(|path| !keep.iter().flatten().any(|kept| kept == path))
        {
            // A file that stays costs only space, and the next install tries again.
            let _ = fs::remove_file(path);
        }
        Ok(())
    }

    fn package_path(&self, name: &PackageName, digest: Digest) -> PathBuf {
        self.root.join(folder_of(name)).join(format!("{digest:x}.mpp"))
    }
}

fn folder_of(name: &PackageName) -> PathBuf {
    Path::new("packages").join(&**name)
}

fn record_file(name: &PackageName) -> PathBuf {
    folder_of(name).join("record.json")
}
