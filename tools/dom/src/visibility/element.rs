//! What one element's name, attributes and styles do to itself and to what it holds.

use std::collections::BTreeSet;

use super::color::Color;
use super::sheet::Sheets;
use super::style::Style;
use crate::{Node, Tag};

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
}

impl Inherited {
    pub(super) fn at_root(sheets: &Sheets<'_>) -> Self {
        let (color, background) =
            if sheets.complete { (Color::BLACK, Color::WHITE) } else { Default::default() };
        Self { color, background, ..Self::default() }
    }

    pub(super) fn hides_text(&self) -> bool {
        self.invisible || self.fallback || self.tiny_text || self.color.vanishes_on(self.background)
    }
}

/// Whether browsers draw the element at all, by its name.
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
    class: &'d str,
    inline: &'d str,
    hidden: bool,
    /// It is a tab or an accordion header.
    is_control: bool,
    /// What old presentational attributes say.
    style: Style,
}

impl<'d> Markup<'d> {
    fn of(node: Node<'d>) -> Self {
        let mut markup = Self::default();
        for attribute in node.attributes() {
            let value = || node.document.str(attribute.value);
            let color = || Some(Color::parse(&value().to_ascii_lowercase()));
            match node.document.bytes(attribute.name) {
                b"id" => markup.id = value(),
                b"class" => markup.class = value(),
                b"style" => markup.inline = value(),
                b"hidden" | b"popover" => markup.hidden = true,
                b"aria-expanded" | b"aria-selected" => markup.is_control = true,
                b"bgcolor" => markup.style.background = color(),
                b"background" => markup.style.background = Some(Color::Unknown),
                b"color" | b"text" if matches!(node.tag(), Tag::Font | Tag::Body) => {
                    markup.style.color = color()
                }
                b"display" if !node.is_html() => markup.style.display_none = value() == "none",
                // Animation libraries start an element at opacity 0, and mark it for their script.
                b"data-w-id" | b"data-aos" | b"data-framer-appear-id" => {
                    markup.style.animated = true
                }
                _ => {}
            }
        }
        markup
    }
}

/// What the element passes down, or `None` if it hides all that it holds.
/// If it is a control in view, its id and its panel's go into `controls`.
pub(super) fn inherit<'d>(
    node: Node<'d>,
    parent: Inherited,
    sheets: &Sheets<'_>,
    controls: &mut BTreeSet<&'d str>,
) -> Option<Inherited> {
    let Markup { id, class, inline, hidden, is_control, mut style } = Markup::of(node);
    // Pages hide themselves whole only until they have loaded.
    let is_page = matches!(node.tag(), Tag::Html | Tag::Body);
    if !is_page && (hidden || is_for_screen_readers(class)) {
        return None;
    }
    let blocks = sheets.blocks_for(node, id, class);
    if !(blocks.is_empty() && inline.is_empty()) {
        for important in [false, true] {
            blocks.iter().chain([&inline]).for_each(|block| style.apply(block, important));
        }
    }
    if is_page {
        (style.invisible, style.tiny_text) = (None, None);
    } else if style.hides_box() {
        return None;
    }
    let mut own = parent;
    own.uncertain = !(sheets.complete || class.is_empty() && id.is_empty());
    if own.uncertain || parent.uncertain {
        own.tiny_text = false;
    }
    if own.uncertain || style.overlaid {
        own.background = Color::Unknown;
    }
    if own.uncertain || (node.tag() == Tag::A && !own.hides_text()) {
        own.color = Color::Unknown;
    }
    own.invisible = style.invisible.map_or(own.invisible, |invisible| invisible && !style.animated);
    own.tiny_text = style.tiny_text.unwrap_or(own.tiny_text);
    own.color = style.color.unwrap_or(own.color);
    own.background =
        style.background.filter(|&color| color != Color::Transparent).unwrap_or(own.background);
    own.fallback |= matches!(node.tag(), Tag::Iframe | Tag::Video | Tag::Audio | Tag::Canvas);
    if is_control && !own.invisible {
        controls.extend(
            [id, node.attr("aria-controls").unwrap_or_default()]
                .into_iter()
                .filter(|id| !id.is_empty()),
        );
    }
    Some(own)
}

/// Whether the element has a class that CSS frameworks agree to clip away.
fn is_for_screen_readers(class: &str) -> bool {
    class.len() >= "sr-only".len()
        && class.as_bytes().split(|&byte| byte <= b' ').any(|class| {
            matches!(
                class,
                b"sr-only" | b"visually-hidden" | b"visuallyhidden" | b"screen-reader-text"
            )
        })
        && !class.contains("not-sr-only")
}
