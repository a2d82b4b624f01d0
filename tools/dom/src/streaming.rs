//! Moves streamed content to its place, as the page's scripts would.
//!
//! React sends a fallback between `<!--$?--><template id="B:0">` and `<!--/$-->`. The content
//! follows in `<div hidden id="S:0">`, with a script that calls `$RC("B:0","S:0")` to swap them, or
//! `$RS("S:1","P:1")` to fill a bare placeholder. A hidden block that no script names stays hidden.

use std::collections::BTreeMap;

use crate::parse::MAX_DEPTH;
use crate::tree::Kind;
use crate::{Document, Node, NodeId, Tag};

pub(crate) fn settle(document: &mut Document<'_>) {
    let mut markers = Vec::new();
    let mut has_placeholder = false;
    for node in document.nodes() {
        has_placeholder |= node.tag() == Tag::Template && stream_id(node).is_some();
        if matches!(node.record().kind, Kind::RegionStart | Kind::RegionEnd) {
            markers.push(node.id());
        }
    }
    if has_placeholder {
        for (placeholder, content) in swaps(document) {
            swap(document, placeholder, content);
        }
    }
    for marker in markers {
        document.detach(marker);
    }
}

fn stream_id(node: Node<'_>) -> Option<&str> {
    node.attr("id").filter(|id| id.contains(':'))
}

/// The placeholder and the content of each call, in the order that the scripts run.
fn swaps(document: &Document<'_>) -> Vec<(NodeId, NodeId)> {
    let mut unused: BTreeMap<_, _> =
        document.nodes().filter_map(|node| Some((stream_id(node)?, node))).collect();
    let scripts = document.nodes().filter(|node| node.tag() == Tag::Script);
    let calls = scripts.filter_map(|script| script.first_child()?.text()).flat_map(|script| {
        memchr::memmem::find_iter(script.as_bytes(), "$R").filter_map(move |at| call(&script[at..]))
    });
    let nodes = calls.filter_map(|(placeholder, content)| {
        unused.remove(placeholder).zip(unused.remove(content))
    });
    nodes
        .filter(|(placeholder, _)| placeholder.tag() == Tag::Template)
        .map(|(a, b)| (a.id(), b.id()))
        .collect()
}

/// The ids of the placeholder and the content, if the script starts with a call that swaps them.
fn call(script: &str) -> Option<(&str, &str)> {
    let (function, arguments) = script.split_at_checked("$RC(\"".len())?;
    if !matches!(function, "$RC(\"" | "$RR(\"" | "$RS(\"") {
        return None;
    }
    let (first, rest) = arguments.split_once('"')?;
    let second = rest.strip_prefix(',')?.trim_ascii_start().strip_prefix('"')?.split_once('"')?.0;
    Some(if function == "$RS(\"" { (second, first) } else { (first, second) })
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
