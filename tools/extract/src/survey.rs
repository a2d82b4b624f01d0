//! One walk over the visible page, which cuts its text into blocks and groups those into regions.

use std::ops::Range;

use mpp_dom::{Document, Event, Node, NodeId, Tag};

use crate::marks::{self, Mark, Marks};
use crate::tally::{Ending, Letters, Tally, is_price};
use crate::words::{self, Word};

/// How many of a block's first words are kept.
const OPENING_WORDS: usize = 12;
pub const NO_REGION: u32 = u32::MAX;

/// Text that is laid out as one paragraph, heading, item or cell. It is kept or dropped whole.
#[derive(Clone, Default)]
pub struct Block {
    /// The nearest block element.
    pub tag: Tag,
    /// The smallest region that holds the block.
    pub region: u32,
    /// The same for blocks whose nearest few elements have the same tags and classes.
    pub path: u32,
    /// The same for blocks with the same text.
    pub fingerprint: u32,
    /// Its first words, in [`Survey::words`].
    pub opening: Range<u32>,
    pub capitals: u32,
    pub bold: u32,
    pub italic: u32,
    /// The size of its links by full URL.
    pub outbound: u32,
    pub runs: u32,
    pub ending: Ending,
    /// The longest last segment of its links' paths: short for a section of a site, long for a story.
    pub address_length: u32,
}

/// The nested elements that hold exactly the same blocks. However deeply a page wraps its text,
/// a region's parent is the first thing around it that holds more.
#[derive(Clone)]
pub struct Region {
    pub blocks: Range<u32>,
    pub parent: u32,
    pub marks: Marks,
    /// The same for regions whose outer elements have the same tag and class.
    pub signature: u32,
    /// What is inside the outer element.
    pub tally: Tally,
    pub wrappers: u32,
}

/// A visible node other than white space, and the blocks that it holds or is part of.
pub struct Extent {
    pub node: NodeId,
    pub blocks: Range<u32>,
}

#[derive(Default)]
pub struct Survey {
    pub blocks: Vec<Block>,
    /// Each block's own counts. Images and elements between blocks go to the next one.
    pub tallies: Vec<Tally>,
    /// Children come before their parents, so the last one is the page.
    pub regions: Vec<Region>,
    /// In document order.
    pub extents: Vec<Extent>,
    /// Spans in a sentence that hold a pop-up of links, in order of index.
    pub hover_cards: Vec<NodeId>,
    pub words: Vec<Word>,
    /// A region, and words from the markup of one of its elements.
    pub descriptions: Vec<(u32, Range<u32>)>,
}

pub fn indices(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

fn last_segment_length(address: &str) -> u32 {
    let path = address.strip_suffix('/').unwrap_or(address).as_bytes();
    (path.len() - memchr::memrchr(b'/', path).unwrap_or(0)) as u32
}

/// An element that the walk is inside.
struct Open<'d> {
    node: Node<'d>,
    extent: usize,
    before: Tally,
    /// How many regions had no parent when it opened.
    orphans: usize,
    context: Context,
    /// Worked out once the element proves to hold text.
    identity: Option<Identity<'d>>,
}

/// What an element passes down to its text.
#[derive(Clone, Copy, Default)]
struct Context {
    holder: usize,
    link: Option<Link>,
    address_length: u32,
    bold: bool,
    italic: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Link {
    Relative,
    Full,
}

#[derive(Clone, Copy)]
struct Identity<'d> {
    class: &'d str,
    signature: u32,
}

impl<'d> Open<'d> {
    fn identity(&mut self) -> Identity<'d> {
        *self.identity.get_or_insert_with(|| {
            let class = self.node.attr("class").unwrap_or_default();
            Identity {
                class,
                signature: words::fingerprint(self.node.tag() as u32, class.as_bytes()),
            }
        })
    }
}

#[derive(Clone, Default)]
struct Description {
    signature: u32,
    marks: Marks,
    words: Range<u32>,
}

struct Surveyor<'d> {
    survey: Survey,
    open: Vec<Open<'d>>,
    context: Context,
    /// The counts so far, and what they were when the last block ended.
    total: Tally,
    at_last_block: Tally,
    /// The last block may still grow.
    in_block: bool,
    last_text: &'d str,
    after_break: bool,
    /// Closed inline elements of the growing block. Each is a region only if no more text comes.
    inline: Vec<Open<'d>>,
    orphans: Vec<u32>,
    /// Pages repeat their classes, so each one's words are remembered.
    recent: [Description; 256],
}

