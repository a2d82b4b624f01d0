//! Pages that are built to make a parser slow or large.

use mpp_dom::{Document, Node, Tag, TooLarge};

fn depth(document: &Document<'_>) -> usize {
    document.root().descendants().map(|node| node.ancestors().count()).max().unwrap_or(0)
}

fn seen(document: &Document<'_>) -> String {
    document.root().descendants().filter(|node| !node.is_hidden()).filter_map(Node::text).collect()
}

#[test]
fn deep_nesting_is_flattened() {
    for open in
        ["<div>", "<b>", "<table><tr><td>", "<ul><li>", "<svg><g>", "<span><a href=x>", "<object>"]
    {
        let html = format!("{}deep", open.repeat(20_000));
        let document = Document::parse(&html).unwrap();
        assert!(depth(&document) < 700, "{open}");
        assert_eq!(seen(&document), "deep", "{open}");
    }
}

#[test]
fn flattening_does_not_close_a_hidden_ancestor_early() {
    let html =
        format!("<div hidden>{}{}secret</div>shown", "<div>".repeat(2000), "</div>".repeat(2000));
    assert_eq!(seen(&Document::parse(&html).unwrap()), "shown");
}

#[test]
fn formatting_elements_are_not_reopened_without_end() {
    for count in [40, 2000] {
        let open: String = (0..count).map(|n| format!("<b id={n}>")).collect();
        let html = format!("<p>{open}{}", "<p>x".repeat(20_000));
        let document = Document::parse(&html).unwrap();
        assert!(document.node_count() < 50_000);
        assert_eq!(seen(&document).len(), 20_000);
        assert_eq!(
            document.root().descendants().filter(|node| node.tag() == Tag::B).count(),
            count
        );
    }
}

#[test]
fn a_long_attribute_is_not_multiplied() {
    let html = format!("<p><a href='{}'>{}", "x".repeat(100_000), "<p>x".repeat(1000));
    let document = Document::parse(&html).unwrap();
    assert_eq!(document.root().descendants().filter_map(|node| node.attr("href")).count(), 1);
}

#[test]
fn a_flood_of_attributes_is_cut_and_cannot_mask_hidden() {
    let flood: String = (0..100_000).map(|n| format!(" a{n}")).collect();
    let html = format!("<p{flood} hidden>secret</p>shown");
    let document = Document::parse(&html).unwrap();
    assert_eq!(seen(&document), "shown");
    assert_eq!(document.root().descendants().map(|node| node.attrs().count()).max(), Some(257));
}

#[test]
fn too_many_nodes_are_refused() {
    assert_eq!(Document::parse(&"<p>x".repeat(1_300_000)).err(), Some(TooLarge));
}
