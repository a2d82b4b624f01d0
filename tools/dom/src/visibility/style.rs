//! The CSS declarations that decide whether an element shows.

use std::borrow::Cow;

use super::color::Color;
use crate::scan;

/// A box moved this many pixels up or to the left is off the screen.
const OFF_SCREEN: f32 = 999.0;
/// And this many down or to the right.
const FAR_OFF_SCREEN: f32 = 5000.0;

/// What the declarations so far say about one element. `None` inherits.
#[derive(Clone, Copy, Default)]
pub(super) struct Style {
    pub(super) display_none: bool,
    pub(super) invisible: Option<bool>,
    pub(super) tiny_text: Option<bool>,
    pub(super) color: Option<Color>,
    pub(super) background: Option<Color>,
    /// Out of the flow, and so perhaps over something other than its parent.
    pub(super) overlaid: bool,
    /// About to fade or slide in.
    pub(super) animated: bool,
    positioned: bool,
    see_through: bool,
    clipped: bool,
    transformed_away: bool,
    indented_away: bool,
    margin_away: bool,
    offset_away: [bool; 2],
    flat: [bool; 2],
    cuts_overflow: bool,
    padded: bool,
}

impl Style {
    /// Whether nothing inside the element shows, whatever its own style.
    pub(super) fn hides_box(&self) -> bool {
        self.display_none
            || self.clipped
            || self.indented_away
            || self.margin_away
            || (self.positioned && self.offset_away.contains(&true))
            || (self.cuts_overflow && !self.padded && self.flat.contains(&true))
            || (!self.animated && (self.see_through || self.transformed_away))
    }

    /// Applies the ordinary declarations of a block, or the `!important` ones.
    pub(super) fn apply(&mut self, block: &str, important: bool) {
        if important && memchr::memchr(b'!', block.as_bytes()).is_none() {
            return;
        }
        let block = normalised(block);
        let (bytes, mut start) = (block.as_bytes(), 0);
        while start < bytes.len() {
            let colon = scan::find(bytes, start, |chunk| chunk.any_of(b":;"));
            let value_end = scan::find(bytes, colon, |chunk| chunk.any_of(b"!;"));
            if colon < value_end && (bytes.get(value_end) == Some(&b'!')) == important {
                self.set(
                    block[start..colon].trim_ascii(),
                    block[colon + 1..value_end].trim_ascii(),
                );
            }
            start = value_end + 1;
        }
    }

    /// Whether a block, taken alone, hides an element or its text.
    pub(super) fn is_hiding(block: &str) -> bool {
        let mut style = Self::default();
        style.apply(block, false);
        style.apply(block, true);
        style.hides_box()
            || style.invisible == Some(true)
            || style.tiny_text == Some(true)
            || style
                .color
                .is_some_and(|color| color.vanishes_on(style.background.unwrap_or(Color::WHITE)))
    }

    fn set(&mut self, property: &str, value: &str) {
        let at_most = |limit: f32| pixels(value).is_some_and(|pixels| pixels <= limit);
        match property {
            "display" => self.display_none = value == "none",
            "content-visibility" => self.clipped |= value == "hidden",
            "visibility" if value != "inherit" => {
                self.invisible = Some(matches!(value, "hidden" | "collapse"))
            }
            "opacity" => self.see_through = is_nearly_zero(value),
            "filter" => self.see_through |= arguments(value, "opacity").is_some_and(is_nearly_zero),
            "font-size" => self.set_font_size(value),
            "font" => self.set_font_size(value.split([' ', '/']).next().unwrap_or_default()),
            "color" | "-webkit-text-fill-color" if value != "inherit" => {
                self.color = Some(Color::parse(value))
            }
            "background" | "background-color" => self.background = Some(Color::parse(value)),
            "background-image" | "text-shadow" if value != "none" => {
                self.background = Some(Color::Unknown)
            }
            "position" => {
                self.overlaid = matches!(value, "absolute" | "fixed");
                self.positioned = self.overlaid || value == "relative";
            }
            "left" | "right" => self.offset_away[0] = is_away(value),
            "top" | "bottom" => self.offset_away[1] = at_most(-OFF_SCREEN),
            "margin-left" | "margin-top" => self.margin_away |= at_most(-FAR_OFF_SCREEN),
            "text-indent" => self.indented_away = is_away(value),
            "width" | "max-width" => self.flat[0] = at_most(1.0),
            "height" | "max-height" => self.flat[1] = at_most(1.0),
            "overflow" | "overflow-x" | "overflow-y" => {
                self.cuts_overflow = matches!(value, "hidden" | "clip")
            }
            "padding" | "padding-top" | "padding-bottom" => self.padded |= value.contains('%'),
            "clip" => {
                let sides = arguments(value, "rect")
                    .map(|sides| sides.split([',', ' ']).filter_map(pixels));
                self.clipped =
                    sides.is_some_and(|sides| sides.filter(|&side| side <= 1.0).count() == 4);
            }
            "clip-path" => {
                self.clipped |=
                    matches!(value, "inset(50%)" | "inset(100%)" | "circle(0)" | "circle(0px)")
            }
            "scale" => self.transformed_away = is_nearly_zero(value),
            "transform" => {
                self.transformed_away = calls(value).any(|(function, arguments)| match function {
                    "scale" | "scalex" | "scaley" => is_nearly_zero(arguments),
                    "translate" | "translatex" | "translatey" => {
                        pixels(arguments).is_some_and(|by| by.abs() >= FAR_OFF_SCREEN)
                    }
                    _ => false,
                });
                self.animated |= !self.transformed_away && value != "none";
            }
            "transition"
            | "transition-property"
            | "animation"
            | "animation-name"
            | "animation-duration"
            | "will-change" => {
                self.animated |= value != "none";
            }
            _ => {}
        }
    }

