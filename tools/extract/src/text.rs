//! Lays out a walk as plain text.

use mpp_dom::{Event, Tag, Walk};

/// What must come between the text so far and the next word. The widest gap asked for wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    None,
    Space,
    Cell,
    Line,
    Paragraph,
}

impl Gap {
    fn around(tag: Tag) -> Self {
        match tag {
            Tag::Td | Tag::Th => Self::Cell,
            Tag::Br | Tag::Li | Tag::Tr | Tag::Dt | Tag::Dd | Tag::Div | Tag::Option => Self::Line,
            Tag::Thead | Tag::Tbody | Tag::Tfoot => Self::Line,
            Tag::Button | Tag::Select | Tag::Textarea => Self::Space,
            _ if tag.is_block() => Self::Paragraph,
            _ => Self::None,
        }
    }

    fn as_str(self) -> &'static str {
        ["", " ", "\t", "\n", "\n\n"][self as usize]
    }
}

struct Writer {
    text: String,
    gap: Gap,
}

impl Writer {
    #[inline]
    fn separate(&mut self, gap: Gap) {
        self.gap = self.gap.max(gap);
    }

    fn verbatim(&mut self, text: &str) {
        if text.is_empty() {
            return;
        }
        if self.gap != Gap::None && !self.text.is_empty() {
            self.text.push_str(self.gap.as_str());
        }
        self.gap = Gap::None;
        self.text.push_str(text);
    }

    fn collapsed(&mut self, text: &str) {
        let words = text.trim_ascii();
        if text.starts_with(|c: char| c.is_ascii_whitespace()) {
            self.separate(Gap::Space);
        }
        if is_collapsed(words.as_bytes()) {
            self.verbatim(words);
        } else {
            for word in words.split_ascii_whitespace() {
                self.verbatim(word);
                self.separate(Gap::Space);
            }
            self.gap = Gap::None;
        }
        if text.ends_with(|c: char| c.is_ascii_whitespace()) {
            self.separate(Gap::Space);
        }
    }

    /// Style sheets often set sibling elements apart where the markup has no space, as in
    /// `<a>Shoes</a><a>Socks</a>`. A capital, or a number after a word, gives that away.
    fn part_if_new_word(&mut self, next: &str) {
        let (Some(last), Some(first)) = (self.text.chars().next_back(), next.chars().next()) else {
            return;
        };
        let ends_word =
            last.is_lowercase() || last.is_ascii_digit() || matches!(last, '.' | ':' | ')');
        if (ends_word && first.is_uppercase()) || (last.is_lowercase() && first.is_ascii_digit()) {
            self.separate(Gap::Space);
        }
    }
}

/// Whether the only white space is single spaces. It has no early exit, so that it vectorises.
fn is_collapsed(text: &[u8]) -> bool {
    let pairs = text.iter().zip(text.get(1..).unwrap_or_default());
    !pairs.fold(false, |found, (&a, &b)| found | (a < b' ') | ((a == b' ') & (b == b' ')))
}

/// The text of a walk: a blank line between paragraphs, a line for each item or row, and a tab
/// between cells. White space is collapsed, except in preformatted text.
pub fn plain_text(walk: Walk<'_>) -> String {
    let mut writer = Writer { text: String::with_capacity(8 << 10), gap: Gap::None };
    let (mut preformatted, mut code) = (0, 0);
    // Whether an element has closed since the last text, and whether another opened after that.
    let (mut closed, mut at_seam) = (false, false);
    for event in walk {
        match event {
            Event::Open(node) => {
                preformatted += usize::from(node.tag().is_preformatted());
                code +=
                    usize::from(matches!(node.tag(), Tag::Code | Tag::Math | Tag::Sub | Tag::Sup));
                at_seam |= closed;
                writer.separate(Gap::around(node.tag()));
            }
            Event::Close(node) => {
                preformatted -= usize::from(node.tag().is_preformatted());
                code -=
                    usize::from(matches!(node.tag(), Tag::Code | Tag::Math | Tag::Sub | Tag::Sup));
                closed |= node.tag() != Tag::Wbr;
                writer.separate(Gap::around(node.tag()));
            }
            Event::Text(text) if preformatted > 0 => writer.verbatim(text),
            Event::Text(text) => {
                if at_seam && code == 0 && writer.gap == Gap::None {
                    writer.part_if_new_word(text);
                }
                (closed, at_seam) = (false, false);
                writer.collapsed(text);
            }
        }
    }
    writer.text
}
