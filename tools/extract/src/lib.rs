//! Finds a page's main content.
//!
//! ```
//! use mpp_dom::Document;
//!
//! let page = Document::parse("<nav><a href=/>Home</a></nav><p>Ferries leave at noon.</p>")?;
//! assert_eq!(mpp_extract::main_content(&page, None).text(), "Ferries leave at noon.");
//! # Ok::<(), mpp_dom::TooLarge>(())
//! ```

mod text;

use mpp_dom::{Document, Node, Tag, Walk};
pub use text::plain_text;

/// The part of a page that a reader came for.
pub struct Content<'d> {
    root: Node<'d>,
    kept: Vec<bool>,
}

/// Chooses the main content of a page that came from `url`.
pub fn main_content<'d>(document: &'d Document<'d>, _url: Option<&str>) -> Content<'d> {
    let root = document.root();
    let mut kept = vec![true; document.node_count()];
    for node in root.descendants() {
        kept[node.id().index()] = !matches!(node.tag(), Tag::Nav | Tag::Footer | Tag::Aside)
            && node.parent().is_none_or(|parent| kept[parent.id().index()]);
    }
    Content { root, kept }
}

impl Content<'_> {
    /// Walks the content, with every ancestor of it from `<html>` down.
    /// For the whole visible page, use `document.root().walk()`.
    pub fn walk(&self) -> Walk<'_> {
        self.root.walk().only(&self.kept)
    }

    /// Whether the node is content, or holds some.
    pub fn contains(&self, node: Node<'_>) -> bool {
        self.kept[node.id().index()] && !node.is_hidden()
    }

    /// The content as plain text.
    pub fn text(&self) -> String {
        plain_text(self.walk())
    }
}
