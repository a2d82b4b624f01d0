//! The arena that holds a page's nodes, attributes and text.

use std::fmt;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut, Range};

use crate::{Event, Node, Tag};

/// Names a node of one [`Document`]. Ids do not follow document order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(NonZeroU32);

impl NodeId {
    pub(crate) const ROOT: Self = Self(NonZeroU32::MIN);

    #[inline]
    fn at(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    /// A number below [`Document::node_count`], for side tables.
    #[inline]
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// A range of attributes, or of bytes in the source followed by the text that parsing made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    pub(crate) fn new(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }

    #[inline]
    pub(crate) fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    #[inline]
    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Attribute {
    pub(crate) name: Span,
    pub(crate) value: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Root,
    Text,
    Html,
    Foreign,
    /// A comment that opens a streamed region. None is left once parsing ends.
    RegionStart,
    /// A comment that closes one.
    RegionEnd,
}

pub(crate) struct Record {
    pub(crate) parent: Option<NodeId>,
    pub(crate) first_child: Option<NodeId>,
    pub(crate) next: Option<NodeId>,
    /// The previous sibling; for a first child, the last one.
    pub(crate) previous: Option<NodeId>,
    /// A text node's bytes, or an element's attributes.
    pub(crate) span: Span,
    pub(crate) kind: Kind,
    pub(crate) tag: Tag,
    pub(crate) hidden: bool,
    pub(crate) blank: bool,
}

/// A parsed page. It borrows the source, so that most text is never copied.
pub struct Document<'s> {
    pub(crate) source: &'s str,
    /// Text that differs from the source, such as text with character references.
    pub(crate) made: String,
    pub(crate) records: Vec<Record>,
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) metadata: Vec<NodeId>,
    /// The names of the `Tag::Other` elements, in order of id.
    pub(crate) other_names: Vec<(NodeId, Span)>,
}

impl<'s> Document<'s> {
    pub(crate) fn empty(source: &'s str) -> Self {
        let mut document = Self {
            source,
            made: String::new(),
            records: Vec::new(),
            attributes: Vec::new(),
            metadata: Vec::new(),
            other_names: Vec::new(),
        };
        document.create(Kind::Root, Tag::None, Span::default());
        document
    }

