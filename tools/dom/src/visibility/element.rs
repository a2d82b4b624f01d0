//! What one element's name, attributes and styles do to itself and to what it holds.

use std::collections::BTreeSet;

use super::color::Color;
use super::selector::{KeySet, key};
use super::sheet::Sheets;
use super::style::Style;
use crate::tree::Span;
use crate::{Node, Tag, scan};

/// What an element passes down to its text and its children.
#[derive(Clone, Copy, Default)]
pub(super) struct Inherited {
    pub(super) invisible: bool,
    tiny_text: bool,
    color: Color,
    background: Color,
    /// Inside a frame or a player, whose text is for browsers that cannot show it.
    fallback: bool,
    /// Linked or unread rules may style the children.
    uncertain: bool,
    /// The keys of the element and its ancestors.
    lineage: KeySet,
}

impl Inherited {
    pub(super) fn at_root(sheets: &Sheets<'_>) -> Self {
        let (color, background) =
            if sheets.complete { (Color::BLACK, Color::WHITE) } else { Default::default() };
        Self { color, background, ..Self::default() }
    }

    fn take_on(&mut self, style: &Style) {
        self.invisible =
            style.invisible.map_or(self.invisible, |invisible| invisible && !style.animated);
        self.tiny_text = style.tiny_text.unwrap_or(self.tiny_text);
        self.color = style.color.unwrap_or(self.color);
        let behind = if style.overlaid { Color::Unknown } else { self.background };
        self.background =
            style.background.filter(|&color| color != Color::Transparent).unwrap_or(behind);
    }

    #[inline]
    pub(super) fn hides_text(&self) -> bool {
        self.invisible || self.fallback || self.tiny_text || self.color.vanishes_on(self.background)
    }
}

/// Whether browsers draw the element at all, by its name.
#[inline]
pub(super) fn is_rendered(node: Node<'_>, scripting: bool) -> bool {
    match node.tag() {
        Tag::Head | Tag::Title | Tag::Script | Tag::Style | Tag::Noembed | Tag::Noframes => false,
        Tag::Datalist | Tag::Rp => false,
        Tag::Noscript => !scripting,
        Tag::Template => node.attr("shadowrootmode").is_some(),
        Tag::Dialog => node.attr("open").is_some(),
        Tag::Input => !node.attr("type").is_some_and(|kind| kind.eq_ignore_ascii_case("hidden")),
        Tag::Other if !node.is_html() => !matches!(
            node.name(),
            "title"
                | "desc"
                | "metadata"
                | "defs"
                | "symbol"
                | "script"
                | "style"
                | "annotation"
                | "annotation-xml"
        ),
        _ => true,
    }
}

/// The attributes that bear on whether an element shows.
#[derive(Default)]
struct Markup<'d> {
    id: &'d str,
    class: Span,
    inline: &'d str,
    hidden: bool,
    /// It is a tab or an accordion header.
    is_control: bool,
    /// What old presentational attributes say.
    style: Option<Style>,
}

impl<'d> Markup<'d> {
    fn of(node: Node<'d>) -> Self {
        let mut markup = Self::default();
        for attribute in node.attributes() {
            let value = || node.document.str(attribute.value);
            let color = || Some(Color::parse(&value().to_ascii_lowercase()));
            match node.document.bytes(attribute.name) {
                b"id" => markup.id = value(),
                b"class" => markup.class = attribute.value,
                b"style" => markup.inline = value(),
                b"hidden" | b"popover" => markup.hidden = true,
                b"aria-controls" | b"aria-expanded" | b"aria-selected" => markup.is_control = true,
                b"bgcolor" => markup.style.get_or_insert_default().background = color(),
                b"background" => {
                    markup.style.get_or_insert_default().background = Some(Color::Unknown)
                }
                b"color" | b"text" if matches!(node.tag(), Tag::Font | Tag::Body) => {
                    markup.style.get_or_insert_default().color = color()
                }
                b"display" if !node.is_html() => {
                    markup.style.get_or_insert_default().display_none = value() == "none"
                }
                // Animation libraries start an element at opacity 0, and mark it for their script.
                b"data-w-id" | b"data-aos" | b"data-framer-appear-id" => {
                    markup.style.get_or_insert_default().animated = true
                }
                _ => {}
            }
        }
        markup
    }
}

