//! From HTML text to a [`Document`]: our tokenizer in front of html5ever's tree builder.

mod attributes;
mod decode;
mod doctype;
mod feed;
mod limits;
mod sink;
mod stand_in;
pub(crate) mod tokenizer;

use std::fmt;

use html5ever::tendril::TendrilSink;
pub(crate) use limits::MAX_DEPTH;
use limits::MAX_ITEMS;

use crate::{Document, Node, Tag, streaming, visibility};

const MAX_BYTES: usize = 256 << 20;

/// The page is more than a reader can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooLarge;

impl fmt::Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let megabytes = MAX_BYTES >> 20;
        write!(
            f,
            "the page has more than {MAX_ITEMS} elements, attributes and runs of text, or {megabytes} MB"
        )
    }
}

impl std::error::Error for TooLarge {}

#[derive(Clone, Copy)]
struct Options {
    /// Whether `<noscript>` holds unread text, as it does where scripts run.
    scripting: bool,
    /// See [`limits`].
    cautious: bool,
}

impl<'s> Document<'s> {
    /// Parses a page as the HTML standard says, and works out what is hidden.
    ///
    /// A page whose whole text is in `<noscript>` is read as a browser without scripts shows it.
    pub fn parse(html: &'s str) -> Result<Self, TooLarge> {
        let html = html.strip_prefix('\u{feff}').unwrap_or(html);
        let document = Self::parse_for(html, true)?;
        if !document.is_all_in_noscript() {
            return Ok(document);
        }
        drop(document);
        Self::parse_for(html, false)
    }

    /// Parses with html5ever's own tokenizer and no limits, to check [`Document::parse`] against.
    pub fn parse_with_html5ever(html: &str, scripting: bool) -> Document<'static> {
        let mut options = html5ever::ParseOpts::default();
        options.tree_builder.scripting_enabled = scripting;
        html5ever::parse_document(sink::Sink::new(Document::empty(""), None), options)
            .one(html)
            .finished(scripting)
    }

    fn parse_for(html: &'s str, scripting: bool) -> Result<Self, TooLarge> {
        if html.len() > MAX_BYTES {
            return Err(TooLarge);
        }
        let build =
            |cautious| feed::build(Self::with_room_for(html), Options { scripting, cautious });
        Ok(build(false).or_else(|_| build(true)).map_err(|_| TooLarge)?.finished(scripting))
    }

    /// Growing a vector copies it, and a sandbox's memory never shrinks, so room is made once.
    fn with_room_for(html: &'s str) -> Self {
        let (nodes, attributes) = if html.len() < 1 << 20 {
            (html.len() / 32, html.len() / 48)
        } else {
            let count = |byte| memchr::memchr_iter(byte, html.as_bytes()).count();
            let nodes = MAX_ITEMS.min(2 * count(b'<'));
            (nodes + 10_000, count(b'=').min(MAX_ITEMS - nodes / 2))
        };
        let mut document = Self::empty(html);
        document.records.reserve_exact(nodes);
        document.attributes.reserve_exact(attributes);
        document.made.reserve(html.len() / 8);
        document
    }

    fn finished(mut self, scripting: bool) -> Self {
        if self.source.len() >= 1 << 20 {
            self.records.shrink_to_fit();
            self.attributes.shrink_to_fit();
        }
        streaming::settle(&mut self);
        visibility::mark_hidden(&mut self, scripting);
        self
    }

    /// Whether next to nothing shows, while a `<noscript>` holds more than a notice.
    fn is_all_in_noscript(&self) -> bool {
        const LITTLE_TEXT: usize = 200;
        const MORE_THAN_A_NOTICE: usize = 2000;
        let mut shown = 0;
        for node in self.nodes().filter(|node| !node.is_hidden()) {
            shown += node.text().map_or(0, |text| text.trim_ascii().len());
            if shown > LITTLE_TEXT {
                return false;
            }
        }
        let fallbacks =
            self.nodes().filter(|node| node.tag() == Tag::Noscript).filter_map(Node::first_child);
        fallbacks.filter_map(Node::text).any(|markup| markup.len() > MORE_THAN_A_NOTICE)
    }
}
