//! Runs the content streams of a PDF's pages for their text.

use std::borrow::Cow;
use std::mem;
use std::sync::Arc;

use hayro_cmap::BfString;
use hayro_font::kurbo::{Affine, Point, Rect, Vec2};
use hayro_font::{CMapResolverFn, FontCache, FontGlyph, FontQuery, FontResolverFn, UNITS_PER_EM};
use hayro_syntax::content::UntypedIter;
use hayro_syntax::object::{Array, Dict, Name, Object, ObjectIdentifier, Stream};
use hayro_syntax::page::{Page, Resources};
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_with_limit};
use mpp_sdk::Result;
use rustc_hash::FxHashSet;

use super::layout::{Layout, Placement};
use super::state::State;
use crate::allowance::too_large;

/// The most drawing instructions for one page or form, and for the whole file.
const STREAM_MEGABYTES: usize = 16;
const TOTAL_MEGABYTES: usize = 128;

/// What running any stream counts as at least, so that forms that draw each other run out of room quickly.
const LEAST_STREAM_BYTES: usize = 4096;

/// Deflate cannot expand data by more than this.
const DEFLATE_RATIO: usize = 1032;

const MAX_FORM_DEPTH: usize = 8;
const MAX_SAVED_STATES: usize = 256;

/// Smaller type cannot be read, in points.
const LEAST_SIZE: f64 = 1.0;

#[derive(Default)]
pub(super) struct Interpreter<'a> {
    fonts: FontCache<'a>,
    /// Forms that drew no text, such as a chart's markers, which need not be run again.
    textless: FxHashSet<ObjectIdentifier>,
    bytes_run: usize,
    glyphs_drawn: usize,
    sheet: Sheet,
}

/// The page being read.
#[derive(Default)]
struct Sheet {
    bounds: Rect,
    shown: Layout,
    /// Text that is not painted. On a scan it is what the image says.
    unpainted: Layout,
    has_image: bool,
    /// Whether anything was painted that white text could show against.
    has_backdrop: bool,
}

impl<'a> Interpreter<'a> {
    /// The text that a person would see on `page`.
    pub(super) fn page(&mut self, page: &Page<'a>) -> Result<String> {
        let bounds = page.intersected_crop_box();
        self.sheet = Sheet {
            bounds: Rect::new(bounds.x0, bounds.y0, bounds.x1, bounds.y1),
            ..Sheet::default()
        };

        let listed = page
            .raw()
            .get::<Array<'a>>("Contents")
            .map(|list| list.filter_iter().collect::<Vec<_>>());
        let mut content = Vec::new();
        for stream in
            page.raw().get::<Stream<'a>>("Contents").into_iter().chain(listed.unwrap_or_default())
        {
            content.extend_from_slice(&self.decode(&stream, content.len())?);
            content.push(b' ');
        }
        self.run(&content, page.resources(), State::default(), 0)?;

        let Sheet { shown, unpainted, has_image, .. } = mem::take(&mut self.sheet);
        Ok(if has_image && unpainted.text.len() > shown.text.len() {
            unpainted.text
        } else {
            shown.text
        })
    }

