//! Moves streamed content to its place, as the page's scripts would.
//!
//! React sends a fallback between `<!--$?--><template id="B:0">` and `<!--/$-->`. The content
//! follows in `<div hidden id="S:0">`, with a script that swaps them; a bare `<template id="P:1">`
//! waits for `S:1` likewise. A hidden block that no placeholder waits for stays hidden.

use std::collections::BTreeMap;

use crate::parse::MAX_DEPTH;
use crate::tree::Kind;
use crate::{Document, Node, NodeId, Tag};

pub(crate) fn settle(document: &mut Document<'_>) {
    let (mut markers, mut waiting, mut swaps) = (Vec::new(), BTreeMap::new(), Vec::new());
    for node in document.nodes() {
        if matches!(node.record().kind, Kind::RegionStart | Kind::RegionEnd) {
            markers.push(node.id());
        } else if node.tag() == Tag::Template {
            waiting.extend(stream_id(node, &['B', 'P']).map(|id| (id, node.id())));
        } else if !waiting.is_empty()
            && let Some(placeholder) = stream_id(node, &['S']).and_then(|id| waiting.remove(&id))
        {
            swaps.push((placeholder, node.id()));
        }
    }
    for (placeholder, content) in swaps {
        swap(document, placeholder, content);
    }
    for marker in markers {
        document.detach(marker);
    }
}

/// What comes before and after the letter in an id such as `app-S:1f`.
fn stream_id<'d>(node: Node<'d>, letters: &[char]) -> Option<(&'d str, &'d str)> {
    let (prefix, number) = node.attr("id")?.rsplit_once(':')?;
    Some((prefix.strip_suffix(letters)?, number))
}

fn swap(document: &mut Document<'_>, placeholder: NodeId, content: NodeId) {
    let node = document.node(placeholder);
    // A block cannot move into itself, and a chain of moves must not build a tree without limit.
    if node
        .ancestors()
        .enumerate()
        .any(|(height, each)| each.id() == content || height >= MAX_DEPTH)
    {
        return;
    }
    if node.previous_sibling().is_some_and(|previous| previous.record().kind == Kind::RegionStart) {
        remove_fallback(document, placeholder);
    }
    while let Some(child) = document.records[content].first_child
        && document.records[placeholder].parent.is_some()
    {
        document.detach(child);
        document.insert_before(placeholder, child);
    }
}

fn remove_fallback(document: &mut Document<'_>, placeholder: NodeId) {
    let mut depth = 0usize;
    while let Some(next) = document.records[placeholder].next {
        match document.records[next].kind {
            Kind::RegionStart => depth += 1,
            Kind::RegionEnd if depth == 0 => break,
            Kind::RegionEnd => depth -= 1,
            _ => {}
        }
        document.detach(next);
    }
}
