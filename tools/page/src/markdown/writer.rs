//! Lays out Markdown. Gaps, markers and opening marks wait until there is content to follow them, so
//! that empty elements leave nothing behind and white space stays outside of emphasis.

use std::borrow::Cow;
use std::mem;

use mpp_dom::NodeId;

use super::escape::{self, Place};
use crate::text::is_space;

/// Deeper lists and quotes are indented no further, since each level costs every line below it.
const MAX_NESTING: usize = 16;

/// What must come before the next content. The widest gap asked for wins.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    #[default]
    None,
    Space,
    Break,
    Line,
    Paragraph,
}

/// A list item or a quote.
struct Container {
    owner: NodeId,
    marker: Cow<'static, str>,
    is_started: bool,
}

/// Emphasis or a link.
struct Mark {
    owner: NodeId,
    open: &'static str,
    close: Cow<'static, str>,
    is_open: bool,
}

struct Heading {
    level: usize,
    is_started: bool,
}

#[derive(Default)]
pub(super) struct Writer {
    out: String,
    gap: Gap,
    line_start: usize,
    containers: Vec<Container>,
    marks: Vec<Mark>,
    /// The last mark to close and where, so that `**a****b**` can become `**ab**`.
    closed: Option<(&'static str, usize)>,
    heading: Option<Heading>,
    link_has_text: bool,
    pub(super) in_cell: bool,
}

impl Writer {
    /// A writer for a table's cell, which must stay on one line.
    pub(super) fn for_cell() -> Self {
        Self { in_cell: true, ..Self::default() }
    }

    pub(super) fn len(&self) -> usize {
        self.out.len()
    }

    /// Makes room for a long block, and for some text after it, so that the output need not double.
    pub(super) fn reserve(&mut self, bytes: usize) {
        self.out.reserve(bytes + bytes / 8);
    }

    pub(super) fn finish(mut self) -> String {
        self.close_marks();
        self.out
    }

    pub(super) fn separate(&mut self, gap: Gap) {
        if self.heading.as_ref().is_some_and(|heading| heading.is_started) {
            self.gap = self.gap.max(Gap::Space);
        } else if !self.awaits_item() {
            self.gap = if (self.gap, gap) == (Gap::Break, Gap::Break) {
                Gap::Paragraph
            } else {
                self.gap.max(gap)
            };
        }
    }

    /// Puts the next item right below the last one, whatever blocks that ended with.
    pub(super) fn tighten(&mut self) {
        self.gap = Gap::Line;
    }

    /// Whether a list item has been opened and has no content yet.
    pub(super) fn awaits_item(&self) -> bool {
        self.containers.last().is_some_and(|container| !container.is_started)
    }

    pub(super) fn in_heading(&self) -> bool {
        self.heading.is_some()
    }

    pub(super) fn open_heading(&mut self, level: u8) {
        self.close_heading();
        self.separate(Gap::Paragraph);
        self.heading =
            (!self.in_cell).then_some(Heading { level: level.into(), is_started: false });
    }

    pub(super) fn close_heading(&mut self) {
        self.heading = None;
        self.separate(Gap::Paragraph);
    }

    /// Ends a heading that has its text, at a block that cannot be part of it.
    pub(super) fn interrupt_heading(&mut self) {
        self.heading.take_if(|heading| heading.is_started);
    }

    /// Starts the lines of `owner` with `marker` (a quote's every line, an item's first) or as many spaces.
    pub(super) fn open_container(&mut self, owner: NodeId, marker: Cow<'static, str>) {
        if self.containers.len() < MAX_NESTING && !self.in_cell {
            self.containers.push(Container { owner, marker, is_started: false });
        }
    }

    /// Says whether `owner` was a container that had content.
    pub(super) fn close_container(&mut self, owner: NodeId) -> bool {
        self.containers
            .pop_if(|container| container.owner == owner)
            .is_some_and(|container| container.is_started)
    }

    pub(super) fn open_mark(
        &mut self,
        owner: NodeId,
        open: &'static str,
        close: impl Into<Cow<'static, str>>,
    ) {
        if self.marks.iter().all(|mark| mark.open != open) {
            self.link_has_text &= open != "[";
            self.marks.push(Mark { owner, open, close: close.into(), is_open: false });
        }
    }

    pub(super) fn close_mark(&mut self, owner: NodeId) {
        while let Some(mark) = self.marks.pop_if(|mark| mark.owner == owner) {
            if mark.is_open {
                self.out.push_str(&mark.close);
                self.closed = (mark.open == mark.close).then_some((mark.open, self.out.len()));
            }
        }
    }

