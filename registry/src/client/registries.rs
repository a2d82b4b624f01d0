//! Adding, removing and reading a home's registries.

use std::fs;
use std::sync::Arc;

use mpp_index::{Index, MAX_INDEX, Signed};
use mpp_runtime::files::failed;
use mpp_runtime::{Code, Error, PublicKey, Result, Revocation, Source};

use super::Client;
use super::snapshot::{Snapshot, kept_shards};
use crate::known::{self, Entry, Known, Scope};
use crate::location::Place;
use crate::{Location, Registry, Status};

impl Client {
    /// Trusts a registry to name the publishers of new packages, once `key` is seen to sign its index.
    ///
    /// A registry may move. Only with `replace` does a different one take its name, and its packages.
    pub async fn add(
        &mut self,
        name: &str,
        mut location: Location,
        key: PublicKey,
        replace: bool,
    ) -> Result<Status> {
        known::require_name(name)?;
        mpp_runtime::core::refuse_example_key(key)?;
        if let Place::Folder(path) = &mut location.0 {
            *path = std::path::absolute(&path).map_err(failed(path))?;
        }
        let bytes = self.index_file(&location).await?;
        let Signed { key, index, .. } =
            Signed::read(&bytes, key).map_err(|error| error.about(&location))?;
        let registry = Registry { location, key, id: index.id, serial: index.serial };
        Known::edit(self.home()?, |known| {
            let seen = match known.registries.get(name).filter(|_| !replace) {
                None => 0,
                Some(Entry { registry: old, .. }) => {
                    if old.id != index.id || Signed::read(&bytes, old.key).is_err() {
                        return Err(taken(name, old));
                    }
                    old.serial
                }
            };
            index.require_fresh(seen).map_err(|error| error.about(&registry.location))?;
            known
                .registries
                .insert(name.into(), Entry { registry: registry.clone(), scope: Scope::AnyName });
            Ok(())
        })?;
        self.snapshots.remove(name);
        self.remember_revocations(name, &index)?;
        Ok(index.status())
    }

    /// Stops asking a registry. What came from it still runs, and what it revoked still does not.
    pub fn remove(&mut self, name: &str) -> Result<()> {
        let (home, source) = (self.home()?, Source::Registry(name.into()));
        let id = Known::load(home)?.get(name)?.id;
        Known::edit(home, |known| {
            let has_names = home.pins()?.iter().any(|(_, pin)| pin.source == source);
            if let Some(entry) = known.registries.remove(name).filter(|_| has_names) {
                known.registries.insert(name.into(), Entry { scope: Scope::Nothing, ..entry });
            }
            Ok(())
        })?;
        // There may be none, and any that stay cost only space.
        let _ = fs::remove_dir_all(kept_shards(home, id));
        self.snapshots.remove(name);
        Ok(())
    }

    /// The home's registries, by name.
    pub fn registries(&self) -> Result<Vec<(String, Registry)>> {
        let known = Known::load(self.home()?)?;
        Ok(known.in_use().map(|(name, entry)| (name.clone(), entry.registry.clone())).collect())
    }

    /// Reads a registry's index, so that what it has revoked no longer runs.
    pub async fn sync(&mut self, name: &str) -> Result<Status> {
        Ok(self.snapshot(name).await?.index.status())
    }

    pub(super) async fn snapshot(&mut self, name: &str) -> Result<Arc<Snapshot>> {
        if !self.snapshots.contains_key(name) {
            let registry = Known::load(self.home()?)?.get(name)?.clone();
            let snapshot = self.read(name, registry).await.map(Arc::new);
            let snapshot = snapshot.map_err(|error| error.about(Source::Registry(name.into())));
            self.snapshots.insert(name.into(), snapshot);
        }
        self.snapshots[name].clone()
    }

    async fn read(&self, name: &str, registry: Registry) -> Result<Snapshot> {
        let bytes = self.index_file(&registry.location).await?;
        let Signed { key, index, .. } = Signed::read(&bytes, registry.key)?;
        if index.id != registry.id {
            return Err(Error::new(
                Code::UNTRUSTED,
                "the index is another registry's, under the same key",
            ));
        }
        // A revocation is for ever, so it counts even in an index that is too old to install from.
        self.remember_revocations(name, &index)?;
        Known::edit(self.home()?, |known| {
            let stored = known.registries.get_mut(name).map(|entry| &mut entry.registry);
            if let Some(stored) = stored.filter(|it| it.id == index.id && it.serial < index.serial)
            {
                (stored.key, stored.serial) = (key, index.serial);
            }
            Ok(())
        })?;
        index.require_fresh(registry.serial)?;
        Ok(Snapshot { name: name.into(), location: registry.location, index })
    }

    async fn index_file(&self, location: &Location) -> Result<Vec<u8>> {
        self.transport.file(location, mpp_index::FILE, MAX_INDEX, None).await
    }

    fn remember_revocations(&self, registry: &str, index: &Index) -> Result<()> {
        let revocations = index.revoked.iter().map(|withdrawal| Revocation {
            registry: registry.into(),
            what: withdrawal.what,
            reason: withdrawal.reason.clone(),
        });
        self.home()?.revoke(&revocations.collect::<Vec<_>>())
    }
}

fn taken(name: &str, old: &Registry) -> Error {
    Error::new(
        Code::UNTRUSTED,
        format!(
            "the name {name} belongs to another registry, at {} under {}",
            old.location, old.key
        ),
    )
    .with_hint("choose another name, or give this one its packages too with: --replace")
}
