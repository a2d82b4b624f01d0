//! The owner's secrets, filed by package name and publisher together.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use mpp_core::{PackageInfo, PackageName, Result, Secret};
use serde::{Deserialize, Serialize};
use url::Url;
use zeroize::Zeroizing;

use super::{Home, Publisher};
use crate::files::failed;

#[derive(Default, Serialize, Deserialize)]
struct Secrets {
    secrets: BTreeMap<String, Bound>,
}

#[derive(Serialize, Deserialize)]
struct Bound {
    origin: Url,
    value: Zeroizing<String>,
}

impl Home {
    /// Those of the package's declared secrets that the owner has set.
    pub(crate) fn secrets(&self, package: &PackageInfo, owner: Publisher) -> Result<Vec<Secret>> {
        let declared = &package.manifest.permissions.secrets;
        if declared.is_empty() {
            return Ok(Vec::new());
        }
        let stored: Secrets = self.load(secrets_file(package.name(), owner))?.unwrap_or_default();
        let set =
            declared.iter().filter_map(|(name, usage)| Some((usage, stored.secrets.get(&**name)?)));
        set.map(|(usage, bound)| Secret::new(usage, &bound.origin, &bound.value)).collect()
    }

    /// Binds a secret to an origin, or removes it.
    pub(crate) fn store_secret(
        &self,
        package: &PackageName,
        owner: Publisher,
        name: &str,
        binding: Option<(Url, &str)>,
    ) -> Result<()> {
        let file = secrets_file(package, owner);
        self.change(|| {
            let mut stored: Secrets = self.load(&file)?.unwrap_or_default();
            match binding {
                Some((origin, value)) => stored
                    .secrets
                    .insert(name.into(), Bound { origin, value: value.to_owned().into() }),
                None => stored.secrets.remove(name),
            };
            self.store(&file, &stored)
        })
    }

    pub(crate) fn remove_secrets(&self, package: &PackageName, owner: Publisher) -> Result<()> {
        let path = self.root.join(secrets_file(package, owner));
        if path.exists() { fs::remove_file(&path).map_err(failed(&path)) } else { Ok(()) }
    }
}

fn secrets_file(package: &PackageName, owner: Publisher) -> PathBuf {
    format!("secrets/{package}/{owner}.json").into()
}
