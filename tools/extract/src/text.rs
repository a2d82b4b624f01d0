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
        for (index, word) in text.split(|c: char| c.is_ascii_whitespace()).enumerate() {
            if index > 0 {
                self.separate(Gap::Space);
            }
            self.verbatim(word);
        }
    }
}

/// The text of a walk: a blank line between paragraphs, a line for each item or row, and a tab
/// between cells. White space is collapsed, except in preformatted text.
pub fn plain_text(walk: Walk<'_>) -> String {
    let mut writer = Writer { text: String::new(), gap: Gap::None };
    let mut preformatted = 0;
    for event in walk {
        match event {
            Event::Open(node) => {
                preformatted += usize::from(node.tag().is_preformatted());
                writer.separate(Gap::around(node.tag()));
            }
            Event::Close(node) => {
                preformatted -= usize::from(node.tag().is_preformatted());
                writer.separate(Gap::around(node.tag()));
            }
            Event::Text(text) if preformatted > 0 => writer.verbatim(text),
            Event::Text(text) => writer.collapsed(text),
        }
    }
    writer.text
}
