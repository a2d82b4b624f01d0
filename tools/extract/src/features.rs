//! What the first round of trees knows of each block: its text, its markup and its surroundings.

use mpp_dom::{Document, Tag};

use crate::forest::{Columns, level, magnitude, share};
use crate::hints::{Hints, WordSet};
use crate::marks::{MARK_COUNT, Mark, Marks};
use crate::survey::{Block, Survey, indices};
use crate::tally::Tally;
use crate::words::{PROSE, Table};

/// A weight for each word: above zero for words that go with content.
pub type Lexicon = Table<4096>;
/// A weight is the log of an odds ratio, times this.
pub const WEIGHT_SCALE: f32 = 64.0;

/// Numbers the distinct keys from 0, and returns each key's number and how many there are.
pub fn group(keys: impl ExactSizeIterator<Item = u32>) -> (Vec<u32>, usize) {
    let size = (2 * keys.len()).next_power_of_two();
    let (mut slots, mut count) = (vec![(0, 0); size], 0);
    let numbers = keys.map(|key| {
        // Probing is bounded, so keys that are chosen to collide cost accuracy and not time.
        let probes = (0..8).map(|step| (key as usize).wrapping_add(step) & (size - 1));
        let at = probes
            .clone()
            .find(|&at| slots[at].1 == 0 || slots[at].0 == key)
            .unwrap_or(key as usize & (size - 1));
        if slots[at].1 == 0 {
            count += 1;
            slots[at] = (key, count);
        }
        slots[at].1 - 1
    });
    (numbers.collect(), count as usize)
}

/// A survey, with what every round of features needs from it.
pub struct Page {
    pub survey: Survey,
    pub hints: Hints,
    pub total: Tally,
    /// Each block's number among the paths, and how many paths there are.
    pub paths: (Vec<u32>, usize),
    /// The block that looks most like the page's title.
    pub headline: Option<usize>,
    /// For each region, the largest one around it that does not hold the headline.
    pub sections: Vec<u32>,
}

impl Page {
    pub fn of(document: &Document<'_>, url: Option<&str>) -> Self {
        let (survey, hints) = (Survey::of(document), Hints::of(document, url));
        let total = survey.regions.last().map(|page| page.tally).unwrap_or_default();
        let paths = group(survey.blocks.iter().map(|block| block.path));
        let mut page = Self { survey, hints, total, paths, headline: None, sections: Vec::new() };
        let rank = |block: &Block| {
            let (shared, all) = page.words_in(block, &page.hints.title);
            (2 * shared).saturating_sub(all) + if block.tag == Tag::H1 { 6 } else { 0 }
        };
        let headings = page
            .survey
            .blocks
            .iter()
            .enumerate()
            .filter(|(_, block)| block.tag.heading_level().is_some());
        page.headline = headings
            .map(|(at, block)| (rank(block), at))
            .rev()
            .max_by_key(|&(rank, _)| rank)
            .filter(|&(rank, _)| rank > 2)
            .map(|(_, at)| at);
        page.sections = (0..page.survey.regions.len() as u32).collect();
        for at in (0..page.sections.len()).rev() {
            let parent = page.parent(at);
            if !indices(&page.survey.regions[parent].blocks).contains(&page.headline.unwrap_or(0)) {
                page.sections[at] = page.sections[parent];
            }
        }
        page
    }

    /// How many of a block's first words are in the set, and how many it has.
    fn words_in(&self, block: &Block, set: &WordSet) -> (u32, u32) {
        let words = &self.survey.words[indices(&block.opening)];
        (words.iter().filter(|&&word| set.contains(word)).count() as u32, words.len() as u32)
    }

    /// The region around this one; for the page, itself.
    #[inline]
    pub fn parent(&self, region: usize) -> usize {
        (self.survey.regions[region].parent as usize).min(self.survey.regions.len() - 1)
    }

    /// How much a region's words count: those of a wrapper around the whole page say little.
    pub fn say(&self, region: usize) -> f32 {
        1.0 - 0.8 * self.survey.regions[region].tally.size as f32 / (self.total.size as f32 + 1.0)
    }

