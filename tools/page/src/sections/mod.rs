//! Results that can be cut into parts.
//!
//! An offset counts units through the sections in order: the bytes of a text, the items of a list,
//! the entries of an object and the rows of tables. Every part has every section, empty where it has
//! none of its units, so that joining the parts section by section gives the whole.

mod section;

use std::borrow::Cow;
use std::marker::PhantomData;

use mpp_sdk::{Error, Meta, Reply, Result, context, json_len};
use schemars::{JsonSchema, Schema, SchemaGenerator};
pub use section::{Json, Section};
use serde::{Serialize, Serializer};

/// What `next_offset` and `table_continues` can add to `meta`.
const PAGING_META: usize = 56;

/// Named sections, which serialise as one object. `Shape` is a type whose schema describes it.
#[derive(Debug)]
pub struct Sections<Shape> {
    sections: Vec<(&'static str, Section)>,
    shape: PhantomData<Shape>,
}

impl<Shape> Default for Sections<Shape> {
    fn default() -> Self {
        Self { sections: Vec::new(), shape: PhantomData }
    }
}

impl<Shape> Sections<Shape> {
    /// Adds a section at the end.
    pub fn push(&mut self, name: &'static str, section: impl Into<Section>) {
        let mut section = section.into();
        if let Section::Text(text) = &mut section {
            // A long text has grown by doubling, and the next section needs the room.
            text.shrink_to_fit();
        }
        self.sections.push((name, section));
    }

    /// Adds the sections of `other` at the end.
    pub fn append(&mut self, other: Self) {
        self.sections.extend(other.sections);
    }

    /// The text section called `name`.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.sections.iter().find_map(|section| match section {
            (known, Section::Text(text)) if *known == name => Some(text.as_str()),
            _ => None,
        })
    }

    /// The part of `reply` that starts at `offset` and fits the caller's budget.
    pub fn fit(reply: Reply<Self>, offset: u64) -> Result<Reply<Self>> {
        let mut part = Part::new(reply, offset)?;
        if let Some(budget) = context::output_budget() {
            part.limit(budget);
        }
        part.into_reply()
    }

    fn units(&self) -> usize {
        self.sections.iter().map(|(_, section)| section.units()).sum()
    }
}

impl<Shape> Serialize for Sections<Shape> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.sections.iter().map(|(name, section)| (name, section)))
    }
}

impl<Shape: JsonSchema> JsonSchema for Sections<Shape> {
    fn schema_name() -> Cow<'static, str> {
        Shape::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        // No section is null, and which ones are there depends on the input.
        let mut schema = Shape::json_schema(
            &mut generator.settings().clone().for_deserialize().into_generator(),
        );
        schema.remove("description");
        schema
    }
}

/// A reply from some offset on, which can be cut shorter until it fits.
#[derive(Debug)]
pub struct Part<Shape> {
    reply: Reply<Sections<Shape>>,
    offset: u64,
    is_cut: bool,
    table_continues: bool,
}

impl<Shape> Part<Shape> {
    /// Drops what comes before `offset`. An offset that no earlier part could have given is `invalid_input`.
    pub fn new(mut reply: Reply<Sections<Shape>>, offset: u64) -> Result<Self> {
        let mut left = usize::try_from(offset).unwrap_or(usize::MAX);
        let mut fits = left <= reply.data.units();
        for (_, section) in &mut reply.data.sections {
            let skipped = left.min(section.units());
            fits &= section.skip(skipped);
            left -= skipped;
        }
        if !fits {
            let error = Error::invalid_input(format!(
                "offset {offset} does not fit this page, which may have changed"
            ));
            return Err(error.with_hint(
                "pass meta.next_offset with the input that gave it, or start again from 0",
            ));
        }
        Ok(Self { reply, offset, is_cut: false, table_continues: false })
    }

    /// The room that [`limit`](Self::limit) needs to leave the part as it is.
    pub fn size(&self) -> usize {
        json_len(&self.reply.data) + json_len(&self.reply.meta) + PAGING_META
    }

    /// Cuts the part so that its `data` and `meta` take at most `bytes` as JSON.
    pub fn limit(&mut self, bytes: usize) {
        let sections = &mut self.reply.data.sections;
        let frame: usize = sections.iter().map(|(name, _)| name.len() + r#""":[],"#.len()).sum();
        let mut room = bytes.saturating_sub(json_len(&self.reply.meta) + PAGING_META + frame + 2);
        let (mut is_first, mut is_full) = (true, false);
        for (_, section) in sections {
            let kept = if is_full { 0 } else { section.units_within(&mut room, is_first) };
            if kept < section.units() {
                let splits_table = section.keep(kept);
                self.table_continues = splits_table || (is_full && self.table_continues);
                (self.is_cut, is_full) = (true, true);
            }
            is_first &= kept == 0;
        }
    }

    /// Whether there is more, but none of it fits.
    pub fn is_stuck(&self) -> bool {
        self.is_cut && self.reply.data.units() == 0
    }

    /// The reply, with `meta.next_offset` if there is more.
    ///
    /// An item is never cut, so one that is larger than the room is `item_too_large`, whose
    /// `next_offset` passes over it.
    pub fn into_reply(mut self) -> Result<Reply<Sections<Shape>>> {
        let units = self.reply.data.units() as u64;
        if self.is_stuck() {
            let error = Error::new("item_too_large", "the next item is larger than the output budget")
                .with_hint("pass meta.next_offset to go on without it, or use the command line, which has no budget");
            return Err(
                Error { meta: self.reply.meta, ..error }.with_meta("next_offset", self.offset + 1)
            );
        }
        if self.is_cut {
            self.reply.meta.set("next_offset", self.offset + units);
        }
        flag(&mut self.reply.meta, "table_continues", self.table_continues);
        Ok(self.reply)
    }

    /// The reply, with `meta.truncated` if there was more: for a result that cannot be asked for again.
    pub fn into_last_reply(mut self) -> Reply<Sections<Shape>> {
        flag(&mut self.reply.meta, "truncated", self.is_cut);
        self.reply
    }
}

fn flag(meta: &mut Meta, key: &'static str, holds: bool) {
    if holds {
        meta.set(key, true);
    }
}