impl Survey {
    pub fn of<'d>(document: &'d Document<'d>) -> Self {
        let nodes = document.node_count();
        let survey = Self {
            blocks: Vec::with_capacity(nodes / 6),
            tallies: Vec::with_capacity(nodes / 6),
            regions: Vec::with_capacity(nodes / 4),
            extents: Vec::with_capacity(nodes),
            hover_cards: Vec::new(),
            words: Vec::with_capacity(2 * nodes),
            descriptions: Vec::with_capacity(nodes / 2),
        };
        let mut surveyor = Surveyor {
            survey,
            open: Vec::with_capacity(48),
            context: Context::default(),
            total: Tally::default(),
            at_last_block: Tally::default(),
            in_block: false,
            last_text: "",
            after_break: false,
            inline: Vec::new(),
            orphans: Vec::with_capacity(64),
            recent: std::array::from_fn(|_| Description::default()),
        };
        let mut walk = document.root().walk();
        while let Some(event) = walk.next() {
            match event {
                Event::Open(node) => {
                    surveyor.open(node);
                    // A list of choices or a drawing is never the text that a reader came for.
                    if matches!(node.tag(), Tag::Select | Tag::Svg) {
                        walk.skip_children();
                    }
                }
                Event::Close(_) => surveyor.close(),
                Event::Text(_) if walk.node().is_blank() => {}
                Event::Text(text) => surveyor.text(walk.node(), text),
            }
        }
        surveyor.survey.hover_cards.sort_unstable_by_key(|card| card.index());
        surveyor.survey
    }
}

impl<'d> Surveyor<'d> {
    /// The block that text would go to now.
    fn next_block(&self) -> u32 {
        self.survey.tallies.len() as u32
    }

    fn add_extent(&mut self, node: Node<'_>, length: u32) {
        let start = self.next_block();
        self.survey.extents.push(Extent { node: node.id(), blocks: start..start + length });
    }

    fn open(&mut self, node: Node<'d>) {
        let tag = node.tag();
        // Two line breaks in a row part paragraphs.
        if tag.is_block() || (tag == Tag::Br && std::mem::replace(&mut self.after_break, true)) {
            self.end_block();
        }
        let (extent, before, orphans) = (self.survey.extents.len(), self.total, self.orphans.len());
        self.open.push(Open {
            node,
            extent,
            before,
            orphans,
            context: self.context,
            identity: None,
        });
        self.add_extent(node, 0);
        self.total.elements += 1;
        if tag.is_block() {
            self.context.holder = self.open.len() - 1;
        }
        match tag {
            Tag::A => {
                self.total.links += 1;
                let href = node.attr("href");
                self.context.address_length = href.map_or(0, last_segment_length);
                self.context.link = href
                    .map(|href| if href.starts_with("http") { Link::Full } else { Link::Relative });
            }
            Tag::Img | Tag::Video | Tag::Iframe => self.total.images += 1,
            Tag::Button | Tag::Input | Tag::Select | Tag::Textarea | Tag::Svg => {
                self.total.controls += 1
            }
            Tag::B | Tag::Strong => self.context.bold = true,
            Tag::I | Tag::Em | Tag::Small => self.context.italic = true,
            _ => self.total.headings += u32::from(tag.heading_level().is_some()),
        }
    }

    fn text(&mut self, node: Node<'_>, text: &'d str) {
        let text = text.trim_ascii();
        let letters = Letters::of(text);
        self.add_extent(node, u32::from(letters.size > 0));
        if letters.size == 0 {
            return;
        }
        if !self.in_block {
            self.start_block();
        }
        self.inline.clear();
        (self.last_text, self.after_break) = (text, false);
        let Survey { blocks, words, .. } = &mut self.survey;
        let Some(block) = blocks.last_mut() else { return };
        let size_if = |condition: bool| if condition { letters.size } else { 0 };
        self.total.size += letters.size;
        self.total.punctuation += letters.punctuation;
        self.total.digits += letters.digits;
        self.total.linked += size_if(self.context.link.is_some());
        block.capitals += letters.capitals;
        block.bold += size_if(self.context.bold);
        block.italic += size_if(self.context.italic);
        block.outbound += size_if(self.context.link == Some(Link::Full));
        block.runs += 1;
        block.address_length = block.address_length.max(self.context.address_length);
        self.total.prices += u32::from(letters.digits > 0 && is_price(text));
        block.fingerprint =
            words::fingerprint(block.fingerprint, &text.as_bytes()[..text.len().min(64)]);
        if block.opening.len() < OPENING_WORDS {
            words::in_prose(text, |word, _| {
                words.push(word);
                block.opening.end += 1;
                block.opening.len() < OPENING_WORDS
            });
        }
    }

