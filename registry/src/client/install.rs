//! From a request, or an installed name, to a package that is ready to install.

use std::collections::HashSet;
use std::sync::Arc;

use mpp_index::Release;
use mpp_index::rotation::{self, Role, Rotation};
use mpp_runtime::core::PackageName;
use mpp_runtime::{
    Code, Error, InstallOptions, PackageInfo, Pin, PublicKey, Result, Revoked, Runtime, Source,
    Staged, Verified,
};
use semver::Version;

use super::{Client, Snapshot};
use crate::known::Known;
use crate::oci::{self, Session};
use crate::{Repository, Request, Target, Wanted};

/// A package that is what its source said that it would be.
pub(super) struct Found {
    pub(super) package: Verified,
    pub(super) source: Source,
    pub(super) rotations: Vec<Rotation>,
    /// Whether something that the user trusts, an index or a lock file, names its key.
    pub(super) vouched: bool,
}

impl Client {
    /// Finds, downloads and checks a package. `trust` is the key that must have signed it.
    ///
    /// A name is a built-in's first, and then that of the place it was installed from. A new one is
    /// looked for in `registry`, or else in them all, of which only one may have it.
    pub async fn stage(
        &mut self,
        request: &Request,
        registry: Option<&str>,
        trust: Option<PublicKey>,
    ) -> Result<Staged> {
        let Request { target, wanted } = request;
        let found = match target {
            Target::Oci(repository) => self.find_in_oci(repository, wanted).await?,
            Target::Name(name) if Runtime::is_builtin(name) && registry.is_none() => {
                return self.stage_builtin(name, wanted);
            }
            Target::Name(name) => match self.source_of(name, registry).await? {
                Source::Registry(registry) => self.find_in_index(&registry, name, wanted).await?,
                oci => self.find_in_oci(&oci.to_string().parse()?, wanted).await?,
            },
        };
        let name = found.package.info().name();
        if Runtime::is_builtin(name) {
            return Err(Error::new(
                Code::UNTRUSTED,
                format!("{name} is the name of a built-in package, which no registry may take"),
            )
            .with_hint(format!("mpp install {name}")));
        }
        self.stage_found(found, InstallOptions { trust, ..InstallOptions::default() })
    }

    /// Keeps an installed name's updates within `wanted` if that is a range, and frees them otherwise.
    pub fn hold(&self, name: &PackageName, wanted: &Wanted) -> Result<()> {
        Known::edit(self.home()?, |known| {
            match wanted {
                Wanted::Within(range) => known.ranges.insert(name.clone(), range.clone()),
                _ => known.ranges.remove(name),
            };
            Ok(())
        })
    }

    /// The newer version of an installed package, if the place that it came from has one.
    pub async fn stage_update(&mut self, name: &PackageName) -> Result<Option<Staged>> {
        let Some(pin) = self.home()?.pin(name)?.filter(|pin| pin.installed.is_some()) else {
            return self.runtime().package(name).map(|_| None);
        };
        // A damaged file has no version, so any release mends it.
        let current = self.installed(name, &pin).map(|package| package.info().version().clone());
        let range = Known::load(self.home()?)?.ranges.remove(name);
        let range = range.filter(|range| current.as_ref().is_none_or(|it| range.matches(it)));
        let wanted = range.map_or(Wanted::Latest, Wanted::Within);
        let newer = |version: &Version| wanted.admits(version) && Some(version) > current.as_ref();

        let found = match &pin.source {
            Source::Builtin | Source::File => None,
            Source::Registry(registry) => {
                let snapshot = self.snapshot(registry).await?;
                let releases = snapshot.releases(&self.transport, name).await?;
                let revoked = self.home()?.revoked(&pin.source)?;
                match highest(offered(&releases, &revoked).filter(|it| newer(&it.version))) {
                    Some(release) => Some(self.download(&snapshot, name, release).await?),
                    None => None,
                }
            }
            Source::Oci(repository) => {
                let repository = repository.parse()?;
                let session = Session::open(&self.transport, &repository).await?;
                match session.versions().await?.into_iter().rfind(newer) {
                    Some(version) => {
                        Some(pull(&session, &repository, &oci::tag_of(&version)).await?)
                    }
                    None => None,
                }
            }
        };
        match found {
            Some(found) => self.stage_found(found, InstallOptions::default()).map(Some),
            None => self.require_runnable(name).map(|()| None),
        }
    }

