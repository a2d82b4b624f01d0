//! Finds the repeated items of a listing.
//!
//! Elements that have the same kind of ancestors form a group, which unites a grid's cards across its
//! rows. The group whose members together look most like linked, pictured and priced items is the catalog.

use std::hash::{Hash, Hasher};

use mpp_dom::{Event, Node, Tag};
use mpp_page::text::{self, Line};
use mpp_page::{Allowance, Page};
use mpp_sdk::Result;
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use schemars::JsonSchema;
use serde::Serialize;

use super::price;

/// An element with more than this holds a part of the page, not one item.
const MAX_TEXT: u32 = 1500;
const MAX_LINKS: u32 = 16;
const MAX_HEADINGS: u32 = 3;

#[derive(Serialize, JsonSchema)]
pub(super) struct Item {
    name: String,
    /// As the page writes it.
    price: Option<String>,
    link: Option<String>,
    image: Option<String>,
}

/// What an element holds.
#[derive(Clone, Copy, Default)]
struct Contents {
    text: u32,
    links: u32,
    images: u32,
    prices: u32,
    headings: u32,
}

#[derive(Default)]
struct Group<'d> {
    members: Vec<Node<'d>>,
    score: u32,
    depth: usize,
}

pub(super) fn items(page: &Page<'_>) -> Result<Vec<Item>> {
    let groups =
        groups(page.document().root()).into_values().filter(|group| group.members.len() > 1);
    // Of a card and the wrappers inside it, which score alike, the card holds the most.
    let best = groups.max_by_key(|group| {
        (group.score, usize::MAX - group.depth, usize::MAX - group.members[0].id().index())
    });

    let (mut items, mut seen, mut allowance) =
        (Vec::new(), FxHashSet::default(), Allowance::default());
    for item in best.into_iter().flat_map(|group| group.members).filter_map(|card| item(page, card))
    {
        allowance.spend(3 * mpp_sdk::json_len(&item))?;
        if seen.insert((item.name.clone(), item.link.clone(), item.price.clone())) {
            items.push(item);
        }
    }
    Ok(items)
}

fn groups(root: Node<'_>) -> FxHashMap<(u64, Tag), Group<'_>> {
    let mut groups = FxHashMap::<_, Group<'_>>::default();
    // For each open element, a hash of the path to it and what it holds so far.
    let mut open = vec![(0, Contents::default())];
    let mut walk = root.walk();
    while let (Some(event), Some((path, contents))) = (walk.next(), open.last_mut()) {
        match event {
            Event::Text(text) => {
                contents.text += text.trim_ascii().len() as u32;
                contents.prices += u32::from(text.len() < 100 && price::has_currency(text));
            }
            Event::Open(node) => {
                let path = extend(*path, node);
                if is_furniture(node, open.len()) {
                    walk.skip_children();
                }
                open.push((path, Contents::of(node)));
            }
            Event::Close(node) => {
                let (held, depth) = (*contents, open.len());
                open.pop();
                let Some((path, outer)) = open.last_mut() else { break };
                outer.add(held);
                if let Some(score) = held.score() {
                    let group = groups.entry((*path, node.tag())).or_default();
                    group.members.push(node);
                    (group.score, group.depth) = (group.score + score, depth);
                }
            }
        }
    }
    groups
}

/// The page's own menus. A header or a footer further in belongs to a card.
fn is_furniture(node: Node<'_>, depth: usize) -> bool {
    let is_in_card = || {
        node.ancestors().take(4).any(|outer| matches!(outer.tag(), Tag::Article | Tag::Li | Tag::A))
    };
    match node.tag() {
        Tag::Nav | Tag::Aside | Tag::Select => true,
        Tag::Header | Tag::Footer => depth < 9 && !is_in_card(),
        _ => matches!(
            node.attr("role"),
            Some("navigation" | "menu" | "banner" | "contentinfo" | "dialog")
        ),
    }
}

/// Adds an element to a path by its tag and the letters of its first class, whose digits often number it.
fn extend(path: u64, node: Node<'_>) -> u64 {
    let mut hasher = FxHasher::default();
    (path, node.tag()).hash(&mut hasher);
    node.classes()
        .take(1)
        .flat_map(str::bytes)
        .filter(u8::is_ascii_alphabetic)
        .for_each(|it| hasher.write_u8(it));
    hasher.finish()
}

impl Contents {
    fn of(node: Node<'_>) -> Self {
        Self {
            links: (node.tag() == Tag::A
                && node.attr("href").is_some_and(|href| !href.starts_with('#')))
            .into(),
            images: (node.tag() == Tag::Img).into(),
            headings: node.tag().heading_level().is_some().into(),
            ..Self::default()
        }
    }

    fn add(&mut self, inner: Self) {
        self.text += inner.text;
        self.links += inner.links;
        self.images += inner.images;
        self.prices += inner.prices;
        self.headings += inner.headings;
    }

    /// How much an element with these contents looks like one item, if it could be one.
    fn score(self) -> Option<u32> {
        let is_item = (3..=MAX_TEXT).contains(&self.text)
            && self.links <= MAX_LINKS
            && self.headings <= MAX_HEADINGS;
        let is_named = self.text > 8 * self.prices || self.images > 0;
        let factor = |count: u32, weight: u32| if count > 0 { weight } else { 1 };
        let weight = factor(self.links, 3)
            * factor(self.images, 4)
            * factor(self.prices, 5)
            * factor(self.headings, 3);
        (is_item && is_named && self.links + self.prices > 0)
            .then(|| weight * (2 + self.text.min(120) / 20))
    }
}

fn item(page: &Page<'_>, card: Node<'_>) -> Option<Item> {
    let inside = || {
        [card]
            .into_iter()
            .chain(card.descendants())
            .filter(|node| node.is_element() && !node.is_hidden())
    };
    let links = || inside().filter(|node| node.tag() == Tag::A && page.href(*node).is_some());
    let images = || inside().filter(|node| node.tag() == Tag::Img);
    let named = |node| Some((node, text::short_text(node))).filter(|(_, name)| is_name(name));

    let headings = inside().filter(|node| node.tag().heading_level().is_some());
    let marked = || inside().skip(1).filter(|node| is_marked_as_name(*node)).filter_map(named);
    let described = |image| Some((image, text::attribute(image, "alt")?));
    let (element, name) = (headings.filter_map(named).max_by_key(|(_, name)| name.len()))
        .or_else(|| marked().max_by_key(|(_, name)| name.len()))
        .or_else(|| links().filter_map(named).max_by_key(|(_, name)| name.len()))
        .or_else(|| images().find_map(described))
        .or_else(|| {
            inside().filter(|node| node.children().all(|child| !child.is_element())).find_map(named)
        })?;

    let near_name = [element].into_iter().chain(element.descendants()).chain(element.ancestors());
    let is_icon = |image: &Node<'_>| {
        image.attr("width").and_then(|it| it.parse::<u32>().ok()).is_some_and(|it| it < 40)
    };
    Some(Item {
        name: text::clip(name, 500),
        price: current_price(card),
        link: near_name
            .filter(|node| node.tag() == Tag::A)
            .chain(links())
            .find_map(|link| page.href(link)),
        image: images().filter(|image| !is_icon(image)).find_map(|image| page.image_source(image)),
    })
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
