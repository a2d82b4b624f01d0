//! A reading: the modes that a caller asked for, in that order.

use std::collections::BTreeMap;

use mpp_sdk::{Reply, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{Body, Link, Page, Section, Sections, Source, sanitize};

/// One way to see a page.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// The `<title>`, or else `og:title`.
    Title,
    /// The main content as Markdown.
    Markdown,
    /// The main content as plain text.
    BodyText,
    /// Every visible link.
    Links,
    /// OpenGraph, Twitter Card and standard tags.
    Meta,
    /// The page's structured data.
    JsonLd,
    /// The tables, as rows of `{heading: text}`.
    Tables,
    /// The sanitised page.
    RawHtml,
}

impl Mode {
    /// What a reading has unless the caller says otherwise.
    pub const DEFAULT: &[Self] = &[Self::Title, Self::Markdown];

    /// The mode's key in a reading.
    pub fn name(self) -> &'static str {
        ["title", "markdown", "body_text", "links", "meta", "json_ld", "tables", "raw_html"]
            [self as usize]
    }
}

/// The shape of a reading, as in `Sections<Reading>`.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
pub struct Reading {
    title: Option<String>,
    markdown: Option<String>,
    body_text: Option<String>,
    links: Option<Vec<Link>>,
    meta: Option<BTreeMap<String, String>>,
    json_ld: Option<Vec<Map<String, Value>>>,
    tables: Option<Vec<Vec<BTreeMap<String, String>>>>,
    raw_html: Option<String>,
}

impl Source {
    /// Reads the whole source in each of `modes`. [`Sections::fit`] then cuts the reply to the budget.
    pub fn read(self, modes: &[Mode]) -> Result<Reply<Sections<Reading>>> {
        self.open(|body| body.read(modes))
    }
}

impl Body<'_> {
    /// The sections for `modes`, in that order and each once.
    pub fn read<Shape>(&self, modes: &[Mode]) -> Result<Sections<Shape>> {
        let mut sections = Sections::default();
        let mut content = None;
        for (index, &mode) in modes.iter().enumerate() {
            if !modes[..index].contains(&mode) {
                let section = match *self {
                    Self::Page(page) => from_page(page, mode, &mut content)?,
                    Self::Text { title, text } => from_text(title, text, mode),
                };
                sections.push(mode.name(), section);
            }
        }
        Ok(sections)
    }
}

fn from_page<'p>(
    page: &'p Page<'p>,
    mode: Mode,
    content: &mut Option<mpp_extract::Content<'p>>,
) -> Result<Section> {
    Ok(match mode {
        Mode::Title => page.title().into(),
        Mode::Markdown => {
            page.markdown(content.get_or_insert_with(|| page.main_content()).walk())?.into()
        }
        Mode::BodyText => content.get_or_insert_with(|| page.main_content()).text().into(),
        Mode::Links => Section::list(page.links()?),
        Mode::Meta => Section::Object(page.meta().into_iter().collect()),
        Mode::JsonLd => Section::list(page.json_ld()?),
        Mode::Tables => Section::Tables(page.tables()?),
        Mode::RawHtml => page.sanitized_html()?.into(),
    })
}

fn from_text(title: &str, text: &str, mode: Mode) -> Section {
    match mode {
        Mode::Title => title.to_owned().into(),
        Mode::Markdown | Mode::BodyText => text.to_owned().into(),
        Mode::Links | Mode::JsonLd | Mode::Tables => Section::List(Vec::new()),
        Mode::Meta => Section::Object(Vec::new()),
        Mode::RawHtml => {
            let mut html = String::from("<pre>");
            sanitize::escape(&mut html, text, false);
            (html + "</pre>").into()
        }
    }
}
