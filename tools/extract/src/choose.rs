//! From scores to the blocks, and then the nodes, that are kept.

use std::ops::Range;

use mpp_dom::{Document, Node, Tag};

use crate::forest::chance;
use crate::landmarks::{self, Place};
use crate::marks::Mark;
use crate::page::Page;
use crate::survey::{Extent, Region, Survey, indices};

/// Whether each block is content.
pub fn kept_blocks(document: &Document<'_>, page: &Page, scores: &[i32]) -> Vec<bool> {
    let chances = Vec::from_iter(scores.iter().copied().map(chance));
    let mut kept = likeliest(page, &chances);
    if is_bare(page) {
        follow_landmarks(document, page, &mut kept);
    } else {
        keep_structures_whole(page, &chances, &mut kept);
    }
    kept
}

/// Whether the page is plain, hand-written markup. The model learned from pages that are not, and
/// these mean what their tags say.
fn is_bare(page: &Page) -> bool {
    page.paths.1 < 40 && page.hints.fittings < 10
}

/// The choice with the best expected F1. A block raises F1 if its chance is above half of F1.
fn likeliest(page: &Page, chances: &[f32]) -> Vec<bool> {
    /// The chances overrate the F1 that can be had, and to lose content is the worse mistake.
    const LENIENCE: f32 = 0.9;
    let blocks = || page.survey.tallies.iter().map(|tally| tally.size as f32).zip(chances);
    let content: f32 = blocks().map(|(size, chance)| size * chance).sum();
    let mut cut = 0.0;
    for _ in 0..4 {
        let above = blocks().filter(|&(_, &chance)| chance > cut);
        let (right, all) = above
            .fold((0.0, 0.0), |(right, all), (size, chance)| (right + size * chance, all + size));
        cut = right / (all + content);
    }
    chances.iter().map(|&chance| chance > LENIENCE * cut).collect()
}

fn follow_landmarks(document: &Document<'_>, page: &Page, kept: &mut [bool]) {
    let places = landmarks::places(document);
    let mut by_block = vec![Place::Furniture; kept.len()];
    for Extent { node, blocks } in &page.survey.extents {
        if !document.node(*node).is_element() {
            by_block[indices(blocks)].fill(places[node.index()]);
        }
    }
    let declares = by_block.contains(&Place::Declared);
    // If the model would keep most of the page and the landmarks next to none, they are misnamed.
    let blocks = || by_block.iter().zip(&*kept).zip(&page.survey.tallies);
    let unmarked: u32 = blocks()
        .filter(|((place, _), _)| **place != Place::Furniture)
        .map(|(_, own)| own.size)
        .sum();
    let chosen: u32 = blocks().filter(|((_, kept), _)| **kept).map(|(_, own)| own.size).sum();
    if !declares && 5 * unmarked < chosen {
        return;
    }
    let has_prose = page.total.prose > page.total.linked;
    for ((kept, place), tally) in kept.iter_mut().zip(by_block).zip(&page.survey.tallies) {
        *kept = match place {
            Place::Furniture => false,
            Place::Declared => true,
            Place::Unmarked => *kept || !(declares || has_prose && 2 * tally.linked > tally.size),
        };
    }
}

/// Running sums over the blocks, of the size that is expected to be content and of all size.
struct Expected(Vec<(u32, u32)>);

impl Expected {
    /// Sizes are multiplied by this, so that a small block's chance survives rounding.
    const SCALE: u32 = 8;

    fn new(survey: &Survey, chances: &[f32]) -> Self {
        let mut sums = Vec::with_capacity(chances.len() + 1);
        let (mut content, mut all) = (0, 0);
        sums.push((content, all));
        sums.extend(survey.tallies.iter().zip(chances).map(|(tally, chance)| {
            all += tally.size * Self::SCALE;
            content += (chance * (tally.size * Self::SCALE) as f32) as u32;
            (content, all)
        }));
        Self(sums)
    }

    fn within(&self, blocks: Range<usize>) -> (u32, u32) {
        let (start, end) = (self.0[blocks.start], self.0[blocks.end]);
        (end.0 - start.0, end.1 - start.1)
    }
}

/// Scores judge words, but a reader also needs code, whole tables and lists, and their headings.
fn keep_structures_whole(page: &Page, chances: &[f32], kept: &mut [bool]) {
    let survey = &page.survey;
    let expected = Expected::new(survey, chances);
    let (Some(first), Some(last)) =
        (kept.iter().position(|&kept| kept), kept.iter().rposition(|&kept| kept))
    else {
        return;
    };
    let (content, _) = expected.within(0..kept.len());
    for (at, Region { blocks, marks, tally, .. }) in survey.regions.iter().enumerate() {
        let blocks = indices(blocks);
        let (inside, size) = expected.within(blocks.clone());
        let (around, size_around) =
            expected.within(indices(&survey.regions[page.parent(at)].blocks));
        let amid_content =
            first < blocks.start && blocks.start <= last + 1 && around > size_around / 3;
        let in_the_body = amid_content && around > content / 2;
        let is_data = marks.has(Mark::Table)
            && tally.size < 200 * blocks.len() as u32
            && 2 * tally.linked < tally.size;
        let is_list = marks.has(Mark::List)
            && tally.elements <= 6 * blocks.len() as u32
            && tally.headings == 0;
        if ((is_data || is_list) && inside > size / 2)
            || (marks.has(Mark::Code) && amid_content)
            || ((is_data || marks.has(Mark::Quote)) && in_the_body)
        {
            kept[blocks].fill(true);
        }
    }
    for at in (first..last).rev() {
        let is_subheading = survey.blocks[at].tag.heading_level() > Some(1);
        kept[at] |= is_subheading && kept[at + 1] && chances[at] > 0.15;
    }
}

/// Whether each node is content or holds some, by its index.
pub fn kept_nodes(document: &Document<'_>, page: &Page, blocks: &[bool]) -> Vec<bool> {
    let mut before = Vec::with_capacity(blocks.len() + 1);
    before.push(0u32);
    before.extend(blocks.iter().scan(0, |count, &kept| {
        *count += u32::from(kept);
        Some(*count)
    }));
    let is_kept =
        |block: Option<usize>| block.and_then(|block| blocks.get(block)).is_some_and(|&kept| kept);
    // White space has no extent. A walk reaches it only through a parent that is kept.
    let mut kept = Vec::from_iter(document.nodes().map(Node::is_blank));
    kept[document.root().id().index()] = true;
    for Extent { node: id, blocks: range } in &page.survey.extents {
        let (node, range) = (document.node(*id), indices(range));
        let beside_content = || is_kept(Some(range.start)) || is_kept(range.start.checked_sub(1));
        kept[id.index()] = node.parent().is_some_and(|parent| kept[parent.id().index()])
            && match node.tag() {
                Tag::Span
                    if page
                        .survey
                        .hover_cards
                        .binary_search_by_key(&id.index(), |card| card.index())
                        .is_ok() =>
                {
                    false
                }
                _ if before[range.end] > before[range.start] => true,
                // A dropped cell keeps its place in the row, and a figure outlives its caption.
                Tag::Td | Tag::Th => true,
                Tag::Figure => beside_content(),
                _ => {
                    range.is_empty() && (!node.is_element() || beside_content() || in_figure(node))
                }
            };
    }
    kept
}

fn in_figure(node: Node<'_>) -> bool {
    node.ancestors().take(6).any(|ancestor| ancestor.tag() == Tag::Figure)
}