    fn require_runnable(&self, name: &PackageName) -> Result<()> {
        self.runtime().package(name).map(drop).map_err(|error| match error.code == Code::REVOKED {
            true => error.with_hint(format!(
                "there is no newer version, so look for an older one with: mpp install {name}"
            )),
            false => error,
        })
    }

    /// Hands a package to the runtime, which decides whether it may take its name.
    pub(super) fn stage_found(&self, found: Found, options: InstallOptions) -> Result<Staged> {
        let Found { package, source, rotations, vouched } = found;
        let (info, revoked) = (Arc::clone(package.info()), self.home()?.revoked(&source)?);
        let pin = self.home()?.pin(info.name())?;
        let former =
            |revoked| rotation::former_keys(&rotations, Role::Publisher, info.key, revoked);
        let (former_keys, nothing) = (former(&revoked), HashSet::new());
        if let Some(pin) = pin.as_ref().filter(|pin| pin.source == source) {
            if pin.key != info.key
                && !former_keys.contains(&pin.key)
                && former(&nothing).contains(&pin.key)
            {
                return Err(revoked_rotation(&info));
            }
            self.require_unchanged(&info, pin)?;
        }
        // Only on a first install, or an update would trust again a key that the user stopped trusting.
        let trust = options.trust.or((vouched && pin.is_none()).then_some(info.key));
        self.runtime().stage(package, InstallOptions { trust, source, former_keys, ..options })
    }

    fn require_unchanged(&self, new: &PackageInfo, pin: &Pin) -> Result<()> {
        let published = matches!(pin.source, Source::Registry(_) | Source::Oci(_));
        let old = self
            .installed(new.name(), pin)
            .filter(|old| published && old.info().version() == new.version());
        if old.is_some_and(|old| old.info().digest != new.digest) {
            return Err(Error::new(
                Code::BAD_SIGNATURE,
                format!("{} now gives another {new} than the one installed", pin.source),
            )
            .with_hint(format!("if you expect that, first: mpp uninstall {}", new.name())));
        }
        Ok(())
    }

    pub(super) fn installed(&self, name: &PackageName, pin: &Pin) -> Option<Verified> {
        self.home().ok()?.package(name, pin.installed?).ok()
    }

    fn stage_builtin(&self, name: &PackageName, wanted: &Wanted) -> Result<Staged> {
        let staged = self.runtime().stage_builtin(name)?;
        if !wanted.admits(staged.info().version()) {
            return Err(Error::new(
                Code::NOT_FOUND,
                format!("this mpp has {}, not {wanted}", staged.info()),
            )
            .with_hint(format!("mpp install {name}")));
        }
        Ok(staged)
    }

    async fn source_of(&mut self, name: &PackageName, registry: Option<&str>) -> Result<Source> {
        if let Some(registry) = registry {
            return Ok(Source::Registry(registry.into()));
        }
        if let Some(Pin { source: source @ (Source::Registry(_) | Source::Oci(_)), .. }) =
            self.home()?.pin(name)?
        {
            return Ok(source);
        }
        let (registries, mut having) = (Known::load(self.home()?)?.open_to_any_name(), Vec::new());
        for registry in &registries {
            // One that cannot be read fails the install, or blocking it would hand its names to the others.
            if !self.snapshot(registry).await?.releases(&self.transport, name).await?.is_empty() {
                having.push(registry.as_str());
            }
        }
        match having[..] {
            [only] => Ok(Source::Registry(only.into())),
            [] => Err(Error::new(
                Code::NOT_FOUND,
                format!("{name} is not built in, and is in no registry"),
            )
            .with_hint(match registries.is_empty() {
                true => "add one with: mpp registry add NAME LOCATION --trust KEY",
                false => "see what there is with: mpp search",
            })),
            [first, ..] => {
                Err(Error::invalid(format!("{name} is in the registries {}", having.join(" and ")))
                    .with_hint(format!("choose one: mpp install {name} --registry {first}")))
            }
        }
    }

