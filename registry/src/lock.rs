//! `mpp.lock`: a set of packages, pinned to their digests and keys.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use mpp_index::json::{FORMAT, Header};
use mpp_runtime::core::{ByteSize, Digest, PackageName, text};
use mpp_runtime::files::{self, Readers, failed};
use mpp_runtime::{Code, Error, Listing, PackageInfo, PublicKey, Result, Runtime, Source};
use semver::Version;
use serde::{Deserialize, Serialize};

use crate::known::{self, Known};
use crate::location::Place;
use crate::{Registry, Repository};

const MAX_LOCK: ByteSize = ByteSize::mb(16);
/// The folder beside a lock file where its packages' files may be kept.
const VENDORED: &str = "mpp-packages";

/// The packages that a team shares.
#[derive(Debug)]
pub struct Lock {
    path: PathBuf,
    pub(crate) content: Content,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Content {
    format: u32,
    /// They follow the binary, so they have no digest.
    pub(crate) builtins: Vec<PackageName>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) registries: BTreeMap<String, Registry>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) packages: BTreeMap<PackageName, Locked>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Locked {
    pub(crate) version: Version,
    pub(crate) digest: Digest,
    pub(crate) key: PublicKey,
    pub(crate) registry: Option<String>,
    pub(crate) oci: Option<String>,
}

impl Locked {
    pub(crate) fn require_is(&self, name: &PackageName, package: &PackageInfo) -> Result<()> {
        if (package.name(), package.version(), package.digest) != (name, &self.version, self.digest)
        {
            return Err(Error::new(
                Code::BAD_SIGNATURE,
                format!(
                    "the lock names {name}@{} with {}, but the file is {package} with {}",
                    self.version, self.digest, package.digest
                ),
            ));
        }
        package.require_signer(self.key)
    }
}

impl Lock {
    /// Reads a lock file.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = files::read(path, MAX_LOCK)
            .map_err(|error| error.with_hint("make one from what is installed with: mpp lock"))?;
        let content = Content::parse(&bytes).map_err(|error| error.about(path.display()))?;
        let mut lock = Self { path: absolute(path)?, content };
        lock.map_folders(|root, folder| root.join(folder));
        Ok(lock)
    }

    /// Writes a lock file of all that is installed.
    ///
    /// Packages that came from files are copied to a folder beside it, and with `vendor` the others too.
    pub fn write(runtime: &Runtime, path: &Path, vendor: bool) -> Result<Self> {
        let known = Known::load(runtime.home()?)?;
        let content = Content { format: FORMAT, ..Content::default() };
        let mut lock = Self { path: absolute(path)?, content };
        let mut copied = Vec::new();
        for Listing { name, source, package, .. } in runtime.packages()?.iter() {
            let package = package.clone()?;
            let (registry, oci) = match source {
                Source::Builtin => {
                    lock.content.builtins.push(name.clone());
                    continue;
                }
                Source::File => (None, None),
                Source::Oci(repository) => (None, Some(repository.clone())),
                Source::Registry(registry) => {
                    let found = known.get(registry).map_err(|error| error.about(name))?;
                    lock.content.registries.insert(registry.clone(), found.clone());
                    (Some(registry.clone()), None)
                }
            };
            let (version, digest, key) = (package.version().clone(), package.digest, package.key);
            if vendor || *source == Source::File {
                copied.push((name.clone(), lock.vendored(name, &version), digest));
            }
            lock.content
                .packages
                .insert(name.clone(), Locked { version, digest, key, registry, oci });
        }
        for (name, file, digest) in copied {
            fs::create_dir_all(lock.folder().join(VENDORED)).map_err(failed(&file))?;
            files::write(&file, runtime.home()?.package(&name, digest)?.bytes(), Readers::Anyone)?;
        }
        // A registry inside the project moves with it.
        lock.map_folders(|root, folder| {
            Path::new(".").join(folder.strip_prefix(root).unwrap_or(folder))
        });
        let toml =
            toml::to_string(&lock.content).map_err(|error| Error::invalid(error.to_string()))?;
        let text =
            format!("# Written by `mpp lock`. Install it with `mpp install --locked`.\n{toml}");
        files::write(path, text.as_bytes(), Readers::Anyone)?;
        lock.map_folders(|root, folder| root.join(folder));
        Ok(lock)
    }

    /// The names in it, built-ins first.
    pub fn names(&self) -> impl Iterator<Item = &PackageName> {
        self.content.builtins.iter().chain(self.content.packages.keys())
    }

    pub(crate) fn vendored(&self, name: &PackageName, version: &Version) -> PathBuf {
        self.folder().join(VENDORED).join(mpp_index::file_name(name, version))
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    fn map_folders(&mut self, change: impl Fn(&Path, &Path) -> PathBuf) {
        let root = self.folder().to_owned();
        for registry in self.content.registries.values_mut() {
            if let Place::Folder(folder) = &mut registry.location.0 {
                *folder = change(&root, folder).components().collect();
            }
        }
    }
}

impl Content {
    fn parse(bytes: &[u8]) -> Result<Self> {
        let text = text::decode(bytes)?;
        text::from_toml::<Header>(&text)?.require_known()?;
        let content: Self = text::from_toml(&text)?;
        content.registries.keys().try_for_each(|name| known::require_name(name))?;
        for (name, locked) in &content.packages {
            let fault = match (&locked.registry, &locked.oci) {
                _ if content.builtins.contains(name) => "is among the built-ins too",
                (Some(_), Some(_)) => "has two sources",
                (Some(registry), _) if !content.registries.contains_key(registry) => {
                    "is from a registry that the file does not list"
                }
                (_, Some(oci)) if oci.parse::<Repository>()?.name()? != *name => {
                    "is from the repository of another name"
                }
                _ => continue,
            };
            return Err(Error::invalid(format!("{name} {fault}")));
        }
        Ok(content)
    }
}

fn absolute(path: &Path) -> Result<PathBuf> {
    std::path::absolute(path).map_err(failed(path))
}
