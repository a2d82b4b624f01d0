//! An HTML page as a compact, read-only tree that knows what a person would see.
//!
//! ```
//! use mpp_dom::{Document, Tag};
//!
//! let page = Document::parse("<p id=a>Shown<p hidden>Not shown")?;
//! let seen: Vec<_> = page.root().descendants().filter(|node| node.tag() == Tag::P && !node.is_hidden()).collect();
//! assert_eq!(seen.len(), 1);
//! assert_eq!(seen[0].attr("id"), Some("a"));
//! # Ok::<(), mpp_dom::TooLarge>(())
//! ```

mod charset;
mod node;
mod parse;
mod scan;
mod streaming;
mod tag;
mod tree;
mod visibility;
mod walk;

pub use charset::{decode_html, decode_text};
pub use node::Node;
pub use parse::TooLarge;
pub use tag::Tag;
pub use tree::{Document, NodeId};
pub use visibility::strip_invisible;
pub use walk::{Event, Walk};
