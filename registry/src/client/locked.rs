//! Installing the set that a lock file names.

use mpp_runtime::core::{MAX_PACKAGE, PackageName};
use mpp_runtime::{Code, Error, InstallOptions, Result, Source, Staged, Verified, files};

use super::Client;
use super::install::Found;
use crate::known::{Entry, Known, Scope};
use crate::lock::Locked;
use crate::{Lock, Registry, Repository, Wanted};

impl Client {
    /// Gets and checks every package of a lock file, so that a bad one shows before any is installed.
    ///
    /// The file's keys are trusted for names that have no pin yet. A package that is installed or
    /// vendored needs no network. With `replace`, one may take a built-in's name.
    pub async fn stage_locked(&mut self, lock: &Lock, replace: bool) -> Result<Vec<Staged>> {
        let builtins = lock.content.builtins.iter().map(|name| self.runtime().stage_builtin(name));
        let mut staged = builtins.collect::<Result<Vec<_>>>()?;
        for (name, locked) in &lock.content.packages {
            let found = self.find_locked(lock, name, locked).await?;
            locked.require_is(name, found.package.info())?;
            let options = InstallOptions { replace, ..InstallOptions::default() };
            staged.push(self.stage_found(Found { vouched: true, ..found }, options)?);
        }
        Ok(staged)
    }

    async fn find_locked(
        &mut self,
        lock: &Lock,
        name: &PackageName,
        locked: &Locked,
    ) -> Result<Found> {
        let pin = self.home()?.pin(name)?;
        let source = match (&locked.registry, &locked.oci) {
            (Some(registry), _) => {
                Source::Registry(self.adopt(registry, &lock.content.registries[registry])?)
            }
            (_, Some(repository)) => repository.parse::<Repository>()?.source(),
            _ => Source::File,
        };
        let vendored = lock.vendored(name, &locked.version);
        let installed = pin.as_ref().filter(|pin| pin.installed == Some(locked.digest));
        let at_hand = match installed.and_then(|pin| self.installed(name, pin)) {
            Some(package) => Some(package),
            None => files::read_optional(&vendored, MAX_PACKAGE)?
                .map(|bytes| Verified::new(bytes).map_err(|error| error.about(vendored.display())))
                .transpose()?,
        };
        // Only its registry can show the rotation from the pinned key to another.
        let needs_rotation = pin.is_some_and(|pin| pin.key != locked.key) && source != Source::File;
        let missing = |place: &dyn std::fmt::Display| {
            Error::new(Code::NOT_FOUND, format!("{name}@{} is not in {place}", locked.version))
        };
        match (at_hand.filter(|_| !needs_rotation), source) {
            (Some(package), source) => {
                Ok(Found { package, source, rotations: Vec::new(), vouched: true })
            }
            (None, Source::Registry(registry)) => {
                let snapshot = self.snapshot(&registry).await?;
                let releases = snapshot.releases(&self.transport, name).await?;
                let release = releases.iter().find(|release| release.version == locked.version);
                self.download(&snapshot, name, release.ok_or_else(|| missing(&snapshot.source()))?)
                    .await
            }
            (None, Source::Oci(repository)) => {
                self.find_in_oci(&repository.parse()?, &Wanted::Exactly(locked.version.clone()))
                    .await
            }
            (None, _) => Err(missing(&vendored.display())),
        }
    }

    /// This home's name for a lock file's registry. One that is new here is asked only about its own names.
    fn adopt(&self, name: &str, registry: &Registry) -> Result<String> {
        let known = Known::load(self.home()?)?;
        let same = known.in_use().filter(|(_, entry)| entry.registry.id == registry.id);
        if let Some((local, _)) = same.max_by_key(|(local, _)| *local == name) {
            return Ok(local.clone());
        }
        mpp_runtime::core::refuse_example_key(registry.key)?;
        Known::edit(self.home()?, |known| {
            let new = || Entry { registry: registry.clone(), scope: Scope::ItsOwnNames };
            let entry = known.registries.entry(name.into()).or_insert_with(new);
            if entry.registry.id != registry.id {
                return Err(Error::new(
                    Code::UNTRUSTED,
                    format!("the lock's registry {name} is not the one of that name here"),
                )
                .with_hint(format!(
                    "add it under another name: mpp registry add NAME LOCATION --trust {}",
                    registry.key
                )));
            }
            if entry.scope == Scope::Nothing {
                entry.scope = Scope::ItsOwnNames;
            }
            Ok(())
        })?;
        Ok(name.into())
    }
}
