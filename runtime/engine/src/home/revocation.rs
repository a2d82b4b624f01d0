//! Keys and packages that a registry has withdrawn. A home never forgets one.

use std::collections::HashSet;

use mpp_core::{Code, Error, PackageInfo, Result, Revoked};
use serde::{Deserialize, Serialize};

use super::{Home, Source};

/// A registry's word that something must no longer run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revocation {
    /// The registry's local name. It has no say over what was installed from another.
    pub registry: String,
    /// The key or package.
    pub what: Revoked,
    /// The registry's reason.
    pub reason: String,
}

impl Revocation {
    fn binds(&self, source: &Source) -> bool {
        !matches!(source, Source::Registry(name) if *name != self.registry)
    }

    pub(super) fn covers(&self, package: &PackageInfo, source: &Source) -> bool {
        self.binds(source)
            && [Revoked::Key(package.key), Revoked::Package(package.digest)].contains(&self.what)
    }

    pub(super) fn error(&self, package: &PackageInfo) -> Error {
        let Self { registry, what, reason } = self;
        let what = if matches!(what, Revoked::Key(_)) { "the key that signed " } else { "" };
        Error::new(
            Code::REVOKED,
            format!("the registry {registry} revoked {what}{package}: {reason}"),
        )
        .with_hint(format!("mpp update {}", package.name()))
    }
}

impl Home {
    /// Remembers revocations, which hold from the next call, in running servers too.
    pub fn revoke(&self, revocations: &[Revocation]) -> Result<()> {
        let unknown_to = |known: &[Revocation]| {
            let mut seen: HashSet<_> = known.iter().map(|old| (&old.registry, old.what)).collect();
            let new = revocations.iter().filter(|new| seen.insert((&new.registry, new.what)));
            new.cloned().collect::<Vec<_>>()
        };
        if unknown_to(&self.load_trust()?.revoked).is_empty() {
            return Ok(());
        }
        self.edit_trust(|trust| {
            trust.revoked.extend(unknown_to(&trust.revoked));
            Ok(())
        })
    }

    /// The keys and packages that may not be installed from this source.
    pub fn revoked(&self, source: &Source) -> Result<HashSet<Revoked>> {
        let known = self.load_trust()?.revoked;
        Ok(known.iter().filter(|known| known.binds(source)).map(|known| known.what).collect())
    }
}
