//! Writes the visible page back out as inert HTML.
//!
//! Only listed elements and attributes are written, and all text is escaped. None of the elements
//! switches a parser into another mode (as `svg`, `style` and `noscript` do), so the output cannot
//! be read as anything else than it was written.

use mpp_dom::{Event, Node, Tag};
use mpp_sdk::Result;

use crate::{Allowance, Page};

#[rustfmt::skip]
const PLAIN_ATTRIBUTES: [&str; 30] = [
    "alt", "aria-label", "checked", "class", "colspan", "datetime", "dir", "disabled", "for", "headers", "height", "id",
    "itemprop", "itemtype", "label", "lang", "method", "name", "open", "placeholder", "rel", "role", "rowspan", "scope",
    "selected", "start", "title", "type", "value", "width",
];

const ADDRESS_ATTRIBUTES: [&str; 5] = ["action", "cite", "href", "poster", "src"];

impl Page<'_> {
    /// The visible part of the body, with no scripts, styles, frames, event handlers or script URLs.
    pub fn sanitized_html(&self) -> Result<String> {
        let (mut html, allowance) = (String::new(), Allowance::default());
        for event in self.document().root().walk() {
            match event {
                Event::Text(text) => escape(&mut html, text, false),
                Event::Open(node) => {
                    let Some(name) = safe_name(node) else { continue };
                    html.extend(["<", name]);
                    self.write_attributes(&mut html, node);
                    html.push('>');
                    allowance.check(html.len())?;
                }
                Event::Close(node) => {
                    if let Some(name) = safe_name(node).filter(|_| !is_void(node.tag())) {
                        html.extend(["</", name, ">"]);
                    }
                }
            }
        }
        Ok(html)
    }

    fn write_attributes(&self, html: &mut String, node: Node<'_>) {
        let mut write = |name: &str, value: &str| {
            html.extend([" ", name, "=\""]);
            escape(html, value, true);
            html.push('"');
        };
        let is_image = node.tag() == Tag::Img;
        if let Some(source) = is_image.then(|| self.image_source(node)).flatten() {
            write("src", &source);
        }
        for (name, value) in node.attrs() {
            if PLAIN_ATTRIBUTES.contains(&name) {
                write(name, value);
            } else if !is_image
                && ADDRESS_ATTRIBUTES.contains(&name)
                && let Some(address) = self.resolve(value)
            {
                write(name, &address);
            }
        }
    }
}

/// The name to write an element under. Of any other element, only the content is written.
#[rustfmt::skip]
fn safe_name(node: Node<'_>) -> Option<&str> {
    use Tag::*;
    match node.tag() {
        A | Abbr | Address | Area | Article | Aside | Audio | B | Bdi | Bdo | Big | Blockquote | Br | Button | Caption
        | Center | Cite | Code | Col | Colgroup | Data | Dd | Del | Details | Dfn | Dialog | Div | Dl | Dt | Em
        | Fieldset | Figcaption | Figure | Footer | Form | H1 | H2 | H3 | H4 | H5 | H6 | Header | Hgroup | Hr | I | Img
        | Input | Ins | Kbd | Label | Legend | Li | Main | Map | Mark | Menu | Meter | Nav | Ol | Optgroup | Option
        | Output | P | Picture | Pre | Progress | Q | Rp | Rt | Ruby | S | Samp | Search | Section | Select | Small
        | Source | Span | Strike | Strong | Sub | Summary | Sup | Table | Tbody | Td | Textarea | Tfoot | Th | Thead
        | Time | Tr | Tt | U | Ul | Var | Video | Wbr => Some(node.name()),
        Listing | Plaintext | Xmp => Some("pre"),
        // A custom element does nothing without its script.
        Other if node.is_html() => Some(node.name()).filter(|name| {
            name.contains('-') && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        }),
        _ => std::option::Option::None,
    }
}

fn is_void(tag: Tag) -> bool {
    matches!(
        tag,
        Tag::Area | Tag::Br | Tag::Col | Tag::Hr | Tag::Img | Tag::Input | Tag::Source | Tag::Wbr
    )
}

pub(crate) fn escape(html: &mut String, text: &str, in_attribute: bool) {
    let mut written = 0;
    for (at, byte) in text.bytes().enumerate() {
        let reference = match byte {
            b'&' => "&amp;",
            b'<' => "&lt;",
            b'>' => "&gt;",
            b'"' if in_attribute => "&quot;",
            _ => continue,
        };
        html.extend([&text[written..at], reference]);
        written = at + 1;
    }
    html.push_str(&text[written..]);
}
