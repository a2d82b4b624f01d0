//! Reads one card of a catalog.

use mpp_dom::{Event, Node, Tag};
use mpp_page::Page;
use mpp_page::text::{self, Line};
use schemars::JsonSchema;
use serde::Serialize;

use super::price;

const PRICE_LINE_BYTES: usize = 48;

#[derive(Clone, PartialEq, Eq, Hash, Serialize, JsonSchema)]
pub(super) struct Item {
    pub(super) name: String,
    /// As the page writes it.
    price: Option<String>,
    link: Option<String>,
    image: Option<String>,
}

impl Item {
    /// The item that a card shows, under any name but `slogan`.
    pub(super) fn read(page: &Page<'_>, card: Node<'_>, slogan: &str) -> Option<Self> {
        let inside = || {
            [card]
                .into_iter()
                .chain(card.descendants())
                .filter(|node| node.is_element() && !node.is_hidden())
        };
        let links = || inside().filter(|node| node.tag() == Tag::A && page.href(*node).is_some());
        let images = || inside().filter(|node| node.tag() == Tag::Img);
        let named = |node| {
            Some((node, text::short_text(node))).filter(|(_, name)| is_name(name) && name != slogan)
        };

        let headings = inside().filter(|node| node.tag().heading_level().is_some());
        let marked = || inside().skip(1).filter(|node| is_marked_as_name(*node)).filter_map(named);
        let described = |image| Some((image, text::attribute(image, "alt")?));
        let (element, name) = (headings.filter_map(named).max_by_key(|(_, name)| name.len()))
            .or_else(|| marked().max_by_key(|(_, name)| name.len()))
            .or_else(|| links().filter_map(named).max_by_key(|(_, name)| name.len()))
            .or_else(|| images().find_map(described))
            .or_else(|| {
                inside()
                    .filter(|node| node.children().all(|child| !child.is_element()))
                    .find_map(named)
            })?;

        let near_name =
            [element].into_iter().chain(element.descendants()).chain(element.ancestors());
        let is_icon = |image: &Node<'_>| {
            image.attr("width").and_then(|it| it.parse::<u32>().ok()).is_some_and(|it| it < 40)
        };
        Some(Self {
            name: text::clip(name, 500),
            price: current_price(card),
            link: near_name
                .filter(|node| node.tag() == Tag::A)
                .chain(links())
                .find_map(|link| page.href(link)),
            image: images()
                .filter(|image| !is_icon(image))
                .find_map(|image| page.image_source(image)),
        })
    }
}

/// Text that is more than a price.
fn is_name(text: &str) -> bool {
    text.contains(char::is_alphabetic)
        && price::find(text).is_none_or(|price| text.len() > price.len() + 14)
}

/// The innermost element whose class or `itemprop` says that it is the item's name.
fn is_marked_as_name(node: Node<'_>) -> bool {
    let is_name =
        |class: &str| ["title", "Title", "name", "Name"].iter().any(|end| class.ends_with(end));
    let is_marked =
        |node: Node<'_>| text::has_word(node, "itemprop", "name") || node.classes().any(is_name);
    is_marked(node) && !node.descendants().take(50).any(is_marked)
}

/// The first price that is not struck out, from an element that says that it is one if the card has such.
fn current_price(card: Node<'_>) -> Option<String> {
    let is_price = |node: &Node<'_>| {
        node.attr("class").is_some_and(|it| it.contains("price") || it.contains("Price"))
    };
    let is_current =
        |node: &Node<'_>| !is_former(*node) && !node.ancestors().take(3).any(is_former);
    let marked = card.descendants().filter(is_price).filter(is_current).take(8);
    marked.chain([card]).find_map(|node| price::find(&current_text(node)).map(str::to_owned))
}

fn current_text(top: Node<'_>) -> String {
    let (mut line, mut walk) = (Line::default(), top.walk());
    while let Some(event) = walk.next() {
        match event {
            Event::Open(node) if node != top && is_former(node) => walk.skip_children(),
            // Raised digits are the cents.
            Event::Open(node)
                if node.tag() == Tag::Sup && text::short_text(node).parse::<u8>().is_ok() =>
            {
                line.push(".")
            }
            // An amount in a sentence is not the item's price.
            Event::Text(text) if text.trim_ascii().len() > PRICE_LINE_BYTES => line.push(" "),
            _ => line.add(event),
        }
    }
    line.finish().replace("..", ".")
}

fn is_former(node: Node<'_>) -> bool {
    let is_former = |word| {
        matches!(
            word,
            "old" | "was" | "compare" | "original" | "strike" | "strikethrough" | "through"
        )
    };
    matches!(node.tag(), Tag::Del | Tag::S | Tag::Strike)
        || (node.descendants().nth(8).is_none()
            && node.classes().flat_map(|it| it.split(['-', '_'])).any(is_former))
}
