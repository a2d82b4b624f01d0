//! Short runs of text, such as titles and labels.

use std::iter::successors;

use mpp_dom::{Event, Node, Tag, Walk};

/// The most bytes of a label.
const LABEL_BYTES: usize = 500;

/// The most steps spent on a label, which keeps nested labels from taking quadratic time.
const LABEL_STEPS: usize = 1000;

/// White space as a reader sees it: the no-break space and control characters too.
pub(crate) fn is_space(c: char) -> bool {
    c <= ' ' || c == '\u{a0}'
}

/// Text being gathered on one line, with single spaces and none at either end.
#[derive(Debug, Default)]
pub struct Line {
    text: String,
    space: bool,
}

impl Line {
    /// Adds text.
    pub fn push(&mut self, text: &str) {
        for (index, word) in text.split(is_space).enumerate() {
            self.space |= index > 0;
            if !word.is_empty() {
                if std::mem::take(&mut self.space) && !self.text.is_empty() {
                    self.text.push(' ');
                }
                self.text.push_str(word);
            }
        }
    }

    /// Adds an event's text, or the space that its element makes.
    pub fn add(&mut self, event: Event<'_>) {
        match event {
            Event::Text(text) => self.push(text),
            Event::Open(node) if starts_new_word(node) => self.space = true,
            Event::Open(node) | Event::Close(node) => {
                self.space |= node.tag().is_block() || node.tag() == Tag::Br
            }
        }
    }

    /// The line.
    pub fn finish(self) -> String {
        self.text
    }
}

/// Whether `node` touches the element before it only because a style sheet sets them apart, as in
/// `<span>Rope</span><span class=stock>Sold out</span>`.
pub(crate) fn starts_new_word(node: Node<'_>) -> bool {
    let is_box = |node: &Node<'_>| matches!(node.tag(), Tag::Span | Tag::A);
    let Some(previous) = Some(node).filter(is_box).and_then(Node::previous_sibling).filter(is_box)
    else {
        return false;
    };
    let edge = |from, inwards: fn(_) -> _| {
        successors(Some(from), |node| inwards(*node)).take(4).find_map(Node::text)
    };
    let before = edge(previous, Node::last_child).and_then(|text| text.chars().next_back());
    let after = edge(node, Node::first_child).and_then(|text| text.chars().next());
    let is_seam = |(before, after): (char, char)| {
        (before.is_lowercase() && after.is_uppercase())
            || (before.is_alphanumeric() && "$€£+".contains(after))
    };
    before.zip(after).is_some_and(is_seam) && node.attr("class").is_some()
}

/// `text` on one line, with single spaces.
pub fn collapse(text: &str) -> String {
    let mut line = Line::default();
    line.push(text);
    line.text
}

/// Cuts `text` to about `bytes`, and marks the cut with an ellipsis.
pub fn clip(mut text: String, bytes: usize) -> String {
    if text.len() > bytes {
        text.truncate(text.floor_char_boundary(bytes));
        text.push('…');
    }
    text
}

/// The collapsed value of an attribute, unless it is absent or blank.
pub fn attribute(node: Node<'_>, name: &str) -> Option<String> {
    node.attr(name).map(collapse).filter(|value| !value.is_empty())
}

/// The start of the visible text in `node`, on one line. The choices of a field are not part of it.
pub fn short_text(node: Node<'_>) -> String {
    let (mut line, mut walk) = (Line::default(), node.walk());
    for _ in 0..LABEL_STEPS {
        match walk.next().filter(|_| line.text.len() <= LABEL_BYTES) {
            Some(Event::Open(inner)) if matches!(inner.tag(), Tag::Select | Tag::Textarea) => {
                walk.skip_children()
            }
            Some(Event::Text(text)) => {
                line.push(&text[..text.floor_char_boundary(LABEL_BYTES * 20)])
            }
            Some(event) => line.add(event),
            None => break,
        }
    }
    clip(line.text, LABEL_BYTES)
}

/// What a person would call a link or a button: its text, or else what describes it or its image.
pub fn label(node: Node<'_>) -> String {
    let text = short_text(node);
    if !text.is_empty() {
        return text;
    }
    let images = node
        .descendants()
        .take(LABEL_STEPS)
        .filter(|inner| inner.tag() == Tag::Img && !inner.is_hidden());
    let described = attribute(node, "aria-label")
        .or_else(|| [node].into_iter().chain(images).find_map(|image| attribute(image, "alt")))
        .or_else(|| attribute(node, "title"));
    clip(described.unwrap_or_default(), LABEL_BYTES)
}

/// Whether the attribute is a list of words that has `word`, in any letter case.
pub fn has_word(node: Node<'_>, name: &str, word: &str) -> bool {
    node.attr(name).is_some_and(|words| {
        words.split_ascii_whitespace().any(|each| each.eq_ignore_ascii_case(word))
    })
}

/// The next event of `walk`, unless that closes `element`.
pub(crate) fn next_inside<'d>(walk: &mut Walk<'d>, element: Node<'d>) -> Option<Event<'d>> {
    walk.next().filter(|event| *event != Event::Close(element))
}
