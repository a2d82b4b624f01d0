//! Carries out the tree builder's orders on the arena.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};

use html5ever::interface::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::tendril::StrTendril;
use html5ever::{ExpandedName, LocalName, Namespace, QualName, local_name, ns};

use super::stand_in::{self, TextParts};
use crate::tree::{Attribute, Kind, Span};
use crate::{Document, NodeId, Tag};

static HTML: Namespace = ns!(html);
static SVG: Namespace = ns!(svg);
static MATHML: Namespace = ns!(mathml);

/// A node as the builder holds it. It carries its name, which the builder asks for all the time.
#[derive(Clone)]
pub(super) struct Handle {
    /// `None` for a comment that is not kept.
    id: Option<NodeId>,
    ns: &'static Namespace,
    name: LocalName,
    pub(super) formatting: bool,
    holds_html: bool,
}

impl Handle {
    fn unnamed(id: Option<NodeId>) -> Self {
        Self { id, ns: &HTML, name: local_name!(""), formatting: false, holds_html: false }
    }
}

pub(super) struct Sink<'s> {
    pub(super) document: RefCell<Document<'s>>,
    /// The text that the last stand-in stood for. `None` when the tokens are html5ever's own.
    pub(super) text: Cell<Option<TextParts>>,
    /// The tag and attributes of a start tag that was sent without a stand-in for them.
    pub(super) expected: Cell<Option<(Tag, Span)>>,
    /// The last token's attribute list, handed back to spare an allocation.
    pub(super) spare: Cell<Vec<html5ever::Attribute>>,
    /// About how many bytes it would take to write out the formatting elements made so far.
    pub(super) formatting_bytes: Cell<usize>,
}

impl<'s> Sink<'s> {
    pub(super) fn new(document: Document<'s>, text: Option<TextParts>) -> Self {
        Self {
            document: document.into(),
            text: text.into(),
            expected: Cell::default(),
            spare: Cell::default(),
            formatting_bytes: 0.into(),
        }
    }

    /// The node for `child`, with no parent.
    #[inline]
    fn loose(
        &self,
        document: &mut Document<'s>,
        parent: Option<NodeId>,
        child: NodeOrText<Handle>,
    ) -> Option<NodeId> {
        match child {
            NodeOrText::AppendNode(handle) => handle.id.inspect(|id| document.detach(*id)),
            NodeOrText::AppendText(text) => {
                let span = match self.text.get() {
                    Some(parts) => parts.resolve(&text),
                    None => copy_text(document, parent, &text)?,
                };
                let id = document.create(Kind::Text, Tag::None, span);
                document.records[id].blank = text.trim_ascii_end().is_empty();
                Some(id)
            }
        }
    }

    #[inline]
    fn attributes(&self, document: &mut Document<'s>, list: Vec<html5ever::Attribute>) -> Span {
        let Some(first) = list.first() else { return Span::default() };
        if self.text.get().is_none() {
            return copy_attributes(document, &list);
        }
        let span = stand_in::resolve_attributes(first);
        self.spare.set(list);
        span
    }
}

/// html5ever's tokenizer sends a run of text in pieces. `None` if this one extended the last child.
#[cold]
fn copy_text(document: &mut Document<'_>, parent: Option<NodeId>, text: &str) -> Option<Span> {
    let span = document.make(|made| made.push_str(text));
    match parent
        .and_then(|parent| document.last_child(parent))
        .map(|last| &mut document.records[last])
    {
        Some(last) if last.kind == Kind::Text && last.span.end == span.start => {
            last.span.end = span.end;
            last.blank &= text.trim_ascii_end().is_empty();
            None
        }
        _ => Some(span),
    }
}

#[cold]
fn copy_attributes(document: &mut Document<'_>, list: &[html5ever::Attribute]) -> Span {
    let start = document.attributes.len();
    for html5ever::Attribute { name, value } in list {
        let prefix =
            name.prefix.iter().filter(|prefix| !prefix.is_empty()).flat_map(|prefix| [prefix, ":"]);
        let local = name.local.to_ascii_lowercase();
        let name = document.make(|made| made.extend(prefix.chain([&*local])));
        let value = document.make(|made| made.push_str(value));
        document.attributes.push(Attribute { name, value });
    }
    Span::new(start..document.attributes.len())
}

impl<'s> TreeSink for Sink<'s> {
    type Handle = Handle;
    type Output = Document<'s>;
    type ElemName<'a>
        = ExpandedName<'a>
    where
        Self: 'a;

