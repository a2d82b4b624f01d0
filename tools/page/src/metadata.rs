//! What a page's `<title>`, `<meta>` and `<link>` elements say.

use mpp_dom::{Node, Tag};
use serde_json::{Map, Value};

use crate::{Page, text};

/// Tags that are repeated to make a list. Of any other, the first is the preferred one.
const LISTS: [&str; 4] = ["article:tag", "article:author", "citation_author", "dc.creator"];

/// The attributes that can name a `<meta>`.
const NAMING: [&str; 4] = ["property", "name", "itemprop", "http-equiv"];

impl Page<'_> {
    /// The `<title>`, or else `og:title`. It is empty if the page has neither.
    pub fn title(&self) -> String {
        let title = self.notable(Tag::Title).next().map(|title| text::collapse(&title.raw_text()));
        title
            .filter(|title| !title.is_empty())
            .or_else(|| self.meta_value(&["og:title"]))
            .unwrap_or_default()
    }

    /// The OpenGraph, Twitter Card and standard tags by their names in lower case, and `canonical`.
    pub fn meta(&self) -> Map<String, Value> {
        let mut tags = Map::new();
        for meta in self.notable(Tag::Meta) {
            let Some(content) = text::attribute(meta, "content") else { continue };
            let mut names: Vec<_> =
                names(meta, &NAMING[..2]).map(str::to_ascii_lowercase).collect();
            names.dedup();
            for name in names {
                match tags.get_mut(&name) {
                    Some(Value::String(list)) if LISTS.contains(&name.as_str()) => {
                        list.extend([", ", &content])
                    }
                    Some(_) => {}
                    None => drop(tags.insert(name, content.as_str().into())),
                }
            }
        }
        if let Some(canonical) = self.related("canonical") {
            tags.insert("canonical".to_owned(), canonical.into());
        }
        tags
    }

    /// The content of the `<meta>` with the first of `wanted` names that the page uses.
    pub fn meta_value(&self, wanted: &[&str]) -> Option<String> {
        let ranked = self.notable(Tag::Meta).filter_map(|meta| {
            let rank =
                |name: &str| wanted.iter().position(|wanted| wanted.eq_ignore_ascii_case(name));
            Some((names(meta, &NAMING).find_map(rank)?, text::attribute(meta, "content")?))
        });
        ranked.min_by_key(|(rank, _)| *rank).map(|(_, content)| content)
    }

    /// The address of the first `<link>` with this relation, such as `next`.
    pub fn related(&self, relation: &str) -> Option<String> {
        self.notable(Tag::Link)
            .filter(|link| text::has_word(*link, "rel", relation))
            .find_map(|link| self.href(link))
    }

    /// Where a `<meta http-equiv="refresh">` would send a browser.
    pub fn refresh_url(&self) -> Option<String> {
        let in_noscript =
            |meta: Node<'_>| meta.parent().is_some_and(|parent| parent.tag() == Tag::Noscript);
        let is_refresh =
            |meta: &Node<'_>| text::has_word(*meta, "http-equiv", "refresh") && !in_noscript(*meta);
        let target =
            self.notable(Tag::Meta).find(is_refresh)?.attr("content")?.split_once([';', ','])?.1;
        let named =
            target.split_once('=').filter(|(key, _)| key.trim().eq_ignore_ascii_case("url"));
        let address = named.map_or(target, |(_, address)| address).trim().trim_matches(['"', '\'']);
        self.resolve(Some(address).filter(|address| !address.is_empty())?)
    }
}

fn names<'d>(meta: Node<'d>, attributes: &[&str]) -> impl Iterator<Item = &'d str> {
    let naming = meta.attrs().filter(|(attribute, _)| attributes.contains(attribute));
    naming.map(|(_, name)| name.trim_ascii()).filter(|name| !name.is_empty())
}
