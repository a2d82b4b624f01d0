//! A node as the selector engine sees it.

use std::iter::successors;
use std::num::NonZeroUsize;
use std::ptr::NonNull;

use mpp_dom::{Node, Tag};
use selectors::OpaqueElement;
use selectors::attr::{AttrSelectorOperation, CaseSensitivity, NamespaceConstraint};
use selectors::bloom::BloomFilter;
use selectors::matching::{ElementSelectorFlags, MatchingContext};

use super::dialect::{Dialect, Name, Never, State};

#[derive(Debug, Clone, Copy)]
pub(super) struct Element<'d>(pub(super) Node<'d>);

impl<'d> Element<'d> {
    fn first(start: Option<Node<'d>>, step: fn(Node<'d>) -> Option<Node<'d>>) -> Option<Self> {
        successors(start, |node| step(*node)).find(|node| node.is_element()).map(Self)
    }
}

impl selectors::Element for Element<'_> {
    type Impl = Dialect;

    fn opaque(&self) -> OpaqueElement {
        // It is only ever compared, so the node's number serves as its address.
        OpaqueElement::from_ptr(NonNull::without_provenance(
            NonZeroUsize::MIN.saturating_add(self.0.id().index()),
        ))
    }

    fn parent_element(&self) -> Option<Self> {
        self.0.parent().filter(|parent| parent.is_element()).map(Self)
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        Self::first(self.0.previous_sibling(), Node::previous_sibling)
    }

    fn next_sibling_element(&self) -> Option<Self> {
        Self::first(self.0.next_sibling(), Node::next_sibling)
    }

    fn first_element_child(&self) -> Option<Self> {
        Self::first(self.0.first_child(), Node::next_sibling)
    }

    fn is_html_element_in_html_document(&self) -> bool {
        true
    }

    fn has_local_name(&self, name: &Name) -> bool {
        self.0.name().eq_ignore_ascii_case(&name.0)
    }

    fn has_namespace(&self, _: &Name) -> bool {
        false
    }

    fn is_same_type(&self, other: &Self) -> bool {
        self.0.name() == other.0.name()
    }

    fn attr_matches(
        &self,
        _: &NamespaceConstraint<&Name>,
        name: &Name,
        test: &AttrSelectorOperation<&Name>,
    ) -> bool {
        self.0.attr(&name.0).is_some_and(|value| test.eval_str(value))
    }

    fn match_non_ts_pseudo_class(
        &self,
        state: &State,
        _: &mut MatchingContext<'_, Dialect>,
    ) -> bool {
        match state.attribute {
            "href" => self.is_link(),
            "checked" if self.0.tag() == Tag::Option => self.0.attr("selected").is_some(),
            attribute => self.0.attr(attribute).is_some(),
        }
    }

    fn is_link(&self) -> bool {
        matches!(self.0.tag(), Tag::A | Tag::Area) && self.0.attr("href").is_some()
    }

    fn has_id(&self, id: &Name, _: CaseSensitivity) -> bool {
        self.0.attr("id") == Some(&id.0)
    }

    fn has_class(&self, name: &Name, _: CaseSensitivity) -> bool {
        self.0.classes().any(|class| class == &*name.0)
    }

    fn is_empty(&self) -> bool {
        self.0.first_child().is_none()
    }

    fn is_root(&self) -> bool {
        self.parent_element().is_none()
    }

    // A page that is only parsed has no shadow trees, pseudo-elements or styles to keep up to date.

    fn parent_node_is_shadow_root(&self) -> bool {
        false
    }

    fn containing_shadow_host(&self) -> Option<Self> {
        None
    }

    fn is_pseudo_element(&self) -> bool {
        false
    }

    fn match_pseudo_element(&self, element: &Never, _: &mut MatchingContext<'_, Dialect>) -> bool {
        match *element {}
    }

    fn apply_selector_flags(&self, _: ElementSelectorFlags) {}

    fn is_html_slot_element(&self) -> bool {
        false
    }

    fn has_custom_state(&self, _: &Name) -> bool {
        false
    }

    fn imported_part(&self, _: &Name) -> Option<Name> {
        None
    }

    fn is_part(&self, _: &Name) -> bool {
        false
    }

    fn add_element_unique_hashes(&self, _: &mut BloomFilter) -> bool {
        false
    }
}
