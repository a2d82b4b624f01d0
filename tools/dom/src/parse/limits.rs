//! Keeps parsing linear in time and bounded in memory.
//!
//! The standard's tree builder searches its stack of open elements at most tags, and reopens every
//! unclosed formatting element at each new paragraph. A page that leans on either is parsed again
//! cautiously: nothing is reopened, and elements past [`MAX_DEPTH`] become siblings, as in browsers.

use std::cell::Cell;

use html5ever::LocalName;
use html5ever::interface::Tracer;

use super::feed::Builder;
use super::sink::Handle;
use crate::Tag;

/// The most elements, attributes and runs of text that a page may have.
pub(super) const MAX_ITEMS: usize = 2_500_000;
pub(crate) const MAX_DEPTH: usize = 512;
/// An open formatting element counts twice: once on the stack and once on the list to reopen.
const MAX_FORMATTING: usize = 96;
/// An unclosed `<object>` leaves a mark on that list, which the builder also searches.
const MAX_OBJECTS: usize = 1000;
const TOKENS_BETWEEN_CHECKS: u32 = 64;

/// The page passed a limit.
pub(super) struct Excess;

#[derive(Default)]
pub(super) struct Limits {
    cautious: bool,
    until_check: u32,
    objects: usize,
    too_deep: bool,
    /// The elements past the depth limit whose end tags are still to come.
    flattened: Vec<LocalName>,
    last_is_open: bool,
}

#[derive(Default)]
struct Census {
    all: Cell<usize>,
    formatting: Cell<usize>,
}

impl Tracer for Census {
    type Handle = Handle;

    fn trace_handle(&self, handle: &Handle) {
        self.all.update(|count| count + 1);
        self.formatting.update(|count| count + usize::from(handle.formatting));
    }
}

impl Limits {
    pub(super) fn new(cautious: bool) -> Self {
        Self { cautious, ..Self::default() }
    }

    #[inline]
    pub(super) fn after_token(&mut self, builder: &Builder<'_>) -> Result<(), Excess> {
        match self.until_check.checked_sub(1) {
            Some(left) => self.until_check = left,
            None => self.check(builder)?,
        }
        Ok(())
    }

    fn check(&mut self, builder: &Builder<'_>) -> Result<(), Excess> {
        self.until_check = TOKENS_BETWEEN_CHECKS;
        let census = Census::default();
        builder.trace_handles(&census);
        self.too_deep = census.all.get() > MAX_DEPTH;
        if !self.too_deep {
            self.flattened.clear();
            self.last_is_open = false;
        }
        let document = builder.sink.document.borrow();
        let needs_caution = self.too_deep
            || census.formatting.get() > MAX_FORMATTING
            || self.objects > MAX_OBJECTS
            || builder.sink.formatting_bytes.get() > 2 * document.source.len() + 100_000;
        let items = document.records.len() + document.attributes.len() + self.flattened.len();
        if items > MAX_ITEMS || (needs_caution && !self.cautious) { Err(Excess) } else { Ok(()) }
    }

    /// The element to close so that this one does not go deeper.
    #[inline]
    pub(super) fn before_start(&mut self, tag: Tag, name: &LocalName) -> Option<LocalName> {
        self.objects += usize::from(matches!(tag, Tag::Applet | Tag::Marquee | Tag::Object));
        if !self.too_deep || matches!(tag, Tag::Br | Tag::Hr | Tag::Img | Tag::Input | Tag::Wbr) {
            return None;
        }
        let open = self.flattened.last().filter(|_| self.last_is_open).cloned();
        self.flattened.push(name.clone());
        self.last_is_open = true;
        open
    }

    /// Whether the builder should see this end tag: not if its element was closed early.
    #[inline]
    pub(super) fn admits_end(&mut self, name: &LocalName) -> bool {
        if self.flattened.pop_if(|last| last == name).is_some() {
            return std::mem::take(&mut self.last_is_open);
        }
        if self.too_deep {
            self.until_check = 0;
        }
        true
    }
}