    async fn find_in_index(
        &mut self,
        registry: &str,
        name: &PackageName,
        wanted: &Wanted,
    ) -> Result<Found> {
        let snapshot = self.snapshot(registry).await?;
        let releases = snapshot.releases(&self.transport, name).await?;
        let revoked = self.home()?.revoked(&snapshot.source())?;
        let admitted = |release: &&Release| wanted.admits(&release.version);
        if let Some(release) = highest(offered(&releases, &revoked).filter(admitted)) {
            return self.download(&snapshot, name, release).await;
        }
        let none = wanted.not_among(name, offered(&releases, &revoked).map(|it| &it.version));
        let error = match highest(releases.iter().filter(admitted)) {
            Some(release) if is_revoked(release, &revoked) => Error {
                code: Code::REVOKED,
                message: format!("{name}@{} is revoked", release.version),
                ..none
            },
            Some(release) => {
                Error { message: format!("{name}@{} is yanked", release.version), ..none }
            }
            None => none,
        };
        Err(error.about(snapshot.source()))
    }

    pub(super) async fn download(
        &self,
        snapshot: &Snapshot,
        name: &PackageName,
        release: &Release,
    ) -> Result<Found> {
        let package = snapshot.package(&self.transport, name, release).await?;
        Ok(Found {
            package,
            source: snapshot.source(),
            rotations: snapshot.index.rotations.clone(),
            vouched: true,
        })
    }

    pub(super) async fn find_in_oci(
        &self,
        repository: &Repository,
        wanted: &Wanted,
    ) -> Result<Found> {
        let name = repository.name()?;
        let session = Session::open(&self.transport, repository).await?;
        let selector = match repository.selector() {
            Some(_) if *wanted != Wanted::Latest => {
                return Err(Error::invalid("give a tag or a version, not both"));
            }
            Some(selector) => selector.to_owned(),
            None => {
                let versions = session.versions().await?;
                let version = versions.iter().rfind(|version| wanted.admits(version));
                oci::tag_of(version.ok_or_else(|| wanted.not_among(&name, versions.iter()))?)
            }
        };
        pull(&session, repository, &selector).await
    }
}

async fn pull(session: &Session<'_>, repository: &Repository, selector: &str) -> Result<Found> {
    let (package, rotations) =
        session.package(selector).await.map_err(|error| error.about(repository))?;
    Ok(Found { package, source: repository.source(), rotations, vouched: false })
}

/// The releases that a new install may choose from.
pub(super) fn offered<'a>(
    releases: &'a [Release],
    revoked: &HashSet<Revoked>,
) -> impl Iterator<Item = &'a Release> {
    releases.iter().filter(|release| !release.yanked && !is_revoked(release, revoked))
}

fn highest<'a>(releases: impl Iterator<Item = &'a Release>) -> Option<&'a Release> {
    releases.max_by_key(|release| &release.version)
}

fn is_revoked(release: &Release, revoked: &HashSet<Revoked>) -> bool {
    revoked.contains(&Revoked::Key(release.key))
        || revoked.contains(&Revoked::Package(release.digest))
}

fn revoked_rotation(package: &PackageInfo) -> Error {
    let (name, key) = (package.name(), package.key);
    Error::new(Code::REVOKED, format!("{package} is signed by {key}, but the key that handed on to it is revoked"))
        .with_hint(format!(
            "once its publisher has confirmed that key: mpp uninstall {name} --purge, and install it again"
        ))
}