    /// The node above `<html>`.
    #[inline]
    pub fn root(&self) -> Node<'_> {
        self.node(NodeId::ROOT)
    }

    /// The `<body>`, which only a frameset page lacks.
    pub fn body(&self) -> Option<Node<'_>> {
        self.root().children().flat_map(Node::children).find(|node| node.tag() == Tag::Body)
    }

    /// The node with an id that came from this document.
    #[inline]
    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node { document: self, id }
    }

    /// The size of a side table indexed by [`NodeId::index`].
    pub fn node_count(&self) -> usize {
        self.records.len()
    }

    /// The `<title>`, `<base>`, `<meta>`, `<link>`, `<script>` and `<style>` elements, wherever they
    /// are, in source order. It costs no walk.
    pub fn metadata(&self) -> impl Iterator<Item = Node<'_>> {
        self.metadata.iter().map(|&id| self.node(id))
    }

    /// Every node, even those no longer in the tree, in the order that they were made.
    /// This is the quickest way to look for a tag.
    #[inline]
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        (0..self.records.len()).map(|index| self.node(NodeId::at(index)))
    }

    #[inline(always)]
    pub(crate) fn str(&self, span: Span) -> &str {
        let Range { start, end } = span.range();
        match start.checked_sub(self.source.len()) {
            None => &self.source[start..end],
            Some(start) => &self.made[start..end - self.source.len()],
        }
    }

    /// As `str`, without the cost of checking for character boundaries.
    #[inline(always)]
    pub(crate) fn bytes(&self, span: Span) -> &[u8] {
        let Range { start, end } = span.range();
        match start.checked_sub(self.source.len()) {
            None => &self.source.as_bytes()[start..end],
            Some(start) => &self.made.as_bytes()[start..end - self.source.len()],
        }
    }

    /// The span's bytes and up to a vector's worth more, so that a search needs no special last step.
    #[inline(always)]
    pub(crate) fn padded_bytes(&self, span: Span) -> &[u8] {
        let start = span.start as usize;
        let onward = match start.checked_sub(self.source.len()) {
            None => &self.source.as_bytes()[start..],
            Some(start) => &self.made.as_bytes()[start..],
        };
        &onward[..onward.len().min(span.len() + crate::scan::STEP)]
    }

    /// Keeps the text that `write` appends.
    pub(crate) fn make(&mut self, write: impl FnOnce(&mut String)) -> Span {
        let start = self.source.len() + self.made.len();
        write(&mut self.made);
        Span::new(start..self.source.len() + self.made.len())
    }

    #[inline]
    pub(crate) fn create(&mut self, kind: Kind, tag: Tag, span: Span) -> NodeId {
        let id = NodeId::at(self.records.len());
        let (parent, first_child, next, previous) = (None, None, None, None);
        self.records.push(Record {
            parent,
            first_child,
            next,
            previous,
            span,
            kind,
            tag,
            hidden: false,
            blank: false,
        });
        id
    }

    #[inline]
    pub(crate) fn last_child(&self, parent: NodeId) -> Option<NodeId> {
        self.records[self.records[parent].first_child?].previous
    }

    /// Makes a node that has no parent the last child of `parent`.
    #[inline]
    pub(crate) fn append(&mut self, parent: NodeId, child: NodeId) {
        let first = *self.records[parent].first_child.get_or_insert(child);
        let last = self.records[first].previous.replace(child);
        self.records[child].parent = Some(parent);
        if let Some(last) = last {
            self.records[last].next = Some(child);
            self.records[child].previous = Some(last);
        }
    }

    /// Puts a node that has no parent before `sibling`.
    pub(crate) fn insert_before(&mut self, sibling: NodeId, child: NodeId) {
        let Some(parent) = self.records[sibling].parent else { return };
        let previous = self.records[sibling].previous.replace(child);
        let record = &mut self.records[child];
        (record.parent, record.previous, record.next) = (Some(parent), previous, Some(sibling));
        match previous {
            Some(previous) if self.records[parent].first_child != Some(sibling) => {
                self.records[previous].next = Some(child)
            }
            _ => self.records[parent].first_child = Some(child),
        }
    }

    #[inline]
    pub(crate) fn detach(&mut self, id: NodeId) {
        let Some(parent) = self.records[id].parent.take() else { return };
        let (previous, next) = (self.records[id].previous.take(), self.records[id].next.take());
        match previous {
            Some(previous) if self.records[parent].first_child != Some(id) => {
                self.records[previous].next = next
            }
            _ => self.records[parent].first_child = next,
        }
        if let Some(follower) = next.or(self.records[parent].first_child) {
            self.records[follower].previous = previous;
        }
    }
}

/// Shows the whole tree, hidden nodes too, with neighbouring runs of text joined.
impl fmt::Debug for Document<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.root().walk().with_hidden().try_for_each(|event| match event {
            Event::Open(node) => {
                write!(f, "<{}", node.name())?;
                node.attrs().try_for_each(|(name, value)| write!(f, " {name}={value:?}"))?;
                f.write_str(">")
            }
            Event::Close(node) => write!(f, "</{}>", node.name()),
            Event::Text(text) => f.write_str(&text.replace('<', "&lt;")),
        })
    }
}

impl Index<NodeId> for Vec<Record> {
    type Output = Record;

    #[inline]
    fn index(&self, id: NodeId) -> &Record {
        &self[id.index()]
    }
}

impl IndexMut<NodeId> for Vec<Record> {
    #[inline]
    fn index_mut(&mut self, id: NodeId) -> &mut Record {
        &mut self[id.index()]
    }
}
