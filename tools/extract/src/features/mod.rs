//! What the trees know of each block: its text, its markup and its surroundings.

mod structure;
mod wording;

use mpp_dom::Tag;
use wording::Wording;

use crate::forest::{Features, level, magnitude, share};
use crate::hints::Hints;
use crate::marks::{Mark, Marks};
use crate::page::{Page, group};
use crate::survey::{Survey, indices};
use crate::tally::Tally;
use crate::words::{PROSE, Table};

/// A weight for each word: above zero for words that go with content.
pub type Lexicon = Table<8192>;
/// A weight is the log of an odds ratio, times this.
pub const WEIGHT_SCALE: i32 = 64;

impl Page {
    pub fn features(&self, lexicon: &Lexicon) -> Features {
        let mut features = Features::new(self.survey.blocks.len());
        let wordings = self.wordings(lexicon);
        self.add_own(&mut features, &wordings);
        features.add_shifted::<NEIGHBOURLY>(-1);
        features.add_shifted::<NEIGHBOURLY>(1);
        self.add_likeness(&mut features);
        self.add_wording(&mut features, &wordings);
        self.add_marks(&mut features, lexicon);
        self.add_regions(&mut features);
        self.add_bulk(&mut features);
        self.add_history(&mut features);
        self.add_page(&mut features);
        features
    }

    fn add_own(&self, features: &mut Features, wordings: &[Wording]) {
        let (mut before, mut heading) = (Tally::default(), (0, 0));
        let headline = self.headline.unwrap_or(0);
        let prose_before_headline: u32 =
            self.survey.tallies[..headline].iter().map(|tally| tally.prose).sum();
        features.add(|at| {
            let (block, own) = (&self.survey.blocks[at], &self.survey.tallies[at]);
            let Wording { weight, long, in_title, shared, .. } = wordings[at];
            if block.tag.heading_level().is_some() {
                heading = (at, weight);
            }
            let row = [
                magnitude(own.size),
                share(own.linked, own.size),
                tag_rank(block.tag),
                block.ending as u8,
                weight_level(weight),
                magnitude(own.images),
                magnitude(own.elements),
                magnitude(own.controls),
                magnitude(own.links),
                magnitude(own.punctuation),
                share(own.digits, own.size),
                share(block.capitals, own.size),
                share(block.bold, own.size),
                share(block.italic, own.size),
                magnitude(block.address_length),
                share(block.outbound, own.size),
                magnitude(block.runs),
                magnitude((at - heading.0) as u32),
                weight_level(2 * heading.1),
                tag_rank(self.survey.blocks[heading.0].tag),
                share(in_title as u32, long as u32 + 1),
                share(shared as u32, long as u32 + 2),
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
    fn add_likeness(&self, features: &mut Features) {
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
        features.add(|at| {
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

    /// What came between the headline and a block, and the heading that the block is under.
    fn add_history(&self, features: &mut Features) {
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
        features.add(|at| {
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

    fn add_page(&self, features: &mut Features) {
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
            share(4 * self.total.prices, self.survey.blocks.len() as u32),
        ];
        features.add(|_| row);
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

/// How many of the first features are also given for the blocks before and after.
const NEIGHBOURLY: usize = 8;

#[inline(always)]
fn weight_level(weight: i32) -> u8 {
    level(weight, WEIGHT_SCALE)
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
