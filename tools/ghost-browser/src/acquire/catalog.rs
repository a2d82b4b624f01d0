//! Finds the repeated items of a listing.
//!
//! Elements that have the same kind of ancestors form a group, which unites a grid's cards across its
//! rows. The group whose members together look most like linked, pictured and priced items is the catalog.

use std::hash::{Hash, Hasher};

use mpp_dom::{Event, Node, Tag};
use mpp_page::{Allowance, Page};
use mpp_sdk::Result;
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use super::item::Item;
use super::price;

/// An element with more than this holds a part of the page, not one item.
const MAX_TEXT: u32 = 1500;
const MAX_LINKS: u32 = 16;
const MAX_HEADINGS: u32 = 3;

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

    let cards = best.map(|group| group.members).unwrap_or_default();

    // A name that the first cards all have, such as "Save 10%", names none of them.
    let first: Vec<_> =
        cards.iter().take(4).filter_map(|card| Item::read(page, *card, "")).collect();
    let is_shared = first.len() > 2 && first.iter().all(|item| item.name == first[0].name);
    let slogan = if is_shared { first[0].name.as_str() } else { "" };

    let (mut items, mut seen, mut allowance) =
        (Vec::new(), FxHashSet::default(), Allowance::default());
    for item in cards
        .into_iter()
        .filter_map(|card| Item::read(page, card, slogan).or_else(|| Item::read(page, card, "")))
    {
        allowance.spend(3 * mpp_sdk::json_len(&item))?;
        if seen.insert(item.clone()) {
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
                // A bare link with text beside it is a word in a sentence.
                let is_bare_link =
                    node.tag() == Tag::A && held.images + held.prices + held.headings == 0;
                if let Some(score) = held.score().filter(|_| !is_bare_link || is_alone(node)) {
                    let group = groups.entry((*path, node.tag())).or_default();
                    group.members.push(node);
                    (group.score, group.depth) = (group.score + score, depth);
                }
            }
        }
    }
    groups
}

/// Whether an element has no text right beside it.
fn is_alone(node: Node<'_>) -> bool {
    let neighbours = [node.previous_sibling(), node.next_sibling()];
    neighbours.into_iter().flatten().filter_map(Node::text).all(|text| text.trim_ascii().is_empty())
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
