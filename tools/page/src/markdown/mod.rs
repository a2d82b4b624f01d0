//! HTML to Markdown: CommonMark, with GitHub's tables, strikethrough and task lists.

mod code;
mod escape;
mod table;
mod writer;

use mpp_dom::{Event, Node, NodeId, Tag, Walk};
use mpp_sdk::Result;
use writer::{Gap, Writer};

use crate::grid::Grid;
use crate::text::{self, Line, next_inside};
use crate::{Allowance, Page};

impl Page<'_> {
    /// The Markdown for a walk over this page, such as that of its [main content](Self::main_content).
    pub fn markdown(&self, mut walk: Walk<'_>) -> Result<String> {
        let mut converter = Converter::new(self, Writer::default());
        while let Some(event) = walk.next() {
            converter.step(event, &mut walk)?;
        }
        Ok(converter.writer.finish())
    }
}

struct Converter<'p> {
    page: &'p Page<'p>,
    writer: Writer,
    lists: Vec<List>,
    /// The last image's description, and where it ended.
    last_image: Option<(String, usize)>,
    allowance: Allowance,
}

struct List {
    owner: NodeId,
    /// The next item's number, in an ordered list.
    number: Option<u32>,
    has_items: bool,
}

impl<'p> Converter<'p> {
    fn new(page: &'p Page<'p>, writer: Writer) -> Self {
        Self { page, writer, lists: Vec::new(), last_image: None, allowance: Allowance::default() }
    }