    /// A stream's instructions, which follow `earlier` bytes of them. A damaged stream has none.
    fn decode(&mut self, stream: &Stream<'a>, earlier: usize) -> Result<Cow<'a, [u8]>> {
        let limit = (STREAM_MEGABYTES << 20).saturating_sub(earlier);
        let too_long = || {
            too_large(format!(
                "a page of the PDF has over {STREAM_MEGABYTES} MB of drawing instructions"
            ))
        };
        // hayro inflates without a limit, so a stream that might pass ours is tried here first.
        let raw = stream.raw_data();
        if raw.len().saturating_mul(DEFLATE_RATIO) > limit
            && let Err(error) =
                decompress_to_vec_with_limit(raw.get(2..).unwrap_or_default(), limit)
            && error.status == TINFLStatus::HasMoreOutput
        {
            return Err(too_long());
        }
        let content = stream.decoded_data().unwrap_or_default();
        self.bytes_run += content.len().max(LEAST_STREAM_BYTES);
        if self.bytes_run > TOTAL_MEGABYTES << 20 {
            return Err(too_large(format!(
                "the PDF has over {TOTAL_MEGABYTES} MB of drawing instructions"
            )));
        }
        if content.len() > limit { Err(too_long()) } else { Ok(content) }
    }

    fn run(
        &mut self,
        content: &[u8],
        resources: &Resources<'a>,
        mut state: State<'a>,
        depth: usize,
    ) -> Result<()> {
        let (mut saved, mut numbers) = (Vec::new(), Vec::new());
        let mut instructions = UntypedIter::new(content);
        while let Some(instruction) = instructions.next() {
            let operator: &[u8] = instruction.operator;
            numbers.clear();
            numbers.extend(instruction.operands().filter_map(|operand| match operand {
                Object::Number(number) => Some(number.as_f64()),
                _ => None,
            }));
            state.apply(operator, &numbers);
            match (
                operator,
                instruction.operands().find(|operand| !matches!(operand, Object::Number(_))),
            ) {
                (b"q", _) if saved.len() < MAX_SAVED_STATES => saved.push(state.clone()),
                (b"Q", _) => state = saved.pop().unwrap_or(state),
                (b"f" | b"F" | b"f*" | b"B" | b"B*" | b"b" | b"b*", _) => {
                    self.sheet.has_backdrop |= !state.is_white
                }
                (b"sh" | b"BI", _) => self.sheet.has_backdrop = true,
                (b"Tf", Some(Object::Name(name))) => {
                    state.font = self.font(resources.get_font(name))
                }
                (b"Tj" | b"'" | b"\"", Some(Object::String(codes))) => {
                    self.show(codes.as_bytes(), &mut state)
                }
                (b"TJ", Some(Object::Array(pieces))) => {
                    for piece in pieces.iter::<Object<'_>>() {
                        match piece {
                            Object::String(codes) => self.show(codes.as_bytes(), &mut state),
                            Object::Number(shift) => {
                                state.advance(-shift.as_f64() / 1000.0 * state.size)
                            }
                            _ => {}
                        }
                    }
                }
                (b"Do", Some(Object::Name(name))) if depth < MAX_FORM_DEPTH => {
                    if let Some(object) = resources.get_x_object(name) {
                        self.draw(&object, resources, state.clone(), depth)?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn draw(
        &mut self,
        object: &Stream<'a>,
        outer: &Resources<'a>,
        mut state: State<'a>,
        depth: usize,
    ) -> Result<()> {
        let entries = object.dict();
        if entries.get::<Name<'_>>("Subtype").as_deref() != Some(b"Form") {
            (self.sheet.has_image, self.sheet.has_backdrop) = (true, true);
            return Ok(());
        }
        // Marking a form while it runs also keeps it from drawing itself.
        if !self.textless.insert(object.obj_id()) {
            self.sheet.has_backdrop = true;
            return Ok(());
        }
        state.transform *= entries.get::<[f64; 6]>("Matrix").map_or(Affine::IDENTITY, Affine::new);
        let resources = entries.get::<Dict<'a>>("Resources").map(Resources::new);
        let (content, drawn_before) = (self.decode(object, 0)?, self.glyphs_drawn);
        self.run(&content, resources.as_ref().unwrap_or(outer), state, depth + 1)?;
        if self.glyphs_drawn != drawn_before {
            self.textless.remove(&object.obj_id());
        }
        Ok(())
    }

    fn font(&self, description: Option<Dict<'a>>) -> Option<hayro_font::Font<'a>> {
        let substitutes: FontResolverFn = Arc::new(|query| match query {
            FontQuery::Standard(font) => Some(font.get_font_data()),
            FontQuery::Fallback(wanted) => Some(wanted.pick_standard_font().get_font_data()),
        });
        let character_maps: CMapResolverFn = Arc::new(hayro_cmap::load_embedded);
        self.fonts.font(&description?, &substitutes, &character_maps)
    }

    fn show(&mut self, codes: &[u8], state: &mut State<'a>) {
        let Some(font) = state.font.clone() else { return };
        let mut at = 0;
        while at < codes.len() {
            let code = font.read_code(codes, at);
            at += usize::from(code.len.max(1));
            self.glyphs_drawn += 1;

            let to_page = state.transform * state.text_matrix;
            let (advance, start) = (font.code_advance(code), to_page * Point::ZERO);
            let word_spacing =
                if (code.value, code.len) == (32, 1) { state.word_spacing } else { 0.0 };
            let spacing = state.character_spacing + word_spacing;
            // Slight spacing between letters is style. More than that stands for a space.
            let tracking = spacing.min(state.size.abs() / 5.0);
            state
                .advance((advance.x + advance.y) / f64::from(UNITS_PER_EM) * state.size + tracking);
            let end = state.transform * state.text_matrix * Point::ZERO;
            state.advance(spacing - tracking);
            let direction =
                if font.is_horizontal() { Vec2::new(1.0, 0.0) } else { Vec2::new(0.0, -1.0) };
            let em = to_page * (direction * state.size).to_point() - start;

            let text = match font.glyph(font.map_code(code), code) {
                FontGlyph::Outline(glyph) => {
                    glyph.as_unicode().filter(|_| em.hypot2() >= LEAST_SIZE * LEAST_SIZE)
                }
                // A Type 3 font sets its own scale, and TeX's have no names for their ASCII glyphs.
                FontGlyph::Type3(glyph) => {
                    glyph.as_unicode().or(char::from_u32(code.value).map(BfString::Char))
                }
            };
            if let Some(text) = text {
                self.sheet.place(&text, Placement { start, end, em }, state);
            }
        }
    }
}

impl Sheet {
    fn place(&mut self, text: &BfString, placement: Placement, state: &State<'_>) {
        let is_on_page =
            self.bounds.contains(placement.start) || self.bounds.contains(placement.end);
        if !is_on_page || (state.is_white && !self.has_backdrop) {
            return;
        }
        let layout = if state.is_unpainted { &mut self.unpainted } else { &mut self.shown };
        match text {
            BfString::Char(c) => layout.push(c.encode_utf8(&mut [0; 4]), placement),
            BfString::String(text) => layout.push(text, placement),
        }
    }
}
