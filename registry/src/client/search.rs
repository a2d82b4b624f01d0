//! Finding packages by the words in their names and descriptions.

use futures::{StreamExt, stream};
use mpp_runtime::core::{PackageName, Permissions};
use mpp_runtime::{Error, Result, Runtime, Source};
use semver::Version;
use serde::Serialize;

use super::Client;
use super::install::offered;
use crate::known::Known;

const DOWNLOADS_AT_ONCE: usize = 16;

/// A package that a search found, at the version that an install would choose.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Hit {
    /// Its name.
    pub name: PackageName,
    /// Its version.
    pub version: Version,
    /// The registry that has it. A built-in has none.
    pub registry: Option<String>,
    /// What its publisher says that it is.
    pub description: String,
    /// What it asks for.
    pub permissions: Permissions,
}

impl Client {
    /// The packages that have every word, those with them in the name first, and why any registry failed.
    pub async fn search(&mut self, query: &str) -> Result<(Vec<Hit>, Vec<Error>)> {
        let query = query.to_lowercase();
        let in_text = |text: &str| query.split_whitespace().all(|word| text.contains(word));
        let matches =
            |hit: &Hit| in_text(&format!("{} {}", hit.name, hit.description.to_lowercase()));

        let (mut hits, mut failures) = (Vec::new(), Vec::new());
        for builtin in Runtime::builtins() {
            let manifest = builtin?.info().manifest.clone();
            let hit = Hit {
                name: manifest.package.name,
                version: manifest.package.version,
                registry: None,
                description: manifest.package.description,
                permissions: manifest.permissions,
            };
            hits.extend(Some(hit).filter(matches));
        }
        for registry in Known::load(self.home()?)?.open_to_any_name() {
            match self.search_in(&registry, matches).await {
                Ok(found) => hits.extend(found),
                Err(error) => failures.push(error),
            }
        }
        hits.sort_by_cached_key(|hit| (*hit.name != *query, !in_text(&hit.name), hit.name.clone()));
        Ok((hits, failures))
    }

    async fn search_in(
        &mut self,
        registry: &str,
        matches: impl Fn(&Hit) -> bool,
    ) -> Result<Vec<Hit>> {
        let snapshot = self.snapshot(registry).await?;
        let revoked = self.home()?.revoked(&snapshot.source())?;
        let mut shards = stream::iter(snapshot.index.shards.keys().copied())
            .map(|slot| snapshot.shard(&self.transport, slot))
            .buffer_unordered(DOWNLOADS_AT_ONCE);
        let (about, mut hits) =
            (|error: Error| error.about(Source::Registry(registry.into())), Vec::new());
        while let Some(shard) = shards.next().await {
            let shard = shard.map_err(about)?;
            for name in shard.names().filter(|name| !Runtime::is_builtin(name)) {
                let releases = shard.releases(name).map_err(about)?;
                let best = offered(&releases, &revoked)
                    .max_by_key(|it| (it.version.pre.is_empty(), &it.version));
                let hit = best.cloned().map(|release| Hit {
                    name: name.clone(),
                    version: release.version,
                    registry: Some(registry.into()),
                    description: release.description,
                    permissions: release.permissions,
                });
                hits.extend(hit.filter(&matches));
            }
        }
        Ok(hits)
    }
}
