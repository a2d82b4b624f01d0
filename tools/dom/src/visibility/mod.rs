//! Decides which nodes a person would not see.

mod color;
mod css;
mod element;
mod invisible;
mod selector;
mod sheet;
mod style;

use element::{Inherited, Notes, inherit, is_rendered};
pub use invisible::strip_invisible;
use sheet::Sheets;

use crate::{Document, Event, Node, Tag};

pub(crate) fn mark_hidden(document: &mut Document<'_>, scripting: bool) {
    invisible::strip_document(document);
    let sheets = Sheets::read(document);
    let mut view = View::of(document, &sheets, scripting, None);
    if let Some(curtain) = view.curtain(document, scripting) {
        view = View::of(document, &sheets, scripting, Some(curtain));
    }
    let shown = view.shown;
    for (record, shown) in document.records.iter_mut().zip(shown) {
        record.hidden = shown == Shown::No;
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shown {
    No,
    /// It is invisible, but a walk must pass through it to something that shows.
    Passage,
    Yes,
}

struct View<'d> {
    /// By node index.
    shown: Vec<Shown>,
    text_bytes: usize,
    has_headline: bool,
    notes: Notes<'d>,
}

impl<'d> View<'d> {
    /// What shows, if the `lifted` element is taken to have no style.
    fn of(
        document: &'d Document<'d>,
        sheets: &Sheets<'d>,
        scripting: bool,
        lifted: Option<Node<'d>>,
    ) -> Self {
        let shown = vec![Shown::No; document.node_count()];
        let mut view = Self { shown, text_bytes: 0, has_headline: false, notes: Notes::default() };
        view.show(document.root());
        let (mut current, mut outer) = (Inherited::at_root(sheets), Vec::with_capacity(64));
        let mut walk = document.root().walk();
        while let Some(event) = walk.next() {
            match event {
                Event::Open(node) => {
                    outer.push(current);
                    let own = if is_rendered(node, scripting) {
                        match inherit(node, &current, sheets, &mut view.notes) {
                            Some(own) if !own.invisible => Some(own),
                            _ if Some(node) == lifted || view.opens(node) => Some(current),
                            own => own,
                        }
                    } else {
                        None
                    };
                    let Some(own) = own else {
                        walk.skip_children();
                        continue;
                    };
                    if !own.invisible {
                        view.show(node);
                    }
                    current = own;
                }
                Event::Close(_) => current = outer.pop().unwrap_or_default(),
                // Spaces stay, so that the words on each side do not run together.
                Event::Text(_)
                    if current.invisible || (!walk.node().is_blank() && current.hides_text()) => {}
                Event::Text(text) => {
                    view.shown[walk.node().id().index()] = Shown::Yes;
                    view.text_bytes += text.len();
                }
            }
        }
        view
    }

    /// Shows an element, with any invisible ancestors through which a walk must reach it.
    #[inline]
    fn show(&mut self, node: Node<'_>) {
        self.has_headline |= node.tag() == Tag::H1;
        self.shown[node.id().index()] = Shown::Yes;
        let mut next = node.parent();
        while let Some(node) = next.filter(|node| self.shown[node.id().index()] == Shown::No) {
            self.shown[node.id().index()] = Shown::Passage;
            next = node.parent();
        }
    }

    /// Whether a tab or an accordion header in view opens this panel.
    fn opens(&self, panel: Node<'_>) -> bool {
        matches!(panel.attr("role"), Some("tabpanel" | "region"))
            && ["id", "aria-labelledby"]
                .iter()
                .filter_map(|name| panel.attr(name))
                .any(|id| self.notes.controls.contains(id))
    }

    /// The element that covers the page until it has loaded: one that is styled away while it
    /// holds the only headline and most of the text.
    fn curtain(&self, document: &'d Document<'d>, scripting: bool) -> Option<Node<'d>> {
        const A_PAGE_OF_TEXT: usize = 1000;
        if self.has_headline {
            return None;
        }
        let headline = document.nodes().find(|node| node.tag() == Tag::H1)?;
        let curtain = headline
            .ancestors()
            .take_while(|node| self.shown[node.id().index()] != Shown::Yes)
            .last()?;
        let is_drawn =
            |node: &Node<'_>| node.parent().is_some_and(|parent| is_rendered(parent, scripting));
        let texts = curtain.descendants().filter(is_drawn).filter_map(Node::text);
        let bytes: usize = texts.map(str::len).sum();
        (curtain.attr("hidden").is_none() && bytes > A_PAGE_OF_TEXT.max(self.text_bytes))
            .then_some(curtain)
    }
}