    /// Writes a page's text, collapsed and escaped.
    pub(super) fn text(&mut self, mut text: &str) {
        loop {
            let words = text.trim_start_matches(is_space);
            if words.len() < text.len() {
                self.separate(Gap::Space);
            }
            if words.is_empty() {
                return;
            }
            let phrase;
            (phrase, text) = words.split_at(phrase_end(words.as_bytes()));
            self.begin();
            self.link_has_text = true;
            let place = self.place();
            escape::push_text(&mut self.out, phrase, place);
        }
    }

    /// Writes inline Markdown as it stands.
    pub(super) fn markup(&mut self, markup: &str) {
        self.begin();
        self.out.push_str(markup);
    }

    pub(super) fn image(&mut self, alt: &str, address: &str) {
        self.markup("![");
        let place = Place { in_link: true, ..self.place() };
        escape::push_text(&mut self.out, alt, place);
        self.out.push_str(&escape::link_end(address));
    }

    pub(super) fn code(&mut self, code: &str) {
        let fence = escape::fence(code, 1);
        let padding = if code.contains('`') { " " } else { "" };
        let code = if self.in_cell { Cow::Owned(code.replace('|', "\\|")) } else { code.into() };
        self.begin();
        self.link_has_text = true;
        if self.out.ends_with('`') {
            // Two spans that touch would read as one longer fence.
            self.out.push(' ');
        }
        self.out.extend([&fence, padding, &code, padding, &fence]);
    }

    /// Writes one line of a block that takes no marks, such as code or a table.
    pub(super) fn line(&mut self, line: &str) {
        self.heading = None;
        self.gap = self.gap.max(Gap::Line);
        self.bridge_gap();
        self.out.push_str(line);
        if line.is_empty() {
            self.trim_line();
        }
    }

    fn place(&self) -> Place {
        let in_link = self.marks.iter().any(|mark| mark.open == "[");
        Place {
            line_start: self.line_start,
            in_link,
            in_cell: self.in_cell,
            in_heading: self.in_heading(),
        }
    }

    /// Writes all that was waiting for content.
    fn begin(&mut self) {
        if self.gap == Gap::Line && !self.awaits_item() {
            // Text on the line below an item would continue it.
            self.gap = Gap::Paragraph;
        }
        self.bridge_gap();
        for mark in self.marks.iter_mut().filter(|mark| !mark.is_open) {
            mark.is_open = true;
            if self.closed.take() == Some((mark.open, self.out.len())) {
                self.out.truncate(self.out.len() - mark.open.len());
                continue;
            }
            if mark.open == "[" && self.out.ends_with('!') {
                self.out.insert(self.out.len() - 1, '\\');
            }
            self.out.push_str(mark.open);
        }
    }

    fn bridge_gap(&mut self) {
        match mem::take(&mut self.gap) {
            _ if self.out.is_empty() => self.start_line(),
            Gap::None => {}
            Gap::Space => self.out.push(' '),
            _ if self.in_cell => self.out.push_str("<br>"),
            gap => {
                if gap == Gap::Break {
                    self.out.push_str("  ");
                } else {
                    self.close_marks();
                }
                self.out.push('\n');
                if gap == Gap::Paragraph {
                    self.indent();
                    self.trim_line();
                    self.out.push('\n');
                }
                self.start_line();
            }
        }
    }

    /// Marks cannot span blocks. Emphasis opens again in the next one, and a link does until it has had text.
    fn close_marks(&mut self) {
        let is_spent =
            self.link_has_text && self.marks.iter().any(|mark| mark.is_open && mark.open == "[");
        for mark in self.marks.iter_mut().rev() {
            if mem::take(&mut mark.is_open) {
                self.out.push_str(&mark.close);
            }
        }
        self.marks.retain(|mark| !(is_spent && mark.open == "["));
    }

    fn start_line(&mut self) {
        self.indent();
        for container in self.containers.iter_mut().filter(|container| !container.is_started) {
            container.is_started = true;
            self.out.push_str(&container.marker);
        }
        if let Some(heading) = self.heading.as_mut().filter(|heading| !heading.is_started) {
            heading.is_started = true;
            self.out.push_str(&"###### "[6 - heading.level..]);
        }
        self.line_start = self.out.len();
    }

    fn indent(&mut self) {
        for Container { marker, .. } in
            self.containers.iter().filter(|container| container.is_started)
        {
            self.out.extend(marker.chars().map(|c| if c == '>' { c } else { ' ' }));
        }
    }

    fn trim_line(&mut self) {
        self.out.truncate(self.out.trim_end_matches(' ').len());
        self.line_start = self.line_start.min(self.out.len());
    }
}

/// Where the first white space starts that is anything but one space between two words.
fn phrase_end(bytes: &[u8]) -> usize {
    let is_space_at = |at: usize| matches!(bytes[at..], [] | [0..=b' ', ..] | [0xC2, 0xA0, ..]);
    (0..bytes.len())
        .find(|&at| is_space_at(at + usize::from(bytes[at] == b' ')))
        .unwrap_or(bytes.len())
}
