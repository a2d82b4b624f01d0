//! Main content by the page's own landmarks, for pages unlike any that the model learned from.

use mpp_dom::{Document, Event, Node, Tag};

use crate::marks::{Mark, Marks};

const FURNITURE: Marks = Marks::of(&[
    Mark::NavTag,
    Mark::FooterTag,
    Mark::AsideTag,
    Mark::Menu,
    Mark::Footer,
    Mark::Sidebar,
    Mark::Comments,
    Mark::Related,
    Mark::Sharing,
    Mark::Advert,
    Mark::Signup,
    Mark::Overlay,
    Mark::Tooltip,
]);
const MASTHEAD: Marks = Marks::of(&[Mark::HeaderTag, Mark::Header]);

/// Where a node stands among the landmarks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    Furniture,
    Unmarked,
    /// In `<main>` or `<article>`.
    Declared,
}

/// The place of every node, by its index.
pub(crate) fn places(document: &Document<'_>) -> Vec<Place> {
    let mut places = vec![Place::Furniture; document.node_count()];
    places[document.root().id().index()] = Place::Unmarked;
    let mut walk = document.root().walk();
    while let Some(event) = walk.next() {
        let node = walk.node();
        let (Event::Open(_) | Event::Text(_), Some(parent)) = (event, node.parent()) else {
            continue;
        };
        places[node.id().index()] = place(node, places[parent.id().index()]);
    }
    places
}

fn place(node: Node<'_>, around: Place) -> Place {
    if node.tag() == Tag::Main || node.attr("role") == Some("main") {
        return Place::Declared;
    }
    // The class of a word, a heading or the whole page does not make it furniture.
    let is_part = node.tag().is_block() || node.tag() == Tag::Other;
    if !is_part
        || node.tag().heading_level().is_some()
        || matches!(node.tag(), Tag::Html | Tag::Body)
    {
        return around;
    }
    let marks = Marks::of_element(node);
    match around {
        Place::Unmarked if node.tag() == Tag::Article => Place::Declared,
        Place::Unmarked if marks.meets(MASTHEAD) => Place::Furniture,
        _ if marks.meets(FURNITURE) && node.tag() != Tag::Article => Place::Furniture,
        _ => around,
    }
}

/// Everything but the furniture, or, if that leaves no text, everything.
pub(crate) fn kept_nodes(document: &Document<'_>) -> Vec<bool> {
    let mut kept: Vec<_> =
        places(document).into_iter().map(|place| place != Place::Furniture).collect();
    for node in document.nodes().filter(|node| node.tag() == Tag::Main && !node.is_hidden()) {
        node.ancestors().for_each(|ancestor| kept[ancestor.id().index()] = true);
    }
    let is_words = |event| matches!(event, Event::Text(text) if !text.trim_ascii().is_empty());
    if !document.root().walk().only(&kept).any(is_words) {
        kept.fill(true);
    }
    kept
}
