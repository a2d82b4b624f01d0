//! Turns placed glyphs into words, lines and paragraphs, in the order that they are drawn.

use hayro_font::kurbo::{Point, Vec2};

// Distances from the end of the last glyph, in font sizes.
const WORD_GAP: f64 = 0.14;
const LINE_GAP: f64 = 0.6;
const PARAGRAPH_GAP: f64 = 1.7;

/// Where a glyph is on its page.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub(super) start: Point,
    pub(super) end: Point,
    /// One font size in the direction of writing.
    pub(super) em: Vec2,
}

#[derive(Default)]
pub(super) struct Layout {
    pub(super) text: String,
    last: Option<Placement>,
    has_space: bool,
}

impl Layout {
    pub(super) fn push(&mut self, glyph: &str, placement: Placement) {
        if glyph.chars().all(|c| c.is_whitespace() || c.is_control()) {
            self.has_space = true;
            return;
        }
        if let Some(last) = self.last.replace(placement) {
            let em = if last.em.hypot2() > placement.em.hypot2() { last.em } else { placement.em };
            let step = (placement.start - last.end) / em.hypot2();
            let (along, across) = (step.dot(em), step.cross(em).abs());
            self.text.push_str(match () {
                () if across > PARAGRAPH_GAP => "\n\n",
                () if across > LINE_GAP => "\n",
                () if self.has_space || !(-2.0..=WORD_GAP).contains(&along) => " ",
                () => "",
            });
        }
        self.has_space = false;
        self.text.push_str(match glyph {
            "ﬀ" => "ff",
            "ﬁ" => "fi",
            "ﬂ" => "fl",
            "ﬃ" => "ffi",
            "ﬄ" => "ffl",
            _ => glyph,
        });
    }
}