    fn set_font_size(&mut self, value: &str) {
        self.tiny_text = match number(value) {
            // A share of a tiny size is still tiny.
            Some((share, "em")) if share > 0.15 => None,
            Some((share, "%")) if share > 15.0 => None,
            Some((_, "%")) => Some(true),
            _ if value == "inherit" => None,
            _ => Some(pixels(value).is_some_and(|pixels| pixels <= 2.0)),
        };
    }
}

/// The block in lower case, without comments.
fn normalised(block: &str) -> Cow<'_, str> {
    if scan::find(block.as_bytes(), 0, |chunk| chunk.between(b'A', b'Z') | chunk.any_of(b"*"))
        == block.len()
    {
        return block.into();
    }
    let mut parts = block.split("/*");
    let first = parts.next();
    let mut text: String =
        first.into_iter().chain(parts.filter_map(|part| Some(part.split_once("*/")?.1))).collect();
    text.make_ascii_lowercase();
    text.into()
}

/// The name and the arguments of each function in a value.
fn calls(value: &str) -> impl Iterator<Item = (&str, &str)> {
    value.split(')').filter_map(|call| call.trim_ascii_start().split_once('('))
}

fn arguments<'v>(value: &'v str, function: &str) -> Option<&'v str> {
    calls(value).find_map(|(name, arguments)| (name == function).then_some(arguments))
}

fn is_nearly_zero(value: &str) -> bool {
    number(value).is_some_and(|(number, unit)| number.abs() <= if unit == "%" { 2.0 } else { 0.02 })
}

fn is_away(value: &str) -> bool {
    pixels(value).is_some_and(|pixels| pixels <= -OFF_SCREEN || pixels >= FAR_OFF_SCREEN)
}

/// A leading decimal number, and what follows it.
pub(super) fn number(value: &str) -> Option<(f32, &str)> {
    let (sign, value) = value.strip_prefix('-').map_or((1.0, value), |rest| (-1.0, rest));
    let (mut number, mut place, mut length) = (0.0, None, 0);
    for byte in value.bytes() {
        match (byte, place) {
            (b'.', None) => place = Some(0.1),
            (b'0'..=b'9', None) => number = number * 10.0 + f32::from(byte - b'0'),
            (b'0'..=b'9', Some(worth)) => {
                (number, place) = (number + worth * f32::from(byte - b'0'), Some(worth / 10.0))
            }
            _ => break,
        }
        length += 1;
    }
    (length > 0).then_some((sign * number, &value[length..]))
}

/// A length on a desktop screen.
pub(super) fn pixels(value: &str) -> Option<f32> {
    let (number, unit) = number(value)?;
    let scale = match unit.as_bytes() {
        _ if number == 0.0 => 0.0,
        [b'p', b'x', ..] => 1.0,
        [b'p', b't', ..] => 4.0 / 3.0,
        [b'e', b'm', ..] | [b'r', b'e', b'm', ..] => 16.0,
        [b'v', b'w' | b'h', ..] => 10.0,
        _ => return None,
    };
    Some(number * scale)
}
