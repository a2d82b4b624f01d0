//! Writes a selector that matches one element and no other.

use std::fmt::{self, Write};

use cssparser::{serialize_identifier, serialize_string};
use mpp_dom::{Document, Node, Tag};
use rustc_hash::FxHashMap;

/// A longer name or value makes a worse selector than a path does.
const VALUE_BYTES: usize = 60;

/// Something about an element that may tell it from all others.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Trait<'d> {
    Id(&'d str),
    Tag(&'d str),
    Attribute(&'d str, &'static str, &'d str),
    Class(&'d str, &'d str),
}

/// Finds short, unique selectors for the elements of one page.
pub struct Locator<'d> {
    is_unique: FxHashMap<Trait<'d>, bool>,
    /// Each element's place among its siblings from 1, or 0 if none of them has its tag.
    places: Vec<u32>,
}

impl<'d> Locator<'d> {
    /// Surveys the page, hidden elements too, since a selector would match those as well.
    pub fn new(document: &'d Document<'d>) -> Self {
        let (mut is_unique, mut places) = (FxHashMap::default(), vec![0; document.node_count()]);
        let mut counts = [0_u32; 256];
        for parent in document.root().descendants().filter(|node| node.is_element()) {
            for each in traits(parent) {
                is_unique.entry(each).and_modify(|unique| *unique = false).or_insert(true);
            }
            let children = || parent.children().filter(|child| child.is_element());
            children().for_each(|child| counts[child.tag() as usize] += 1);
            // A foreign element may share a name with its HTML sibling.
            let has_others = counts[Tag::Other as usize] > 0;
            for (place, child) in (1..).zip(children()) {
                places[child.id().index()] =
                    if has_others || counts[child.tag() as usize] > 1 { place } else { 0 };
            }
            children().for_each(|child| counts[child.tag() as usize] = 0);
        }
        Self { is_unique, places }
    }

    /// A selector for `element`: the path to it from the nearest element that has something unique.
    pub fn selector(&self, element: Node<'d>) -> String {
        let mut css = String::new();
        // Writing to a string cannot fail.
        let _ = self.write(&mut css, element);
        css
    }

    fn write(&self, css: &mut String, element: Node<'d>) -> fmt::Result {
        let mut path = Vec::new();
        let anchor = [element].into_iter().chain(element.ancestors()).find_map(|node| {
            // An unknown element's name may need escaping, or differ from another's only by case.
            let is_named = !matches!(node.tag(), Tag::None | Tag::Other);
            let mut usable = traits(node).filter(|each| is_named || matches!(each, Trait::Id(_)));
            let unique = usable.find(|each| self.is_unique.get(each) == Some(&true));
            path.extend(
                Some(node).filter(|node| {
                    unique.is_none() && node.tag() != Tag::Html && node.is_element()
                }),
            );
            unique
        });
        match anchor {
            None => css.push_str(":root"),
            Some(Trait::Tag(tag)) => css.push_str(tag),
            Some(Trait::Id(id)) => {
                css.push('#');
                serialize_identifier(id, css)?;
            }
            Some(Trait::Class(tag, class)) => {
                write!(css, "{tag}.")?;
                serialize_identifier(class, css)?;
            }
            Some(Trait::Attribute(tag, name, value)) => {
                write!(css, "{tag}[{name}=")?;
                serialize_string(value, css)?;
                css.push(']');
            }
        }
        path.iter().rev().try_for_each(|node| match self.places[node.id().index()] {
            0 => write!(css, ">{}", node.tag().name()),
            place => write!(css, ">{}:nth-child({place})", node.tag().name()),
        })
    }
}

/// An element's traits, from the one that best outlasts changes to the page.
fn traits(node: Node<'_>) -> impl Iterator<Item = Trait<'_>> {
    let usable = |value: &&str| (1..=VALUE_BYTES).contains(&value.len());
    let tag = node.name();
    let attribute = move |name| Some(Trait::Attribute(tag, name, node.attr(name).filter(usable)?));
    let classes = node.classes().filter(usable).map(move |class| Trait::Class(tag, class));
    let id = node.attr("id").filter(usable).map(Trait::Id);
    id.into_iter()
        .chain([Trait::Tag(tag)])
        .chain(attribute("name"))
        .chain(classes)
        .chain(attribute("href"))
}
