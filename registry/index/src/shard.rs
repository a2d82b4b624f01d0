//! The part of an index that lists the packages whose names hash alike.

use std::collections::BTreeMap;

use mpp_core::{
    ByteSize, Code, Digest, Error, PackageName, Permissions, PublicKey, Result, Verified,
};
use semver::Version;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::json;

/// The registry's folder of shards.
pub const SHARDS: &str = "shards";
/// The most that one may hold.
pub const MAX_SHARD: ByteSize = ByteSize::mb(16);
const MAX_DESCRIPTION: usize = 200;

/// The first byte of the SHA-256 of a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Slot(pub u8);

impl Slot {
    /// The slot of this name.
    pub fn of(name: &PackageName) -> Self {
        Self(Digest::of(&**name).as_bytes()[0])
    }
}

/// Each name's releases stay text until they are asked for, so an install parses only its own.
#[derive(Default, Serialize, Deserialize)]
pub struct Shard(BTreeMap<PackageName, Box<RawValue>>);

/// One published version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Release {
    /// Its version.
    pub version: Version,
    /// The package's digest.
    pub digest: Digest,
    /// The size of its file.
    pub size: usize,
    /// Its publisher's key.
    pub key: PublicKey,
    /// The start of its description.
    pub description: String,
    /// What its manifest asks for.
    pub permissions: Permissions,
    /// Whether new installs pass over it.
    pub yanked: bool,
}

impl Shard {
    /// A shard's file in its registry.
    pub fn path(digest: Digest) -> String {
        format!("{SHARDS}/{digest:x}.json")
    }

    /// Checks that these are the bytes that the index names, and only then parses them.
    pub fn read(bytes: &[u8], digest: Digest) -> Result<Self> {
        if Digest::of(bytes) != digest {
            return Err(Error::new(
                Code::BAD_SIGNATURE,
                format!("{} is not the file that the index names", Self::path(digest)),
            ));
        }
        json::read("the index", bytes)
    }

    /// The names that it has.
    pub fn names(&self) -> impl Iterator<Item = &PackageName> {
        self.0.keys()
    }

    /// In the order of their publication.
    pub fn releases(&self, name: &PackageName) -> Result<Vec<Release>> {
        self.0.get(name).map_or(Ok(Vec::new()), |releases| {
            json::read(&format!("the index's entry for {name}"), releases.get().as_bytes())
        })
    }

    /// Replaces a name's releases.
    pub fn set_releases(&mut self, name: &PackageName, releases: &[Release]) {
        self.0.insert(name.clone(), json::write(&releases));
    }
}

impl Release {
    /// What an index should say of this package.
    pub fn of(package: &Verified) -> Self {
        let info = package.info();
        Self {
            version: info.version().clone(),
            digest: info.digest,
            size: package.bytes().len(),
            key: info.key,
            description: info.manifest.package.description.chars().take(MAX_DESCRIPTION).collect(),
            permissions: info.manifest.permissions.clone(),
            yanked: false,
        }
    }

    /// Built from a checked name and version, so that an index cannot point outside its registry.
    pub fn path(&self, name: &PackageName) -> String {
        format!("packages/{name}/{}", crate::file_name(name, &self.version))
    }

    /// Fails unless `package` is this release of `name`, and all that the index says of it is true.
    pub fn require_describes(&self, name: &PackageName, package: &Verified) -> Result<()> {
        let (info, actual) = (package.info(), Self::of(package));
        let cause = if (info.name(), info.version()) != (name, &self.version) {
            format!("it holds {info}")
        } else if actual.key != self.key {
            format!("it is signed by {}, not by {}", actual.key, self.key)
        } else if (actual.digest, actual.size) != (self.digest, self.size) {
            format!("its digest is {}, not {}", actual.digest, self.digest)
        } else if actual.permissions != self.permissions {
            "it asks for other permissions".to_owned()
        } else {
            return Ok(());
        };
        Err(self.mismatch(name, &cause))
    }

    /// The error for a file that is not this release.
    pub fn mismatch(&self, name: &PackageName, cause: &str) -> Error {
        Error::new(
            Code::BAD_SIGNATURE,
            format!("the file is not the {name}@{} that the index names: {cause}", self.version),
        )
    }
}

#[cfg(test)]
mod tests {
    use mpp_core::{SecretKey, Tool, Unsigned};

    use super::*;

    #[test]
    fn a_name_or_version_that_could_leave_the_registry_is_refused() {
        let read = |text: &str| Shard::read(text.as_bytes(), Digest::of(text));
        let error = read(r#"{"../../keys": []}"#).err().unwrap();
        assert!(error.message.contains("\"../../keys\" is not a package name"), "{error}");
        let shard = read(r#"{"tides": [{"version": "1.0.0-a/../../b"}]}"#).unwrap();
        let error = shard.releases(&"tides".parse().unwrap()).unwrap_err();
        assert!(error.message.contains("unexpected character '/'"), "{error}");
    }

    #[test]
    fn an_index_cannot_understate_permissions_or_misname_a_key() {
        let manifest = b"[package]\nname='tides'\nversion='1.0.0'\n[permissions]\nkv='private'";
        let tools = br#"[{"name":"a","description":"","effect":"read-only","input_schema":true}]"#;
        let package = Unsigned::new(manifest, b"", &Tool::parse_list(tools).unwrap()).unwrap();
        let package = package.sign(&SecretKey::from_seed(&[1; 32])).unwrap();
        let check = |release: Release| release.require_describes(package.info().name(), &package);
        let honest = Release::of(&package);
        check(honest.clone()).unwrap();
        check(Release { permissions: Permissions::default(), ..honest.clone() }).unwrap_err();
        check(Release { key: SecretKey::from_seed(&[2; 32]).public(), ..honest }).unwrap_err();
    }
}