/// What lasts from one element to the next.
#[derive(Default)]
pub(super) struct Notes<'d> {
    /// The ids of the tabs and accordion headers in view, and of the panels that they open.
    pub(super) controls: BTreeSet<&'d str>,
    /// The current element's keys.
    keys: Vec<u32>,
}

/// What the element passes down, or `None` if it hides all that it holds.
#[inline]
pub(super) fn inherit<'d>(
    node: Node<'d>,
    parent: &Inherited,
    sheets: &Sheets<'_>,
    notes: &mut Notes<'d>,
) -> Option<Inherited> {
    let Markup { id, class, inline, hidden, is_control, style } = Markup::of(node);
    let mut own = *parent;
    let (mut is_notable, mut may_be_clipped) = (false, false);
    notes.keys.clear();
    for_each_key(node, id, class, |key| {
        notes.keys.push(key);
        own.lineage.insert(key);
        is_notable |= sheets.is_notable(key);
        may_be_clipped |= CLIPPED_KEYS.contains(&key);
    });
    // Pages hide themselves whole only until they have loaded.
    let is_page = matches!(node.tag(), Tag::Html | Tag::Body);
    if !is_page && (hidden || (may_be_clipped && is_for_screen_readers(node))) {
        return None;
    }
    own.uncertain = !(sheets.complete || class.len() == 0 && id.is_empty());
    if own.uncertain || parent.uncertain {
        own.tiny_text = false;
    }
    if own.uncertain {
        own.background = Color::Unknown;
    }
    if own.uncertain || (node.tag() == Tag::A && !own.hides_text()) {
        own.color = Color::Unknown;
    }
    if is_notable || style.is_some() || !inline.is_empty() {
        let blocks =
            if is_notable { sheets.blocks_for(node, &notes.keys, own.lineage) } else { Vec::new() };
        let mut style = style.unwrap_or_default();
        for important in [false, true] {
            let blocks = blocks.iter().chain([&inline]).filter(|block| !block.is_empty());
            blocks.for_each(|block| style.apply(block, important));
        }
        if is_page {
            (style.invisible, style.tiny_text) = (None, None);
        } else if style.hides_box() {
            return None;
        }
        own.take_on(&style);
    }
    own.fallback |= matches!(node.tag(), Tag::Iframe | Tag::Video | Tag::Audio | Tag::Canvas);
    if is_control && !own.invisible {
        notes.controls.extend(
            [id, node.attr("aria-controls").unwrap_or_default()]
                .into_iter()
                .filter(|id| !id.is_empty()),
        );
    }
    Some(own)
}

#[inline(always)]
fn for_each_key(node: Node<'_>, id: &str, class: Span, mut found: impl FnMut(u32)) {
    let (classes, mut start) = (node.document.padded_bytes(class), 0);
    while start < class.len() {
        let end = class.len().min(scan::find(classes, start, |chunk| chunk.between(0, b' ')));
        found(key(b'.', &classes[start..end]));
        start = end + 1;
    }
    found(key(b'#', id.as_bytes()));
    found(key(0, node.name().as_bytes()));
}

/// The classes that CSS frameworks agree to clip away, for screen readers alone.
const CLIPPED: [&str; 4] = ["sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text"];
const CLIPPED_KEYS: [u32; CLIPPED.len()] = {
    let (mut keys, mut at) = ([0; CLIPPED.len()], 0);
    while at < keys.len() {
        keys[at] = key(b'.', CLIPPED[at].as_bytes());
        at += 1;
    }
    keys
};

fn is_for_screen_readers(node: Node<'_>) -> bool {
    let shows_again = |class: &str| class.ends_with("not-sr-only") && !class.starts_with("focus");
    node.classes().any(|class| CLIPPED.contains(&class)) && !node.classes().any(shows_again)
}