    pub fn features(&self, lexicon: &Lexicon) -> Columns {
        let mut columns = Columns::new(self.survey.blocks.len());
        self.add_own(&mut columns, lexicon);
        for column in 0..NEIGHBOURLY {
            columns.add_shifted(column, -1);
            columns.add_shifted(column, 1);
        }
        self.add_likeness(&mut columns);
        self.add_marks(&mut columns, lexicon);
        self.add_regions(&mut columns);
        self.add_history(&mut columns);
        self.add_page(&mut columns);
        columns
    }

    fn add_own(&self, columns: &mut Columns, lexicon: &Lexicon) {
        let (mut before, mut heading) = (Tally::default(), (0, 0));
        let headline = self.headline.unwrap_or(0);
        let prose_before_headline: u32 =
            self.survey.tallies[..headline].iter().map(|tally| tally.prose).sum();
        columns.add::<OWN_FEATURES>(|at| {
            let (block, own) = (&self.survey.blocks[at], &self.survey.tallies[at]);
            let words = &self.survey.words[indices(&block.opening)];
            let weight: i32 = words.iter().map(|&word| i32::from(lexicon.get(word))).sum();
            let overlap = |set| {
                let (shared, all) = self.words_in(block, set);
                share(shared, all + 1)
            };
            if block.tag.heading_level().is_some() {
                heading = (at, weight);
            }
            let row = [
                magnitude(own.size),
                share(own.linked, own.size),
                tag_rank(block.tag),
                block.ending as u8,
                weight_level(weight as f32),
                magnitude(own.images),
                magnitude(own.elements),
                magnitude(own.controls),
                magnitude(own.links),
                magnitude(own.punctuation),
                share(own.digits, own.size),
                share(block.capitals, own.size),
                share(block.bold, own.size),
                share(block.italic, own.size),
                share(block.anchored, own.size),
                share(block.outbound, own.size),
                magnitude(block.runs),
                magnitude((at - heading.0) as u32),
                weight_level(2.0 * heading.1 as f32),
                tag_rank(self.survey.blocks[heading.0].tag),
                overlap(&self.hints.title),
                overlap(&self.hints.description),
                share(before.size, self.total.size),
                share(before.prose, self.total.prose),
                magnitude(self.total.prose - before.prose - own.prose),
                magnitude(before.prose.saturating_sub(prose_before_headline)),
                if at < headline { 0 } else { magnitude(2 * (at - headline) as u32 + 1) },
            ];
            before.size += own.size;
            before.prose += own.prose;
            row
        });
    }

    /// How a block compares with those that have the same markup, or the same text.
    fn add_likeness(&self, columns: &mut Columns) {
        let Survey { blocks, tallies, .. } = &self.survey;
        let (paths, path_count) = &self.paths;
        let (texts, text_count) = group(blocks.iter().map(|block| block.fingerprint));
        let (mut alike, mut copies) = (vec![[0u32; 4]; *path_count], vec![(0, 0); text_count]);
        for ((own, &path), &text) in tallies.iter().zip(paths).zip(&texts) {
            let [count, size, linked, prose] = alike[path as usize];
            alike[path as usize] =
                [count + 1, size + own.size, linked + own.linked, prose + own.prose];
            copies[text as usize].0 += 1;
        }
        columns.add(|at| {
            let [count, size, linked, prose] = alike[paths[at] as usize];
            let (copies, seen) = &mut copies[texts[at] as usize];
            *seen += 1;
            [
                magnitude(count),
                magnitude(size / count),
                share(linked, size),
                share(size, self.total.size),
                share(prose, self.total.prose),
                magnitude(*copies),
                magnitude(*seen),
            ]
        });
    }