    fn finish(self) -> Document<'s> {
        self.document.into_inner()
    }

    fn get_document(&self) -> Handle {
        Handle::unnamed(Some(NodeId::ROOT))
    }

    #[inline]
    fn elem_name<'a>(&'a self, target: &'a Handle) -> ExpandedName<'a> {
        ExpandedName { ns: target.ns, local: &target.name }
    }

    #[inline]
    fn create_element(
        &self,
        name: QualName,
        list: Vec<html5ever::Attribute>,
        flags: ElementFlags,
    ) -> Handle {
        let document = &mut *self.document.borrow_mut();
        let (tag, span) = match self.expected.get() {
            Some((tag, span)) if *tag.atom() == name.local => (tag, span),
            _ => (Tag::from_atom(&name.local), self.attributes(document, list)),
        };
        let (kind, tag) = match tag {
            // A cautious parse disguises formatting elements in upper case.
            Tag::Other if name.ns == ns!(html) => {
                (Kind::Html, Tag::from_atom(&name.local.to_ascii_lowercase()))
            }
            tag if name.ns == ns!(html) => (Kind::Html, tag),
            tag @ (Tag::Svg | Tag::Math) => (Kind::Foreign, tag),
            _ => (Kind::Foreign, Tag::Other),
        };
        let id = document.create(kind, tag, span);
        if tag == Tag::Other {
            let name = document.make(|made| made.push_str(&name.local));
            document.other_names.push((id, name));
        } else if matches!(
            tag,
            Tag::Title | Tag::Base | Tag::Meta | Tag::Link | Tag::Script | Tag::Style
        ) {
            document.metadata.push(id);
        } else if tag.is_formatting() {
            let sizes = document.attributes[span.range()]
                .iter()
                .map(|each| each.name.len() + each.value.len());
            self.formatting_bytes.set(
                self.formatting_bytes.get().saturating_add("<b>".len() + sizes.sum::<usize>()),
            );
        }
        let holds_html = flags.mathml_annotation_xml_integration_point;
        Handle {
            id: Some(id),
            ns: match name.ns {
                ns!(html) => &HTML,
                ns!(svg) => &SVG,
                _ => &MATHML,
            },
            name: name.local,
            formatting: tag.is_formatting(),
            holds_html,
        }
    }

    fn create_comment(&self, text: StrTendril) -> Handle {
        let kind = match &*text {
            "$" | "$?" | "$!" => Kind::RegionStart,
            "/$" => Kind::RegionEnd,
            _ => return Handle::unnamed(None),
        };
        Handle::unnamed(Some(self.document.borrow_mut().create(kind, Tag::None, Span::default())))
    }

    fn create_pi(&self, _: StrTendril, _: StrTendril) -> Handle {
        Handle::unnamed(None)
    }

    #[inline]
    fn append(&self, parent: &Handle, child: NodeOrText<Handle>) {
        let document = &mut *self.document.borrow_mut();
        if let (Some(parent), Some(child)) = (parent.id, self.loose(document, parent.id, child)) {
            document.append(parent, child);
        }
    }

    fn append_before_sibling(&self, sibling: &Handle, child: NodeOrText<Handle>) {
        let document = &mut *self.document.borrow_mut();
        if let (Some(sibling), Some(child)) = (sibling.id, self.loose(document, None, child)) {
            document.insert_before(sibling, child);
        }
    }

    // Only a script could take a table out of its parent.
    fn append_based_on_parent_node(&self, table: &Handle, _: &Handle, child: NodeOrText<Handle>) {
        self.append_before_sibling(table, child);
    }

    fn add_attrs_if_missing(&self, target: &Handle, list: Vec<html5ever::Attribute>) {
        let document = &mut *self.document.borrow_mut();
        let Some(id) = target.id else { return };
        let added = self.attributes(document, list);
        let (start, old) = (document.attributes.len(), document.records[id].span);
        document.attributes.extend_from_within(old.range());
        for at in added.range() {
            super::attributes::push_if_new(document, start, document.attributes[at]);
        }
        document.records[id].span = Span::new(start..document.attributes.len());
    }

    fn remove_from_parent(&self, target: &Handle) {
        if let Some(id) = target.id {
            self.document.borrow_mut().detach(id);
        }
    }

    fn reparent_children(&self, node: &Handle, new_parent: &Handle) {
        let (Some(from), Some(to)) = (node.id, new_parent.id) else { return };
        let mut document = self.document.borrow_mut();
        while let Some(child) = document.records[from].first_child {
            document.detach(child);
            document.append(to, child);
        }
    }

    fn get_template_contents(&self, target: &Handle) -> Handle {
        target.clone()
    }

    fn same_node(&self, x: &Handle, y: &Handle) -> bool {
        x.id == y.id
    }

    fn is_mathml_annotation_xml_integration_point(&self, handle: &Handle) -> bool {
        handle.holds_html
    }

    fn allow_declarative_shadow_roots(&self, _: &Handle) -> bool {
        false
    }

    fn parse_error(&self, _: Cow<'static, str>) {}

    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}

    fn set_quirks_mode(&self, _: QuirksMode) {}
}