    fn step<'d>(&mut self, event: Event<'d>, walk: &mut Walk<'d>) -> Result<()> {
        match event {
            Event::Text(text) => self.writer.text(text),
            Event::Open(node) => self.open(node, walk)?,
            Event::Close(node) => self.close(node),
        }
        self.allowance.check(self.writer.len())
    }

    fn open<'d>(&mut self, node: Node<'d>, walk: &mut Walk<'d>) -> Result<()> {
        let (id, tag, writer) = (node.id(), node.tag(), &mut self.writer);
        if matches!(
            tag,
            Tag::P
                | Tag::Ul
                | Tag::Ol
                | Tag::Li
                | Tag::Blockquote
                | Tag::Table
                | Tag::Pre
                | Tag::Hr
        ) {
            writer.interrupt_heading();
        }
        if text::starts_new_word(node) {
            writer.separate(Gap::Space);
        }
        match tag {
            Tag::B | Tag::Strong if !writer.in_heading() => writer.open_mark(id, "**", "**"),
            Tag::I | Tag::Em => writer.open_mark(id, "*", "*"),
            Tag::Del | Tag::S | Tag::Strike => writer.open_mark(id, "~~", "~~"),
            // A footnote's link says enough by itself.
            Tag::Sup if !has_near(node, Tag::A) => writer.open_mark(id, "<sup>", "</sup>"),
            Tag::Sub => writer.open_mark(id, "<sub>", "</sub>"),
            Tag::A => self.open_link(node, id, walk),
            Tag::Img => self.image(node),
            Tag::Br => writer.separate(Gap::Break),
            Tag::Code | Tag::Kbd | Tag::Samp | Tag::Tt if !has_near(node, Tag::Pre) => {
                self.inline_code(node, walk)
            }
            Tag::Pre | Tag::Listing | Tag::Xmp | Tag::Plaintext => self.code_block(node, walk),
            Tag::Math => self.formula(node, walk),
            Tag::Input if writer.awaits_item() && text::has_word(node, "type", "checkbox") => {
                writer.markup(if node.attr("checked").is_some() { "[x]" } else { "[ ]" });
                writer.separate(Gap::Space);
            }
            Tag::Ul | Tag::Ol | Tag::Menu => self.open_list(node),
            Tag::Li => self.open_item(node),
            Tag::Blockquote => {
                writer.separate(Gap::Paragraph);
                writer.open_container(id, "> ".into());
            }
            Tag::Hr if writer.len() > 0 && !writer.in_cell && !writer.awaits_item() => {
                self.block(["---"])
            }
            Tag::Table if !writer.in_cell && table::holds_data(node) => self.table(node, walk)?,
            Tag::Td if code::is_line_number(node) => walk.skip_children(),
            _ => match tag.heading_level() {
                Some(level) => writer.open_heading(level),
                None => self.separate_around(tag),
            },
        }
        Ok(())
    }

    fn close(&mut self, node: Node<'_>) {
        let (id, tag) = (node.id(), node.tag());
        self.writer.close_mark(id);
        if tag.heading_level().is_some() {
            return self.writer.close_heading();
        }
        if !tag.is_block() {
            return self.separate_around(tag);
        }
        let had_content = self.writer.close_container(id);
        let closed_list = self.lists.pop_if(|list| list.owner == id);
        match self.lists.last_mut() {
            Some(list) if tag == Tag::Li && had_content => {
                list.has_items = true;
                list.number = list.number.map(|number| number + 1);
                self.writer.interrupt_heading();
                self.writer.tighten();
            }
            Some(_) if tag == Tag::Li || (closed_list.is_some() && is_in_list(node)) => {
                self.writer.separate(Gap::Line)
            }
            _ => self.writer.separate(Gap::Paragraph),
        }
    }

    fn separate_around(&mut self, tag: Tag) {
        match tag {
            Tag::Button | Tag::Select | Tag::Option | Tag::Textarea | Tag::Label => {
                self.writer.separate(Gap::Space)
            }
            _ if tag.is_block() => self.writer.separate(Gap::Paragraph),
            _ => {}
        }
    }

    fn block<'l>(&mut self, lines: impl IntoIterator<Item = &'l str>) {
        self.writer.separate(Gap::Paragraph);
        lines.into_iter().for_each(|line| self.writer.line(line));
        self.writer.separate(Gap::Paragraph);
    }

    fn open_link(&mut self, link: Node<'_>, owner: NodeId, walk: &mut Walk<'_>) {
        if link.attr("href").is_some_and(|href| href.starts_with('#')) {
            // A heading links to itself, often through a sign such as ¶.
            if matches!(text::short_text(link).as_str(), "#" | "¶" | "§" | "🔗" | "\u{200b}") {
                return walk.skip_children();
            }
            if self.writer.in_heading() {
                return;
            }
        }
        if let Some(address) = self.page.href(link) {
            self.writer.open_mark(owner, "[", escape::link_end(&address));
        }
    }

    /// An image that the page does not describe says nothing to a reader of text.
    fn image(&mut self, image: Node<'_>) {
        let Some(alt) = text::attribute(image, "alt") else { return };
        // Pages have the same picture once for each size of screen.
        if self
            .last_image
            .as_ref()
            .is_some_and(|(last, end)| *last == alt && *end == self.writer.len())
        {
            return;
        }
        match self.page.image_source(image) {
            Some(address) => self.writer.image(&alt, &address),
            None => self.writer.text(&alt),
        }
        self.last_image = Some((alt, self.writer.len()));
    }

    fn inline_code<'d>(&mut self, node: Node<'d>, walk: &mut Walk<'d>) {
        let only_child = node.first_child().filter(|child| child.next_sibling().is_none());
        if let Some(address) =
            only_child.filter(|child| child.tag() == Tag::A).and_then(|link| self.page.href(link))
        {
            self.writer.open_mark(node.id(), "[", escape::link_end(&address));
        }
        let is_block = has_near(node, Tag::Br) || has_near(node, Tag::Div);
        if is_block && node.tag() == Tag::Code {
            self.code_block(node, walk);
        } else {
            let mut line = Line::default();
            let padded = |end: Option<Node<'_>>, has_space: fn(&str) -> bool| {
                end.and_then(Node::text).is_some_and(has_space)
            };
            while let Some(event) = next_inside(walk, node) {
                if let Event::Text(text) = event {
                    line.push(text);
                }
            }
            self.space_if(padded(node.first_child(), |text| text.starts_with(text::is_space)));
            self.code_span(&line.finish());
            self.space_if(padded(node.last_child(), |text| text.ends_with(text::is_space)));
        }
        self.writer.close_mark(node.id());
    }

    fn space_if(&mut self, wanted: bool) {
        if wanted {
            self.writer.separate(Gap::Space);
        }
    }

    fn code_span(&mut self, code: &str) {
        if !code.is_empty() {
            self.writer.code(code);
        }
    }

    fn code_block<'d>(&mut self, node: Node<'d>, walk: &mut Walk<'d>) {
        let code = code::text(walk, node);
        if self.writer.in_cell {
            self.code_span(&text::collapse(&code));
        } else if !code.is_empty() {
            let fence = escape::fence(&code, 3);
            let opening = format!("{fence}{}", code::language(node));
            self.block([opening.as_str()].into_iter().chain(code.lines()).chain([fence.as_str()]));
        }
    }

    /// A formula's TeX, where the page has it, since MathML's text alone loses its structure.
    fn formula(&mut self, math: Node<'_>, walk: &mut Walk<'_>) {
        let is_tex = |node: &Node<'_>| node.attr("encoding") == Some("application/x-tex");
        let annotated = || {
            math.descendants().take(5000).find(is_tex).map(|tex| text::collapse(&tex.raw_text()))
        };
        if let Some(tex) = text::attribute(math, "alttext").or_else(annotated) {
            self.writer.code(&format!("${tex}$"));
            walk.skip_children();
        }
    }

    fn open_list(&mut self, node: Node<'_>) {
        let number = (node.tag() == Tag::Ol).then(|| number(node, "start").unwrap_or(1));
        // Only a list that starts at 1 may follow a line of text directly.
        let is_tight = !self.lists.is_empty() && number.is_none_or(|number| number == 1);
        self.writer.separate(if is_tight { Gap::Line } else { Gap::Paragraph });
        if let Some(outer) = self.lists.last().filter(|outer| outer.has_items && is_in_list(node)) {
            // Pages nest a list beside the item that it belongs to, not only inside it.
            self.writer.open_container(node.id(), " ".repeat(marker(outer.number).len()).into());
        }
        self.lists.push(List { owner: node.id(), number, has_items: false });
    }

    fn open_item(&mut self, node: Node<'_>) {
        let number = self.lists.last_mut().and_then(|list| {
            list.number = list.number.map(|next| number(node, "value").unwrap_or(next));
            list.number
        });
        self.writer.separate(Gap::Line);
        self.writer.open_container(node.id(), marker(number));
    }

    fn table<'d>(&mut self, node: Node<'d>, walk: &mut Walk<'d>) -> Result<()> {
        let page = self.page;
        let grid = Grid::read(walk, node, &mut self.allowance, |walk, cell| {
            let mut converter = Converter::new(page, Writer::for_cell());
            while let Some(event) = next_inside(walk, cell) {
                converter.step(event, walk)?;
            }
            Ok(converter.writer.finish())
        })?;
        self.writer.separate(Gap::Paragraph);
        table::write(&mut self.writer, &grid, &self.allowance)?;
        self.writer.separate(Gap::Paragraph);
        Ok(())
    }
}

fn marker(number: Option<u32>) -> std::borrow::Cow<'static, str> {
    number.map_or("- ".into(), |number| format!("{number}. ").into())
}

/// Markdown allows nine digits, and the items that follow need some of them.
fn number(node: Node<'_>, attribute: &str) -> Option<u32> {
    node.attr(attribute)?.trim_ascii().parse().ok().filter(|number| *number < 100_000_000)
}

fn is_in_list(node: Node<'_>) -> bool {
    node.parent().is_some_and(|parent| matches!(parent.tag(), Tag::Ul | Tag::Ol))
}

/// Whether one of the first nodes inside `node` has this tag.
fn has_near(node: Node<'_>, tag: Tag) -> bool {
    node.descendants().take(64).any(|inner| inner.tag() == tag)
}