    fn start_block(&mut self) {
        self.in_block = true;
        let holders = &mut self.open[..=self.context.holder];
        let path =
            holders.iter_mut().rev().take(3).fold(self.context.holder as u32, |path, open| {
                path.wrapping_mul(0x9e37_79b1).rotate_left(13) ^ open.identity().signature
            });
        let (tag, words) =
            (self.open[self.context.holder].node.tag(), self.survey.words.len() as u32);
        self.survey.blocks.push(Block { tag, path, opening: words..words, ..Block::default() });
    }

    fn end_block(&mut self) {
        if !std::mem::take(&mut self.in_block) {
            return;
        }
        let index = self.next_block();
        let ending = Ending::of(self.last_text);
        let own = self.total - self.at_last_block;
        let is_sentence = matches!(ending, Ending::Stop | Ending::Question | Ending::Colon);
        if own.size >= if is_sentence { 40 } else { 120 } {
            self.total.prose += own.size - own.linked;
        }
        let tally = self.total - self.at_last_block;
        let region = self.add_region(index..index + 1, self.orphans.len());
        let mut inline = std::mem::take(&mut self.inline);
        inline.drain(..).for_each(|open| self.describe(region, open));
        self.inline = inline;
        self.survey.regions[region as usize].tally = tally;
        let block = &mut self.survey.blocks[index as usize];
        (block.ending, block.region) = (ending, region);
        self.survey.tallies.push(tally);
        self.at_last_block = self.total;
    }

    /// Adds a region as the parent of all but the first `orphans`.
    fn add_region(&mut self, blocks: Range<u32>, orphans: usize) -> u32 {
        let regions = &mut self.survey.regions;
        let index = regions.len() as u32;
        for child in self.orphans.drain(orphans..) {
            regions[child as usize].parent = index;
        }
        self.orphans.push(index);
        let (marks, tally) = Default::default();
        regions.push(Region { blocks, parent: NO_REGION, marks, signature: 0, tally, wrappers: 0 });
        index
    }

    fn close(&mut self) {
        let Some(last) = self.open.last() else { return };
        let has_text = last.before.size < self.total.size;
        let spans_blocks =
            has_text && self.survey.extents[last.extent].blocks.start < self.next_block();
        if spans_blocks || last.node.tag().is_block() {
            self.end_block();
        }
        let Some(open) = self.open.pop() else { return };
        self.context = open.context;
        if !has_text {
            return;
        }
        let blocks = &mut self.survey.extents[open.extent].blocks;
        blocks.end = self.survey.blocks.len() as u32;
        let blocks = blocks.clone();
        if self.in_block {
            let inside = self.total - open.before;
            if open.node.tag() == Tag::Span
                && inside.links >= 3
                && Marks::of_element(open.node).meets(Marks::of(&[Mark::Overlay, Mark::Tooltip]))
            {
                self.survey.hover_cards.push(open.node.id());
                self.total.links -= inside.links;
                self.total.linked -= inside.linked;
            }
            if open.before.size == self.at_last_block.size {
                self.inline.push(open);
            }
            return;
        }
        let region = match self.orphans[open.orphans..] {
            [only] => only,
            _ => self.add_region(blocks, open.orphans),
        };
        self.survey.regions[region as usize].tally = self.total - open.before;
        self.describe(region, open);
    }

    /// Credits a region with what one of its elements says of itself.
    fn describe(&mut self, index: u32, mut open: Open<'d>) {
        let Survey { regions, words, descriptions, .. } = &mut self.survey;
        let (region, tag) = (&mut regions[index as usize], open.node.tag());
        // The classes of the body describe the whole page, and say nothing of any part.
        if matches!(tag, Tag::Html | Tag::Body) {
            return;
        }
        let Identity { class, signature } = open.identity();
        let mut read = |texts: &mut dyn Iterator<Item = &str>| {
            let (start, mut marks) = (words.len() as u32, Marks::default());
            for text in texts {
                words::in_markup(text, |word, _| {
                    marks.add(Marks::of_word(word));
                    words.push(word);
                });
            }
            Description { signature, marks, words: start..words.len() as u32 }
        };
        let known = &mut self.recent[signature as usize % 256];
        if known.signature != signature {
            *known = read(&mut [tag.name(), class].into_iter());
        }
        let has_more_words = tag == Tag::Other || open.node.attr_names().any(marks::is_descriptive);
        let more = has_more_words.then(|| {
            let values = open
                .node
                .attrs()
                .filter(|(name, _)| marks::is_descriptive(name.as_bytes()))
                .map(|(_, value)| value);
            read(&mut values.chain((tag == Tag::Other).then(|| open.node.name())))
        });
        for description in [Some(&*known), more.as_ref()].into_iter().flatten() {
            region.marks.add(description.marks);
            descriptions.push((index, description.words.clone()));
        }
        region.marks.add(Marks::of_tag(tag));
        region.signature = signature;
        region.wrappers += 1;
    }
}
