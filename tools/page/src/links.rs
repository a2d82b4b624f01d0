//! Addresses: resolving them, and listing a page's links.

use std::collections::hash_map::Entry;

use mpp_dom::{Event, Node, Tag};
use mpp_sdk::Result;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;
use url::{ParseError, Url};

use crate::{Allowance, Page, text};

/// The schemes that lead somewhere and run nothing.
const SCHEMES: [&str; 7] = ["https", "http", "mailto", "tel", "sms", "ftp", "magnet"];

/// Where scripts keep an image's address until it scrolls into view. `src` is then a placeholder.
const LAZY_SOURCES: [&str; 3] = ["data-src", "data-lazy-src", "data-original"];

/// A link that a person would see.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[expect(missing_docs, reason = "the names say it all, and docs here would go into every schema")]
pub struct Link {
    pub text: String,
    pub href: String,
}

impl Page<'_> {
    /// Makes an address from the page absolute. Script, `data:` and malformed addresses give `None`.
    pub fn resolve(&self, address: &str) -> Option<String> {
        match Url::options().base_url(self.base()).parse(address) {
            Ok(url) => SCHEMES.contains(&url.scheme()).then(|| url.into()),
            Err(ParseError::RelativeUrlWithoutBase) => {
                Some(address.trim_matches(text::is_space).replace(char::is_control, ""))
                    // Without its control characters, it must still have no scheme.
                    .filter(|relative| {
                        Url::parse(relative) == Err(ParseError::RelativeUrlWithoutBase)
                    })
            }
            Err(_) => None,
        }
    }

    /// Where a link leads, unless it is only a hook for a script.
    pub fn href(&self, link: Node<'_>) -> Option<String> {
        self.resolve(link.attr("href").filter(|href| !matches!(href.trim_ascii(), "" | "#"))?)
    }

    /// The address of an image, also when it is loaded lazily or only has a `srcset`.
    pub fn image_source(&self, image: Node<'_>) -> Option<String> {
        let plain = LAZY_SOURCES.iter().chain(&["src"]).filter_map(|name| image.attr(name));
        let sets = ["data-srcset", "srcset"].iter().filter_map(|name| image.attr(name));
        let firsts =
            sets.filter_map(|set| Some(set.split_ascii_whitespace().next()?.trim_end_matches(',')));
        plain
            .chain(firsts)
            .filter(|address| !address.trim_ascii().is_empty())
            .find_map(|address| self.resolve(address))
    }

    /// The visible links in document order. Each address comes once, with the first text that it has.
    pub fn links(&self) -> Result<Vec<Link>> {
        let (mut texts, mut places) = (Vec::<String>::new(), FxHashMap::default());
        let mut allowance = Allowance::default();
        for event in self.document().root().walk() {
            let Event::Open(node) = event else { continue };
            let Some(href) =
                matches!(node.tag(), Tag::A | Tag::Area).then(|| self.href(node)).flatten()
            else {
                continue;
            };
            allowance.spend(href.len())?;
            let place = match places.entry(href) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    texts.push(String::new());
                    *new.insert(texts.len() - 1)
                }
            };
            if texts[place].is_empty() {
                texts[place] = text::label(node);
            }
        }
        let mut links: Vec<_> =
            texts.into_iter().map(|text| Link { text, href: String::new() }).collect();
        for (href, place) in places {
            links[place].href = href;
        }
        Ok(links)
    }
}
