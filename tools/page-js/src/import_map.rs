//! Resolves what a module imports, by the page's `<script type="importmap">`.

use std::collections::BTreeMap;

use mpp_sdk::Url;
use serde::Deserialize;

type Written = BTreeMap<String, String>;

#[derive(Deserialize)]
struct Source {
    #[serde(default)]
    imports: Written,
    #[serde(default)]
    scopes: BTreeMap<String, Written>,
}

/// Addresses by specifier, for each scope. The page's own scope is the empty prefix.
#[derive(Default)]
pub(crate) struct ImportMap(BTreeMap<String, BTreeMap<String, Url>>);

impl ImportMap {
    /// Adds a map's entries. Those of an earlier map win.
    pub(crate) fn add(&mut self, json: &str, base: &Url) -> serde_json::Result<()> {
        let Source { imports, scopes } = serde_json::from_str(json)?;
        let scopes = scopes
            .into_iter()
            .filter_map(|(scope, entries)| Some((base.join(&scope).ok()?.into(), entries)));
        for (scope, entries) in scopes.chain([(String::new(), imports)]) {
            let known = self.0.entry(scope).or_default();
            for (specifier, address) in entries {
                if let Some(address) = as_url(&address, base) {
                    let key = as_url(&specifier, base).map_or(specifier, String::from);
                    known.entry(key).or_insert(address);
                }
            }
        }
        Ok(())
    }

    pub(crate) fn resolve(&self, specifier: &str, importer: &Url) -> Option<Url> {
        let url = as_url(specifier, importer);
        let specifier = url.as_ref().map_or(specifier, Url::as_str);
        // Backwards, so that a longer prefix comes before a shorter one.
        let scopes = self.0.iter().rev().filter(|(scope, _)| importer.as_str().starts_with(*scope));
        let mapped = scopes.flat_map(|(_, entries)| entries.iter().rev()).find_map(|(key, to)| {
            match specifier.strip_prefix(key)? {
                "" => Some(to.clone()),
                rest => to.join(rest).ok().filter(|_| key.ends_with('/')),
            }
        });
        mapped.or(url)
    }
}

/// A specifier is a URL only if it is absolute or starts as a path does.
fn as_url(specifier: &str, base: &Url) -> Option<Url> {
    let is_path = ["/", "./", "../"].iter().any(|start| specifier.starts_with(start));
    Url::options().base_url(is_path.then_some(base)).parse(specifier).ok()
}
