//! Traversal in document order, without recursion.

use crate::tree::Kind;
use crate::{Node, NodeId};

/// One step of a [`Walk`]. Every `Open` has its `Close`, for void elements too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event<'d> {
    /// An element starts.
    Open(Node<'d>),
    /// An element ends.
    Close(Node<'d>),
    /// A run of text, with its white space as in the source.
    Text(&'d str),
}

/// The visible nodes of a subtree, from [`Node::walk`].
#[derive(Clone)]
pub struct Walk<'d> {
    top: NodeId,
    current: Node<'d>,
    next: Step,
    with_hidden: bool,
    kept: Option<&'d [bool]>,
}

/// What to do with the current node.
#[derive(Clone, Copy)]
enum Step {
    Enter,
    Descend,
    Close,
    Leave,
}

impl<'d> Walk<'d> {
    pub(crate) fn new(top: Node<'d>) -> Self {
        Self { top: top.id(), current: top, next: Step::Enter, with_hidden: false, kept: None }
    }

    /// Visits hidden nodes too.
    pub fn with_hidden(self) -> Self {
        Self { with_hidden: true, ..self }
    }

    /// Passes over each subtree whose top is not marked in `kept`, by [`NodeId::index`].
    pub fn only(self, kept: &'d [bool]) -> Self {
        Self { kept: Some(kept), ..self }
    }

    /// After an `Open`, makes that element's `Close` the next event.
    pub fn skip_children(&mut self) {
        if let Step::Descend = self.next {
            self.next = Step::Close;
        }
    }

    /// The node that the last event came from.
    #[inline]
    pub fn node(&self) -> Node<'d> {
        self.current
    }

    #[inline]
    fn visits(&self, node: Node<'_>) -> bool {
        (self.with_hidden || !node.is_hidden())
            && self.kept.is_none_or(|kept| kept[node.id().index()])
    }
}

impl<'d> Iterator for Walk<'d> {
    type Item = Event<'d>;

    #[inline(always)]
    fn next(&mut self) -> Option<Event<'d>> {
        loop {
            let node = self.current;
            match self.next {
                Step::Enter if !self.visits(node) => self.next = Step::Leave,
                Step::Enter => {
                    if let Some(text) = node.text() {
                        self.next = Step::Leave;
                        return Some(Event::Text(text));
                    }
                    self.next = Step::Descend;
                    if node.record().kind != Kind::Root {
                        return Some(Event::Open(node));
                    }
                }
                Step::Descend => match node.first_child() {
                    Some(child) => (self.current, self.next) = (child, Step::Enter),
                    None => self.next = Step::Close,
                },
                Step::Close => {
                    self.next = Step::Leave;
                    return node.is_element().then_some(Event::Close(node));
                }
                Step::Leave if node.id() == self.top => return None,
                Step::Leave => match node.next_sibling() {
                    Some(sibling) => (self.current, self.next) = (sibling, Step::Enter),
                    None => (self.current, self.next) = (node.parent()?, Step::Close),
                },
            }
        }
    }
}
