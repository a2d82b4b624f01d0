//! Installing and uninstalling: who may take a name, and what the owner must agree to.

use std::sync::Arc;

use mpp_core::{
    Access, Code, Error, PackageInfo, PackageName, PublicKey, Result, Standing, Verified,
    refuse_example_key,
};

use crate::catalog::{not_installed, require_grantable};
use crate::home::{Installed, Publisher, Record};
use crate::runtime::{blocking, known_name};
use crate::{Home, Runtime, Source, builtin, kv, schema};

/// How to install a package.
#[derive(Clone, Debug, Default)]
pub struct InstallOptions {
    /// The key that must have signed it, to be trusted for this name from now on.
    pub trust: Option<PublicKey>,
    /// Whether it may take a built-in's name. That needs `trust` too.
    pub replace: bool,
    /// Where it came from.
    pub source: Source,
    /// Keys that handed this name on to the package's key, by rotations that the caller has verified.
    pub former_keys: Vec<PublicKey>,
}

/// A package that may be installed once its owner accepts what it asks.
#[must_use = "nothing is installed until it is committed"]
pub struct Staged {
    runtime: Runtime,
    package: Arc<Verified>,
    /// Absent for a built-in.
    options: Option<InstallOptions>,
    asks: Vec<String>,
}

impl Runtime {
    /// Checks that a package's key is trusted for its name. It changes nothing.
    pub fn stage(&self, package: Verified, options: InstallOptions) -> Result<Staged> {
        Staged::new(self, package, Some(options))
    }

    /// As [`Runtime::stage`], for a package in this binary. Once installed, it follows the binary's upgrades.
    pub fn stage_builtin(&self, name: &str) -> Result<Staged> {
        Staged::new(self, builtin::open(name)?, None)
    }

    /// Whether the owner trusts this package's key for its name, and no registry has revoked it.
    pub fn check_trust(&self, package: &PackageInfo) -> Result<()> {
        let home = self.home()?;
        let record = home.record(package.name())?.unwrap_or(Record::BUILTIN);
        if let Some(pin) = record.pin {
            require_same_publisher(
                package.name(),
                &record,
                pin,
                package.key,
                &InstallOptions::default(),
            )?;
        }
        home.load_trust()?.admit(package, &record)
    }

    /// Makes a trusted package callable in this runtime without installing it, as [`Runtime::load_project`] does.
    pub fn load_trusted(&self, package: Verified) -> Result<Arc<PackageInfo>> {
        self.check_trust(package.info())?;
        self.hand_over(package, Standing::Visitor, None)
    }

    /// Removes a package. Its name stays pinned to its key, with its secrets and `kv`, unless `purge`.
    pub async fn uninstall(&self, name: &str, purge: bool) -> Result<()> {
        let (home, name) = (self.home()?, known_name(name)?);
        let owner = home.change(|| {
            let record = match home.record(&name) {
                Ok(None) if *name == *builtin::ON_BY_DEFAULT => Record::BUILTIN,
                Ok(Some(record)) if record.installed.is_some() || purge => record,
                Ok(_) => return Err(not_installed(&name)),
                // Nobody knows whose the name was, so whoever comes next is a successor.
                Err(_) if purge => Record { successor: true, ..Record::BUILTIN },
                Err(error) => return Err(error.with_hint(format!("mpp uninstall {name} --purge"))),
            };
            if purge {
                home.remove_secrets(&name, record.owner)?;
            }
            let (pin, trusted) = (record.pin.filter(|_| !purge), record.trusted && !purge);
            home.store_record(&name, &Record { pin, trusted, installed: None, ..record })?;
            Ok(record.owner)
        })?;
        if purge {
            kv::Store::new(&self.0.database, &name, Some(owner)).clear().await
        } else {
            Ok(())
        }
    }
}

impl Staged {
    fn new(runtime: &Runtime, package: Verified, options: Option<InstallOptions>) -> Result<Self> {
        let (_, asks) = decide(runtime.home()?, package.info(), options.as_ref())?;
        Ok(Self { runtime: runtime.clone(), package: package.into(), options, asks })
    }

    /// The package.
    pub fn info(&self) -> &Arc<PackageInfo> {
        self.package.info()
    }

    /// What it may do that the owner has not accepted yet, in plain words. Get a yes if there is any.
    pub fn asks(&self) -> &[String] {
        &self.asks
    }

