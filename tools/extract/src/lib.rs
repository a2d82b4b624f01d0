//! Finds a page's main content.
//!
//! ```
//! use mpp_dom::Document;
//!
//! let page = Document::parse("<nav><a href=/>Home</a></nav><p>Ferries leave at noon.</p>")?;
//! assert_eq!(mpp_extract::main_content(&page, None).text(), "Ferries leave at noon.");
//! # Ok::<(), mpp_dom::TooLarge>(())
//! ```

mod landmarks;
mod text;

// The trainer shares these, so that every feature is written once. They are not a stable interface.
#[doc(hidden)]
pub mod choose;
#[doc(hidden)]
pub mod features;
#[doc(hidden)]
pub mod forest;
#[doc(hidden)]
pub mod hints;
#[doc(hidden)]
pub mod marks;
#[doc(hidden)]
pub mod model;
#[doc(hidden)]
pub mod page;
#[doc(hidden)]
pub mod survey;
#[doc(hidden)]
pub mod tally;
#[doc(hidden)]
pub mod words;

use mpp_dom::{Document, Node, NodeId, Tag, Walk};
use page::Page;
use survey::indices;
pub use text::plain_text;

/// Above this many nodes the model's tables would outgrow a sandbox, so landmarks decide.
const MAX_SURVEYED_NODES: usize = 200_000;

/// The part of a page that a reader came for.
pub struct Content<'d> {
    root: Node<'d>,
    kept: Vec<bool>,
    /// A headline that stands apart from the body.
    title: Option<NodeId>,
}

/// Chooses the main content of a page that came from `url`.
pub fn main_content<'d>(document: &'d Document<'d>, url: Option<&str>) -> Content<'d> {
    if document.node_count() > MAX_SURVEYED_NODES {
        return Content {
            root: document.root(),
            kept: landmarks::kept_nodes(document),
            title: None,
        };
    }
    let page = Page::of(document, url);
    Content::by_scores(document, &page, &model::BUILT_IN.scores(&page))
}

impl<'d> Content<'d> {
    #[doc(hidden)]
    pub fn by_scores(document: &'d Document<'d>, page: &Page, scores: &[i32]) -> Self {
        let mut blocks = choose::kept_blocks(document, page, scores);
        let headline =
            page.headline.filter(|&at| page.survey.blocks[at].tag == Tag::H1 && !blocks[at]);
        let title = headline.and_then(|at| {
            blocks[at] = true;
            page.survey
                .extents
                .iter()
                .find(|extent| indices(&extent.blocks) == (at..at + 1))
                .map(|extent| extent.node)
        });
        Self { root: document.root(), kept: choose::kept_nodes(document, page, &blocks), title }
    }

    /// Walks the content, with every ancestor of it from `<html>` down.
    /// For the whole visible page, use `document.root().walk()`.
    pub fn walk(&self) -> Walk<'_> {
        self.root.walk().only(&self.kept)
    }

    /// Whether the node is content, or holds some.
    pub fn contains(&self, node: Node<'_>) -> bool {
        let judged = node.parent().filter(|_| node.is_blank()).unwrap_or(node);
        self.kept[judged.id().index()] && !node.is_hidden()
    }

    /// The content as plain text. Unlike the walk, it leaves out a headline that stands apart from
    /// the body, since that is the page's title.
    pub fn text(&self) -> String {
        let mut body = self.kept.clone();
        if let Some(title) = self.title {
            body[title.index()] = false;
        }
        plain_text(self.root.walk().only(&body))
    }
}
