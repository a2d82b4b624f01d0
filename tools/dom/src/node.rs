//! A cheap handle on one node.

use std::fmt;
use std::iter::successors;

use crate::tree::{Attribute, Kind, Record};
use crate::{Document, NodeId, Tag, Walk};

/// An element, a run of text, or the root. Comments and the doctype are not kept.
#[derive(Clone, Copy)]
pub struct Node<'d> {
    pub(crate) document: &'d Document<'d>,
    pub(crate) id: NodeId,
}

impl<'d> Node<'d> {
    #[inline]
    pub(crate) fn record(self) -> &'d Record {
        &self.document.records[self.id]
    }

    #[inline]
    fn link(self, id: Option<NodeId>) -> Option<Self> {
        id.map(|id| Self { id, ..self })
    }

    /// The node's id in its document.
    #[inline]
    pub fn id(self) -> NodeId {
        self.id
    }

    /// The document that holds the node.
    pub fn document(self) -> &'d Document<'d> {
        self.document
    }

    /// The element's tag, or [`Tag::None`] for text and the root.
    #[inline]
    pub fn tag(self) -> Tag {
        self.record().tag
    }

    /// Whether this is an element.
    #[inline]
    pub fn is_element(self) -> bool {
        self.tag() != Tag::None
    }

    /// Whether this is an HTML element, and not an SVG or MathML one.
    pub fn is_html(self) -> bool {
        self.record().kind == Kind::Html
    }

    /// The element's name, in lower case for HTML; empty for text and the root.
    pub fn name(self) -> &'d str {
        if self.tag() != Tag::Other {
            return self.tag().name();
        }
        let names = &self.document.other_names;
        names
            .binary_search_by_key(&self.id.index(), |(id, _)| id.index())
            .map_or("", |at| self.document.str(names[at].1))
    }

    /// Whether a person would not see this node, through its own markup or an ancestor's.
    /// `<head>`, scripts and styles count as hidden.
    #[inline]
    pub fn is_hidden(self) -> bool {
        self.record().hidden
    }

    /// A text node's text. A script's or a style's source is the text of its child.
    #[inline]
    pub fn text(self) -> Option<&'d str> {
        let record = self.record();
        (record.kind == Kind::Text).then(|| self.document.str(record.span))
    }

    /// Whether this is text that the source has as white space alone. It costs no search.
    #[inline]
    pub fn is_blank(self) -> bool {
        self.record().blank
    }

    /// All the text below this node, hidden or not, joined as it stands: for `<title>` and JSON-LD.
    pub fn raw_text(self) -> String {
        self.descendants().filter_map(Self::text).collect()
    }

    #[inline]
    pub(crate) fn attributes(self) -> &'d [Attribute] {
        if self.is_element() { &self.document.attributes[self.record().span.range()] } else { &[] }
    }

    /// The element's attributes in source order. Names are in lower case, and none repeats.
    #[inline]
    pub fn attrs(self) -> impl Iterator<Item = (&'d str, &'d str)> + use<'d> {
        let document = self.document;
        self.attributes().iter().map(|each| (document.str(each.name), document.str(each.value)))
    }

    /// The names alone, which is quicker than [`Self::attrs`].
    #[inline]
    pub fn attr_names(self) -> impl Iterator<Item = &'d [u8]> + use<'d> {
        self.attributes().iter().map(move |each| self.document.bytes(each.name))
    }

    /// The value of the attribute with this lower-case name.
    // Where the name is a constant, comparing it then needs no call.
    #[inline(always)]
    pub fn attr(self, name: &str) -> Option<&'d str> {
        let named = |each: &&Attribute| {
            each.name.len() == name.len() && self.document.bytes(each.name) == name.as_bytes()
        };
        self.attributes().iter().find(named).map(|each| self.document.str(each.value))
    }

    /// The words of the `class` attribute.
    pub fn classes(self) -> impl Iterator<Item = &'d str> + use<'d> {
        self.attr("class").unwrap_or_default().split_ascii_whitespace()
    }

    /// The parent, which for `<html>` is the root.
    #[inline]
    pub fn parent(self) -> Option<Self> {
        self.link(self.record().parent)
    }

    /// The first child, element or text.
    #[inline]
    pub fn first_child(self) -> Option<Self> {
        self.link(self.record().first_child)
    }

    /// The last child, element or text.
    pub fn last_child(self) -> Option<Self> {
        self.link(self.document.last_child(self.id))
    }

    /// The next sibling, element or text.
    #[inline]
    pub fn next_sibling(self) -> Option<Self> {
        self.link(self.record().next)
    }

    /// The previous sibling, element or text.
    pub fn previous_sibling(self) -> Option<Self> {
        self.link(self.record().previous).filter(|previous| previous.record().next.is_some())
    }

    /// The children, elements and text.
    #[inline]
    pub fn children(self) -> impl Iterator<Item = Self> + use<'d> {
        successors(self.first_child(), |node| node.next_sibling())
    }

    /// The parent, its parent, and so on up to the root.
    #[inline]
    pub fn ancestors(self) -> impl Iterator<Item = Self> + use<'d> {
        successors(self.parent(), |node| node.parent())
    }

    /// Every node below this one in document order, hidden ones too.
    #[inline]
    pub fn descendants(self) -> impl Iterator<Item = Self> + use<'d> {
        successors(self.first_child(), move |node| {
            node.first_child().or_else(|| node.after(self.id))
        })
    }

    /// The first node that follows this one's subtree, without leaving `top`.
    #[inline]
    pub(crate) fn after(mut self, top: NodeId) -> Option<Self> {
        while self.id != top {
            match self.next_sibling() {
                None => self = self.parent()?,
                next => return next,
            }
        }
        None
    }

    /// Walks what a person would see of this node and its subtree.
    pub fn walk(self) -> Walk<'d> {
        Walk::new(self)
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && std::ptr::eq(self.document, other.document)
    }
}

impl Eq for Node<'_> {}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.text() {
            Some(text) => text.fmt(f),
            None => write!(f, "<{}>", self.name()),
        }
    }
}
