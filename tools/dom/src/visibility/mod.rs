//! Decides which nodes a person would not see.

use std::borrow::Cow;

use crate::{Document, NodeId, Tag};

/// Removes the Unicode characters that show nothing and can spell out a message.
/// A document's text and attributes have been through this already.
pub fn strip_invisible(text: &str) -> Cow<'_, str> {
    let invisible = |c| ('\u{E0000}'..='\u{E0FFF}').contains(&c);
    if text.contains(invisible) { text.replace(invisible, "").into() } else { text.into() }
}

pub(crate) fn mark_hidden(document: &mut Document<'_>) {
    let mut next = Some(NodeId::ROOT);
    while let Some(id) = next {
        let node = document.node(id);
        let hidden = node.parent().is_some_and(|parent| parent.is_hidden())
            || matches!(
                node.tag(),
                Tag::Head | Tag::Script | Tag::Style | Tag::Template | Tag::Noscript | Tag::Iframe
            )
            || node.attr("hidden").is_some()
            || node
                .attr("style")
                .is_some_and(|style| style.replace(' ', "").contains("display:none"));
        next = node.first_child().or_else(|| node.after(NodeId::ROOT)).map(|node| node.id());
        document.records[id].hidden = hidden;
    }
}
