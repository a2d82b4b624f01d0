//! Receives the tree builder's orders.

use std::borrow::Cow;
use std::cell::RefCell;

use html5ever::interface::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::tendril::StrTendril;
use html5ever::{ExpandedName, QualName, ns};

use crate::tree::{Attribute, Kind, Span};
use crate::{Document, NodeId, Tag};

#[derive(Clone)]
pub(super) struct Handle(Option<NodeId>, QualName);

pub(super) struct Sink<'s>(RefCell<Document<'s>>);

impl<'s> Sink<'s> {
    pub(super) fn new(source: &'s str) -> Self {
        Self(RefCell::new(Document::empty(source)))
    }

    fn loose(&self, child: NodeOrText<Handle>) -> Option<NodeId> {
        let mut document = self.0.borrow_mut();
        match child {
            NodeOrText::AppendNode(handle) => handle.0.inspect(|id| document.detach(*id)),
            NodeOrText::AppendText(text) => {
                let span = document.make(|made| made.push_str(&text));
                Some(document.create(Kind::Text, Tag::None, span))
            }
        }
    }
}

fn unnamed(id: Option<NodeId>) -> Handle {
    Handle(id, QualName::new(None, ns!(), "".into()))
}

impl<'s> TreeSink for Sink<'s> {
    type Handle = Handle;
    type Output = Document<'s>;
    type ElemName<'a>
        = ExpandedName<'a>
    where
        Self: 'a;

    fn finish(self) -> Document<'s> {
        self.0.into_inner()
    }
    fn parse_error(&self, _: Cow<'static, str>) {}
    fn get_document(&self) -> Handle {
        unnamed(Some(NodeId::ROOT))
    }
    fn elem_name<'a>(&'a self, target: &'a Handle) -> ExpandedName<'a> {
        target.1.expanded()
    }
    fn create_element(
        &self,
        name: QualName,
        attrs: Vec<html5ever::Attribute>,
        _: ElementFlags,
    ) -> Handle {
        let mut document = self.0.borrow_mut();
        let start = document.attributes.len();
        for each in attrs {
            let name = document.make(|made| made.push_str(&each.name.local));
            let value = document.make(|made| made.push_str(&each.value));
            document.attributes.push(Attribute { name, value });
        }
        let span = Span::new(start..document.attributes.len());
        let (kind, tag) = match Tag::from_name(&name.local) {
            tag if name.ns == ns!(html) => (Kind::Html, tag),
            tag @ (Tag::Svg | Tag::Math) => (Kind::Foreign, tag),
            _ => (Kind::Foreign, Tag::Other),
        };
        let id = document.create(kind, tag, span);
        if tag == Tag::Other {
            document.other_names.push((id, name.local.clone()));
        }
        Handle(Some(id), name)
    }
    fn create_comment(&self, _: StrTendril) -> Handle {
        unnamed(None)
    }
    fn create_pi(&self, _: StrTendril, _: StrTendril) -> Handle {
        unnamed(None)
    }
    fn append(&self, parent: &Handle, child: NodeOrText<Handle>) {
        if let (Some(parent), Some(child)) = (parent.0, self.loose(child)) {
            self.0.borrow_mut().append(parent, child);
        }
    }
    fn append_based_on_parent_node(&self, element: &Handle, _: &Handle, child: NodeOrText<Handle>) {
        self.append_before_sibling(element, child);
    }
    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}
    fn get_template_contents(&self, target: &Handle) -> Handle {
        target.clone()
    }
    fn same_node(&self, x: &Handle, y: &Handle) -> bool {
        x.0 == y.0
    }
    fn set_quirks_mode(&self, _: QuirksMode) {}
    fn append_before_sibling(&self, sibling: &Handle, child: NodeOrText<Handle>) {
        if let (Some(sibling), Some(child)) = (sibling.0, self.loose(child)) {
            self.0.borrow_mut().insert_before(sibling, child);
        }
    }
    fn add_attrs_if_missing(&self, _: &Handle, _: Vec<html5ever::Attribute>) {}
    fn remove_from_parent(&self, target: &Handle) {
        self.loose(NodeOrText::AppendNode(target.clone()));
    }
    fn reparent_children(&self, node: &Handle, new_parent: &Handle) {
        let (Some(from), Some(to)) = (node.0, new_parent.0) else { return };
        let mut document = self.0.borrow_mut();
        while let Some(child) = document.records[from].first_child {
            document.detach(child);
            document.append(to, child);
        }
    }
    fn allow_declarative_shadow_roots(&self, _: &Handle) -> bool {
        false
    }
}