    /// Compiles and installs it. If this is cut short, the version before it stays, whole.
    pub async fn commit(self) -> Result<()> {
        self.info().tools.iter().try_for_each(schema::check)?;
        self.runtime.0.sandboxes.prepare(&self.package, None).await?;
        blocking(move || {
            let home = self.runtime.home()?;
            home.change(|| {
                // Decided again under the lock, since another install may have come between.
                let (record, asks) = decide(home, self.info(), self.options.as_ref())?;
                if !asks.iter().all(|ask| self.asks.contains(ask)) {
                    return Err(Error::denied(format!(
                        "{} changed while it was being installed",
                        self.info().name()
                    ))
                    .with_hint("install it again"));
                }
                if self.options.is_some() {
                    home.store_package(&self.package)?;
                }
                home.store_record(self.info().name(), &record)
            })
        })
        .await
    }
}

/// The record that the name would have, and what the package asks beyond what was accepted.
fn decide(
    home: &Home,
    package: &PackageInfo,
    options: Option<&InstallOptions>,
) -> Result<(Record, Vec<String>)> {
    let (name, access) = (package.name(), package.access());
    let old = home
        .record(name)
        .map_err(|error| error.with_hint(format!("mpp uninstall {name} --purge")))?;
    let mut record = match options {
        None => Record {
            successor: old
                .as_ref()
                .is_some_and(|old| old.successor && old.owner == Publisher::Builtin),
            ..Record::BUILTIN
        },
        Some(options) => signed_record(package, options, old.as_ref())?,
    };
    if options.is_some() {
        home.load_trust()?.admit(package, &record)?;
    }
    require_grantable(package)?;

    let accepted = match old {
        None if options.is_none() && **name == *builtin::ON_BY_DEFAULT => access.clone(),
        Some(Record { owner, installed: Some(installed), .. }) if owner == record.owner => {
            installed.accepted
        }
        _ => Access::default(),
    };
    let asks = access.beyond(&accepted);
    record.installed =
        Some(Installed { digest: options.map(|_| package.digest), accepted: access });
    Ok((record, asks))
}

fn signed_record(
    package: &PackageInfo,
    options: &InstallOptions,
    old: Option<&Record>,
) -> Result<Record> {
    let (name, key) = (package.name(), package.key);
    if let Some(trusted) = options.trust {
        package.require_signer(trusted)?;
        refuse_example_key(trusted)?;
    }
    let pinned = old.and_then(|old| Some((old, old.pin?)));
    if let Some((old, pin)) = pinned {
        require_same_publisher(name, old, pin, key, options)?;
    } else if builtin::exists(name) && !(options.replace && options.trust.is_some()) {
        return Err(Error::new(
            Code::UNTRUSTED,
            format!("{name} is the name of a built-in package"),
        )
        .with_hint(format!(
            "to put this file in its place, install it with: --trust {key} --replace"
        )));
    }
    let owner = pinned.map_or(Publisher::Key(key), |(old, _)| old.owner);
    Ok(Record {
        owner,
        pin: Some(key),
        trusted: options.trust.is_some() || pinned.is_some_and(|(old, _)| old.trusted),
        successor: builtin::exists(name)
            || old.is_some_and(|old| old.successor || old.owner != owner),
        source: match (&options.source, pinned) {
            // A file of the same publisher does not take the name away from its registry.
            (Source::File | Source::Builtin, Some((old, _))) => old.source.clone(),
            (Source::Builtin, None) => Source::File,
            (source, _) => source.clone(),
        },
        installed: None,
    })
}

fn require_same_publisher(
    name: &PackageName,
    old: &Record,
    pin: PublicKey,
    key: PublicKey,
    options: &InstallOptions,
) -> Result<()> {
    let conflict = match (&old.source, &options.source) {
        _ if pin != key && !options.former_keys.contains(&pin) => {
            format!("is pinned to the key {pin}, but this is signed by {key}")
        }
        (Source::Registry(_) | Source::Oci(_), Source::Registry(_) | Source::Oci(_))
            if old.source != options.source =>
        {
            format!("belongs to {}, not to {}", old.source, options.source)
        }
        _ => return Ok(()),
    };
    Err(Error::new(Code::UNTRUSTED, format!("the name {name} {conflict}")).with_hint(format!(
        "to free the name, and delete its secrets and data: mpp uninstall {name} --purge"
    )))
}
