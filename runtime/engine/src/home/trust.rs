//! The keys that the owner trusts.

use mpp_core::{Code, Error, PackageInfo, PackageName, PublicKey, Result, refuse_example_key};
use serde::{Deserialize, Serialize};

use super::{Home, Record, Revocation, Source};

const FILE: &str = "trust.json";

/// A key that the owner trusts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TrustedKey {
    /// The key.
    pub key: PublicKey,
    /// The owner's note about it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// The one name that it is trusted for. Without one, it is trusted for any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub package: Option<PackageName>,
}

/// `trust.json`. Trust for a single name is in that name's record, so that this file stays small.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Trust {
    keys: Vec<TrustedKey>,
    #[serde(default)]
    pub(super) revoked: Vec<Revocation>,
}

impl Trust {
    /// Whether a package may be installed or run: `record` is its name's, as it stands or would stand.
    pub(crate) fn admit(&self, package: &PackageInfo, record: &Record) -> Result<()> {
        self.not_revoked(package, &record.source)?;
        let for_this_name = record.trusted && record.pin == Some(package.key);
        if for_this_name || self.keys.iter().any(|trusted| trusted.key == package.key) {
            return Ok(());
        }
        let key = package.key;
        Err(Error::new(
            Code::UNTRUSTED,
            format!("{package} is signed by a key that is not trusted: {key}"),
        )
        .with_hint(format!(
            "once its publisher has confirmed that key, install it with: --trust {key}"
        )))
    }

    fn not_revoked(&self, package: &PackageInfo, source: &Source) -> Result<()> {
        self.revoked
            .iter()
            .find(|revocation| revocation.covers(package, source))
            .map_or(Ok(()), |revocation| Err(revocation.error(package)))
    }
}

impl Home {
    /// Trusts a key for any package name that is not pinned to another.
    pub fn trust(&self, key: PublicKey, label: Option<&str>) -> Result<()> {
        refuse_example_key(key)?;
        self.edit_trust(|trust| {
            let old = trust.keys.extract_if(.., |trusted| trusted.key == key).last();
            let label = label.map(str::to_owned).or(old.and_then(|old| old.label));
            trust.keys.push(TrustedKey { key, label, package: None });
            Ok(())
        })
    }

    /// Stops trusting a key for every name, so that what it signed no longer runs. Its pins stay.
    pub fn distrust(&self, key: PublicKey) -> Result<()> {
        self.edit_trust(|trust| {
            let mut found = trust.keys.extract_if(.., |trusted| trusted.key == key).count();
            for (name, record) in
                self.records()?.filter(|(_, record)| record.trusted && record.pin == Some(key))
            {
                self.store_record(&name, &Record { trusted: false, ..record })?;
                found += 1;
            }
            if found == 0 {
                return Err(Error::new(Code::NOT_FOUND, format!("{key} is not trusted"))
                    .with_hint("mpp trust list"));
            }
            Ok(())
        })
    }

    /// The keys trusted for any name, and then those trusted for one.
    pub fn trusted_keys(&self) -> Result<Vec<TrustedKey>> {
        let mut keys = self.load_trust()?.keys;
        keys.extend(self.records()?.filter_map(|(name, record)| {
            Some(TrustedKey {
                key: record.pin.filter(|_| record.trusted)?,
                label: None,
                package: Some(name),
            })
        }));
        Ok(keys)
    }

    pub(crate) fn load_trust(&self) -> Result<Trust> {
        Ok(self.load(FILE)?.unwrap_or_default())
    }

    pub(super) fn edit_trust(&self, edit: impl FnOnce(&mut Trust) -> Result<()>) -> Result<()> {
        self.change(|| {
            let mut trust = self.load_trust()?;
            edit(&mut trust)?;
            self.store(FILE, &trust)
        })
    }

    /// A damaged record is passed over: its package does not run, so it trusts nothing.
    pub(super) fn records(&self) -> Result<impl Iterator<Item = (PackageName, Record)>> {
        let mut names = self.names()?;
        names.sort();
        Ok(names
            .into_iter()
            .filter_map(|name| self.record(&name).ok()?.map(|record| (name, record))))
    }
}