    /// What the markup around a block says.
    fn add_marks(&self, columns: &mut Columns, lexicon: &Lexicon) {
        let Survey { blocks, regions, words, descriptions, .. } = &self.survey;
        let mut own = vec![0.0; regions.len()];
        for (region, range) in descriptions {
            own[*region as usize] +=
                words[indices(range)].iter().map(|&word| i32::from(lexicon.get(word))).sum::<i32>()
                    as f32;
        }
        // For each mark, how small the nearest region with it is. Then the sum of the weights of
        // the words around, and the lowest weight.
        let mut around = vec![([0u8; MARK_COUNT], 0.0, 0.0f32); regions.len()];
        for (at, region) in regions.iter().enumerate().rev() {
            let (mut marks, sum, lowest) = around[self.parent(at)];
            let smallness = 64 - share(region.tally.size, self.total.size).max(1);
            let mut bits = region.marks.0;
            while bits != 0 {
                marks[bits.trailing_zeros() as usize] = smallness;
                bits &= bits - 1;
            }
            let weight = own[at] * self.say(at);
            around[at] = (marks, sum + weight, lowest.min(weight));
        }
        columns.add(|at| around[blocks[at].region as usize].0);
        columns.add(|at| {
            let region = blocks[at].region as usize;
            let (_, sum, lowest) = around[region];
            [
                weight_level(sum),
                weight_level(2.0 * lowest),
                weight_level(2.0 * own[region]),
                weight_level(2.0 * own[self.parent(region)]),
            ]
        });
    }

    /// What the block's own region and the three around it hold.
    fn add_regions(&self, columns: &mut Columns) {
        let Survey { blocks, regions, .. } = &self.survey;
        let (kinds, count) = group(
            regions.iter().map(|region| region.signature ^ region.parent.wrapping_mul(0x9e37_79b1)),
        );
        let mut siblings = vec![0; count];
        kinds.iter().for_each(|&kind| siblings[kind as usize] += 1);
        let describe = |at: usize| {
            let (tally, blocks) = (&regions[at].tally, &regions[at].blocks);
            [
                magnitude(siblings[kinds[at] as usize]),
                magnitude(regions[at].wrappers),
                magnitude(tally.images),
                magnitude(tally.size),
                magnitude(blocks.len() as u32),
                share(tally.linked, tally.size),
                share(tally.prose, tally.size),
                share(tally.prose, self.total.prose),
                magnitude(tally.size / tally.elements.max(1)),
                magnitude(tally.controls),
                magnitude(tally.headings),
                u8::from(self.headline.is_some_and(|headline| indices(blocks).contains(&headline))),
            ]
        };
        let described: Vec<_> = (0..regions.len()).map(describe).collect();
        let mut current: Vec<_> = blocks.iter().map(|block| block.region as usize).collect();
        columns.add(|at| {
            let [siblings, wrappers, images, ..] = described[current[at]];
            let around = &regions[self.parent(current[at])].blocks;
            [
                siblings,
                wrappers,
                images,
                magnitude(at as u32 - around.start),
                magnitude(around.end - 1 - at as u32),
            ]
        });
        for _ in 0..3 {
            current.iter_mut().for_each(|region| *region = self.parent(*region));
            columns.add(|at| described[current[at]]);
        }
        // The nearest region that repeats, as a card or a post does.
        let mut cards = vec![regions.len().saturating_sub(1); regions.len()];
        for at in (0..regions.len()).rev() {
            let is_card = siblings[kinds[at] as usize] >= 3 && regions[at].blocks.len() > 1;
            cards[at] = if is_card { at } else { cards[self.parent(at)] };
        }
        columns.add(|at| {
            let card = cards[blocks[at].region as usize];
            let [siblings, _, images, size, _, linked, prose, ..] = described[card];
            let deck = &regions[self.parent(card)];
            let order =
                share(regions[card].blocks.start - deck.blocks.start, deck.blocks.len() as u32);
            [siblings, images, size, linked, prose, share(deck.tally.size, self.total.size), order]
        });
        columns.add(|at| {
            let section = self.sections[blocks[at].region as usize] as usize;
            let [_, _, _, size, _, linked, prose, of_page, density, ..] = described[section];
            let (around, start) =
                (&regions[self.parent(section)].tally, regions[section].blocks.start);
            let (size_around, prose_around) =
                (share(around.size, self.total.size), share(around.prose, self.total.prose));
            [
                size,
                linked,
                prose,
                of_page,
                density,
                size_around,
                prose_around,
                magnitude(at as u32 - start),
            ]
        });
    }

