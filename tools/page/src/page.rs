use std::cell::OnceCell;

use mpp_dom::{Document, Node, NodeId, Tag};
use mpp_extract::Content;
use mpp_sdk::{Result, Url};

use crate::allowance::too_large;

/// A parsed HTML page and the address that it came from.
pub struct Page<'s> {
    document: Document<'s>,
    url: Option<Url>,
    base: OnceCell<Option<Url>>,
    /// The elements that say something about the page, found in one pass.
    notable: Vec<NodeId>,
}

impl<'s> Page<'s> {
    /// Parses `html`. Without a `url` or a `<base>`, relative links stay as they are written.
    pub fn parse(html: &'s str, url: Option<Url>) -> Result<Self> {
        use Tag::{Base, H1, Input, Link, Meta, Noscript, Script, Time, Title};
        let document = Document::parse(html).map_err(too_large)?;
        let is_notable =
            |tag| matches!(tag, Base | H1 | Input | Link | Meta | Noscript | Script | Time | Title);
        let notable = document
            .root()
            .descendants()
            .filter(|node| is_notable(node.tag()))
            .map(Node::id)
            .collect();
        Ok(Self { document, url, base: OnceCell::new(), notable })
    }

    /// The page's tree.
    pub fn document(&self) -> &Document<'s> {
        &self.document
    }

    /// The address that the page came from.
    pub fn url(&self) -> Option<&Url> {
        self.url.as_ref()
    }

    /// The part of the page that a reader came for.
    pub fn main_content(&self) -> Content<'_> {
        mpp_extract::main_content(&self.document, self.url().map(Url::as_str))
    }

    pub(crate) fn notable(&self, tag: Tag) -> impl Iterator<Item = Node<'_>> {
        self.notable.iter().map(|id| self.document.node(*id)).filter(move |node| node.tag() == tag)
    }

    pub(crate) fn base(&self) -> Option<&Url> {
        let declared = || {
            let href = self.notable(Tag::Base).find_map(|base| base.attr("href"))?;
            Url::options()
                .base_url(self.url())
                .parse(href)
                .ok()
                .filter(|base| !base.cannot_be_a_base())
        };
        self.base.get_or_init(declared).as_ref().or(self.url())
    }
}
