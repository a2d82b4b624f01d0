//! The part of PDF's graphics state that says where text goes and whether it shows.

use hayro_font::Font;
use hayro_font::kurbo::Affine;

#[derive(Clone)]
pub(super) struct State<'a> {
    pub(super) transform: Affine,
    pub(super) text_matrix: Affine,
    line_matrix: Affine,
    pub(super) font: Option<Font<'a>>,
    pub(super) size: f64,
    pub(super) character_spacing: f64,
    pub(super) word_spacing: f64,
    pub(super) stretch: f64,
    leading: f64,
    pub(super) is_unpainted: bool,
    pub(super) is_white: bool,
}

impl Default for State<'_> {
    fn default() -> Self {
        Self {
            transform: Affine::IDENTITY,
            text_matrix: Affine::IDENTITY,
            line_matrix: Affine::IDENTITY,
            font: None,
            size: 1.0,
            character_spacing: 0.0,
            word_spacing: 0.0,
            stretch: 1.0,
            leading: 0.0,
            is_unpainted: false,
            is_white: false,
        }
    }
}

impl State<'_> {
    /// Applies what an operator does with its numbers. ISO 32000 has the text operators in sections 9.3 and 9.4.
    pub(super) fn apply(&mut self, operator: &[u8], numbers: &[f64]) {
        match (operator, numbers) {
            (b"cm", &[a, b, c, d, e, f]) => self.transform *= Affine::new([a, b, c, d, e, f]),
            (b"BT", _) => self.start_line(Affine::IDENTITY),
            (b"Tm", &[a, b, c, d, e, f]) => self.start_line(Affine::new([a, b, c, d, e, f])),
            (b"Td", &[x, y]) => self.move_line(x, y),
            (b"TD", &[x, y]) => {
                self.leading = -y;
                self.move_line(x, y);
            }
            (b"T*" | b"'", _) => self.move_line(0.0, -self.leading),
            (b"\"", &[word, character]) => {
                (self.word_spacing, self.character_spacing) = (word, character);
                self.move_line(0.0, -self.leading);
            }
            (b"Tf", &[size]) => self.size = size,
            (b"Tc", &[spacing]) => self.character_spacing = spacing,
            (b"Tw", &[spacing]) => self.word_spacing = spacing,
            (b"Tz", &[percent]) => self.stretch = percent / 100.0,
            (b"TL", &[leading]) => self.leading = leading,
            (b"Tr", &[mode]) => self.is_unpainted = mode == 3.0,
            (b"g" | b"rg" | b"k" | b"cs" | b"sc" | b"scn", _) => {
                // One number in a named colour space may be the strength of an ink.
                self.is_white = matches!(
                    (operator, numbers),
                    (b"g", [1.0]) | (_, [1.0, 1.0, 1.0] | [0.0, 0.0, 0.0, 0.0])
                );
            }
            _ => {}
        }
    }

    /// Moves along the line, or down the column, by `distance` in text space.
    pub(super) fn advance(&mut self, distance: f64) {
        let is_horizontal = self.font.as_ref().is_none_or(Font::is_horizontal);
        self.text_matrix *= Affine::translate(if is_horizontal {
            (distance * self.stretch, 0.0)
        } else {
            (0.0, distance)
        });
    }

    fn move_line(&mut self, x: f64, y: f64) {
        self.start_line(self.line_matrix * Affine::translate((x, y)));
    }

    fn start_line(&mut self, matrix: Affine) {
        (self.line_matrix, self.text_matrix) = (matrix, matrix);
    }
}
