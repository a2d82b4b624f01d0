//! From HTML text to a [`Document`].

mod sink;

use std::fmt;

use html5ever::tendril::TendrilSink;

use crate::{Document, visibility};

/// The most elements and runs of text that a page may have.
const MAX_NODES: usize = 2_500_000;

/// The page has more nodes than a reader can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooLarge;

impl fmt::Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the page has more than {MAX_NODES} elements and runs of text")
    }
}

impl std::error::Error for TooLarge {}

impl<'s> Document<'s> {
    /// Parses a page as the HTML standard says, and works out what is hidden.
    pub fn parse(html: &'s str) -> Result<Self, TooLarge> {
        let mut document =
            html5ever::parse_document(sink::Sink::new(html), Default::default()).one(html);
        if document.node_count() > MAX_NODES {
            return Err(TooLarge);
        }
        visibility::mark_hidden(&mut document);
        Ok(document)
    }
}
