use std::collections::BTreeMap;

use indexmap::IndexMap;
use mpp_dom::{Node, Tag};
use mpp_page::{Allowance, Json, Matcher, Page, Section, Sections, Selector, text};
use mpp_sdk::{Error, Reply, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::target::page_input;

const DEFAULT_ROWS: usize = 200;

page_input! {
    struct Input {
        /// The CSS selector for the rows.
        selector: String,
        /// What each row holds, by name. By default {"text": {}}. A field that is not found is null.
        #[schemars(extend("maxProperties" = 32))]
        fields: Option<IndexMap<String, Field>>,
        /// The most rows to return. By default 200.
        #[schemars(range(min = 1, max = 10_000))]
        limit: Option<usize>,
        /// Also use elements and text that a person would not see.
        #[serde(default)]
        include_hidden: bool,
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Field {
    /// The first match inside the row is used. By default the row itself.
    selector: Option<String>,
    /// Give this attribute in place of the text.
    attribute: Option<String>,
    /// Give an absolute URL, from attribute or else from the element's link or source.
    #[serde(default)]
    link: bool,
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
pub(crate) struct Selection {
    rows: Vec<BTreeMap<String, Option<String>>>,
}

struct Query {
    rows: Selector,
    columns: Vec<Column>,
    limit: usize,
    include_hidden: bool,
}

struct Column {
    name: String,
    selector: Option<Selector>,
    attribute: Option<String>,
    link: bool,
}

pub(crate) fn run(mut input: Input) -> Result<Reply<Sections<Selection>>> {
    let fields = input.fields.take().filter(|fields| !fields.is_empty());
    let fields = fields.unwrap_or_else(|| [("text".to_owned(), Field::default())].into());
    let query = Query {
        rows: Selector::parse(&input.selector)?,
        columns: fields
            .into_iter()
            .map(|(name, field)| Column::new(name, field))
            .collect::<Result<_>>()?,
        limit: input.limit.unwrap_or(DEFAULT_ROWS),
        include_hidden: input.include_hidden,
    };

    let Reply { data: (rows, matches), meta } = input.load()?.open_page(|page| query.run(page))?;
    let is_truncated = matches > rows.len();
    let mut data = Sections::default();
    data.push("rows", Section::List(rows));
    Sections::fit(
        Reply { data, meta }.with_meta("matches", matches).with_meta("truncated", is_truncated),
        input.offset,
    )
}

impl Column {
    fn new(name: String, field: Field) -> Result<Self> {
        let in_field =
            |error: Error| Error { message: format!("field `{name}`: {}", error.message), ..error };
        let selector = field
            .selector
            .as_deref()
            .map(Selector::parse_relative)
            .transpose()
            .map_err(in_field)?;
        Ok(Self {
            name,
            selector,
            attribute: field.attribute.map(|name| name.to_ascii_lowercase()),
            link: field.link,
        })
    }
}

impl Query {
    /// The rows up to the limit, and how many elements match in all.
    fn run(&self, page: &Page<'_>) -> Result<(Vec<Json>, usize)> {
        let (mut row_matcher, mut matcher) = (Matcher::default(), Matcher::default());
        let mut matches =
            row_matcher.all(&self.rows, page.document().root()).filter(|node| self.allows(*node));
        let (mut rows, mut allowance) = (Vec::new(), Allowance::default());
        for row in matches.by_ref().take(self.limit) {
            let mut values = IndexMap::new();
            for column in &self.columns {
                let element = match &column.selector {
                    Some(selector) => matcher.all(selector, row).find(|node| self.allows(*node)),
                    None => Some(row),
                };
                let value = element.and_then(|element| self.value(page, element, column));
                allowance.spend(column.name.len() + value.as_ref().map_or(0, String::len))?;
                values.insert(&column.name, value);
            }
            rows.push(Json::new(&values));
        }
        let count = rows.len() + matches.count();
        Ok((rows, count))
    }

    /// Some elements are never drawn, and have no content that could be hidden from a person.
    fn allows(&self, node: Node<'_>) -> bool {
        self.include_hidden
            || !node.is_hidden()
            || matches!(node.tag(), Tag::Title | Tag::Meta | Tag::Link | Tag::Base)
            || (node.tag() == Tag::Input && text::has_word(node, "type", "hidden"))
    }

    fn value(&self, page: &Page<'_>, element: Node<'_>, column: &Column) -> Option<String> {
        match (&column.attribute, column.link) {
            (Some(name), false) => element.attr(name).map(str::to_owned),
            (Some(name), true) => page.resolve(element.attr(name)?),
            (None, true) => link(page, element),
            (None, false) if self.include_hidden || element.tag() == Tag::Title => {
                Some(mpp_extract::plain_text(element.walk().with_hidden()))
            }
            (None, false) => Some(mpp_extract::plain_text(element.walk())),
        }
    }
}

/// The element's own address, or else that of the link around it or the first one in it.
fn link(page: &Page<'_>, element: Node<'_>) -> Option<String> {
    if element.tag() == Tag::Img {
        return page.image_source(element);
    }
    let own = ["href", "src", "action"].iter().find_map(|name| page.resolve(element.attr(name)?));
    let mut links =
        element.ancestors().chain(element.descendants()).filter(|node| node.tag() == Tag::A);
    own.or_else(|| links.find_map(|link| page.href(link).filter(|_| !link.is_hidden())))
}
