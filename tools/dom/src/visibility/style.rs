//! The CSS declarations that decide whether an element shows.

use std::borrow::Cow;

use super::color::Color;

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
        if important && !block.contains('!') {
            return;
        }
        for declaration in normalised(block).split(';') {
            let Some((property, value)) = declaration.split_once(':') else { continue };
            let (value, is_important) =
                value.split_once('!').map_or((value, false), |(value, _)| (value, true));
            if is_important == important {
                self.set(property.trim_ascii(), value.trim_ascii());
            }
        }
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
            "filter" => {
                self.see_through |= arguments(value, "opacity(").is_some_and(is_nearly_zero)
            }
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
                let sides = arguments(value, "rect(")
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
                let shrunk = ["scale(", "scalex(", "scaley("]
                    .iter()
                    .filter_map(|f| arguments(value, f))
                    .any(is_nearly_zero);
                let moves = ["translate(", "translatex(", "translatey("]
                    .iter()
                    .filter_map(|f| arguments(value, f));
                let moved = moves.filter_map(pixels).any(|pixels| pixels.abs() >= FAR_OFF_SCREEN);
                self.transformed_away = shrunk || moved;
                self.animated |= !self.transformed_away && value != "none";
            }
            "transition"
            | "transition-property"
            | "animation"
            | "animation-name"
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
    if !block.bytes().fold(false, |found, byte| found | byte.is_ascii_uppercase() | (byte == b'*'))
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

fn arguments<'v>(value: &'v str, function: &str) -> Option<&'v str> {
    Some(value.split_once(function)?.1.split_once(')')?.0)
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
    let length = value.bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b'.').count();
    let (digits, unit) = value.split_at(length);
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let digit = |byte: u8| f32::from(byte.wrapping_sub(b'0'));
    let whole = whole.bytes().fold(0.0, |sum, byte| sum * 10.0 + digit(byte));
    let fraction = fraction.bytes().rev().fold(0.0, |sum, byte| (sum + digit(byte)) / 10.0);
    (length > 0).then_some((sign * (whole + fraction), unit))
}

/// A length on a desktop screen.
pub(super) fn pixels(value: &str) -> Option<f32> {
    let (number, unit) = number(value)?;
    let scale = match unit.split([',', ' ', ')']).next()? {
        _ if number == 0.0 => 0.0,
        "px" => 1.0,
        "pt" => 4.0 / 3.0,
        "em" | "rem" => 16.0,
        "vw" | "vh" => 10.0,
        _ => return None,
    };
    Some(number * scale)
}
