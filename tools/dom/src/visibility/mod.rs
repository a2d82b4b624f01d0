//! Decides which nodes a person would not see.

mod color;
mod invisible;
mod selector;
mod sheet;
mod style;

use color::Color;
pub use invisible::strip_invisible;
use sheet::Sheets;
use style::Style;

use crate::{Document, Event, Node, Tag};

/// What an element passes down to its text and its children.
#[derive(Clone, Copy, Default)]
struct Inherited {
    invisible: bool,
    tiny_text: bool,
    color: Color,
    background: Color,
    /// Inside a frame or a player, whose text is for browsers that cannot show it.
    fallback: bool,
    /// Linked or unread rules may style the children.
    uncertain: bool,
}

impl Inherited {
    fn hides_text(&self) -> bool {
        self.invisible || self.fallback || self.tiny_text || self.color.vanishes_on(self.background)
    }
}

pub(crate) fn mark_hidden(document: &mut Document<'_>, scripting: bool) {
    invisible::strip_document(document);
    let shown = shown_nodes(document, scripting);
    for (record, shown) in document.records.iter_mut().zip(shown) {
        record.hidden = !shown;
    }
}

fn shown_nodes(document: &Document<'_>, scripting: bool) -> Vec<bool> {
    let sheets = Sheets::read(document);
    let mut shown = vec![false; document.node_count()];
    shown[document.root().id().index()] = true;
    let mut current = Inherited::default();
    if sheets.complete {
        (current.color, current.background) = (Color::BLACK, Color::WHITE);
    }
    let mut outer = Vec::with_capacity(64);
    let mut walk = document.root().walk();
    while let Some(event) = walk.next() {
        match event {
            Event::Open(node) => {
                outer.push(current);
                let inherited = if is_rendered(node, scripting) {
                    inherit(node, current, &sheets)
                } else {
                    None
                };
                let Some(inherited) = inherited else {
                    walk.skip_children();
                    continue;
                };
                if current.invisible && !inherited.invisible {
                    // Walks must be able to reach an element that shows itself again.
                    for ancestor in node.ancestors() {
                        if std::mem::replace(&mut shown[ancestor.id().index()], true) {
                            break;
                        }
                    }
                }
                shown[node.id().index()] = !inherited.invisible;
                current = inherited;
            }
            Event::Close(_) => current = outer.pop().unwrap_or_default(),
            Event::Text(text) => {
                // Spaces stay, so that the words on each side do not run together.
                shown[walk.node().id().index()] =
                    !current.hides_text() || (!current.invisible && text.trim_ascii().is_empty());
            }
        }
    }
    shown
}

/// Whether browsers draw the element at all, by its name.
fn is_rendered(node: Node<'_>, scripting: bool) -> bool {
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
fn inherit(node: Node<'_>, parent: Inherited, sheets: &Sheets<'_>) -> Option<Inherited> {
    let Markup { id, class, inline, hidden, mut style } = Markup::of(node);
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
