//! Finds the link to a listing's next page.

use mpp_dom::{Node, Tag};
use mpp_page::{Page, text};

const LABELS: [&str; 14] = [
    "next",
    "next page",
    "go to next page",
    "older",
    "older posts",
    "older entries",
    "load more",
    "weiter",
    "nächste seite",
    "suivant",
    "page suivante",
    "siguiente",
    "次へ",
    "下一页",
];

pub(super) fn find(page: &Page<'_>) -> Option<String> {
    let first = |is_next: fn(Node<'_>) -> bool| {
        let links = page
            .document()
            .root()
            .descendants()
            .filter(|node| node.tag() == Tag::A && !node.is_hidden());
        // A carousel's arrows lead to a place on the same page.
        let mut links =
            links.filter(|link| link.attr("href").is_some_and(|href| !href.starts_with('#')));
        links.find_map(|link| is_next(link).then(|| page.href(link)).flatten())
    };
    page.related("next")
        .or_else(|| first(|link| text::has_word(link, "rel", "next")))
        .or_else(|| first(is_labelled))
        .or_else(|| first(is_styled))
}

fn is_labelled(link: Node<'_>) -> bool {
    let is_label = |label: String| {
        LABELS.contains(&label.to_lowercase().trim_matches(|c: char| !c.is_alphanumeric()))
    };
    is_label(text::label(link)) || text::attribute(link, "aria-label").is_some_and(is_label)
}

/// An arrow in a pager.
fn is_styled(link: Node<'_>) -> bool {
    let has_class = |node: Node<'_>, part: &str| {
        node.attr("class").is_some_and(|classes| classes.contains(part))
    };
    let around = || [link].into_iter().chain(link.ancestors());
    let is_arrow = matches!(text::short_text(link).as_str(), "›" | ">" | "→" | "»");
    (is_arrow || around().take(2).any(|node| has_class(node, "next")))
        && around().take(4).any(|node| has_class(node, "pagin") || has_class(node, "pager"))
}