    /// What came between the headline and a block, and the heading that the block is under.
    fn add_history(&self, columns: &mut Columns) {
        const ENDINGS: [Mark; 6] = [
            Mark::Comments,
            Mark::Related,
            Mark::Sharing,
            Mark::Byline,
            Mark::Signup,
            Mark::FooterTag,
        ];
        let Survey { blocks, tallies, regions, .. } = &self.survey;
        let mut starting = vec![Marks::default(); blocks.len()];
        regions.iter().for_each(|region| starting[region.blocks.start as usize].add(region.marks));
        let (mut prose, mut at_ending, mut gap, mut widest_gap) = (0, [0; ENDINGS.len()], 0, 0);
        let headline = self.headline.unwrap_or(0);
        columns.add(|at| {
            for (mark, seen) in ENDINGS.into_iter().zip(&mut at_ending) {
                *seen = if starting[at].has(mark) { magnitude(prose) } else { *seen };
            }
            let [a, b, c, d, e, f] = at_ending;
            let row = [a, b, c, d, e, f, magnitude(gap), magnitude(widest_gap)];
            if at >= headline {
                prose += tallies[at].prose;
                gap = if tallies[at].prose > 0 { 0 } else { gap + 1 };
                widest_gap = widest_gap.max(if prose > 300 { gap } else { 0 });
            }
            row
        });
    }

    fn add_page(&self, columns: &mut Columns) {
        let Hints {
            article,
            product,
            listing,
            discussion,
            manual,
            path_depth,
            last_segment_length,
            ..
        } = self.hints;
        let marked = |mark| {
            let blocks = self.survey.regions.iter().filter(|region| region.marks.has(mark));
            share(blocks.count() as u32, self.survey.blocks.len() as u32)
        };
        let mut counts = [0; 3];
        for block in &self.survey.blocks {
            let words = self.survey.words[indices(&block.opening)].iter().take(3);
            words.for_each(|&word| counts[TELLTALES.get(word) as usize] += 1);
        }
        let chatter = |kind: i8| share(4 * counts[kind as usize], self.survey.blocks.len() as u32);
        let row = [
            article,
            product,
            listing,
            discussion,
            manual,
            magnitude(path_depth.into()),
            magnitude(last_segment_length),
            magnitude(self.total.prose),
            share(self.total.prose, self.total.size),
            marked(Mark::Product),
            marked(Mark::Thread),
            chatter(FORUM),
            chatter(SHOP),
        ];
        columns.add(|_| row);
    }
}

const FORUM: i8 = 1;
const SHOP: i8 = 2;
/// Words that give away the kind of page.
static TELLTALES: Table<128> = {
    let mut table = Table::EMPTY;
    table.insert_all(
        PROSE,
        "posts joined messages forum forums thread threads topic topics member quote replies",
        FORUM,
    );
    table.insert_all(
        PROSE,
        "cart bag shop sale price shipping returns stock size sort filter quantity",
        SHOP,
    );
    table
};

/// How many of the first columns describe the block itself.
pub const OWN_FEATURES: usize = 27;
/// How many of the first columns are also given for the blocks before and after.
const NEIGHBOURLY: usize = 7;

fn weight_level(weight: f32) -> u8 {
    level(32.0 + weight * (5.0 / WEIGHT_SCALE))
}

/// Tags in an order in which one cut can part headings, or paragraphs, from the rest.
fn tag_rank(tag: Tag) -> u8 {
    match tag {
        Tag::Option | Tag::Figcaption => 7,
        Tag::Td | Tag::Th => 9,
        Tag::Li | Tag::Dd | Tag::Dt => 10,
        Tag::Pre | Tag::Blockquote => 11,
        Tag::P => 12,
        _ => tag.heading_level().unwrap_or(8),
    }
}
