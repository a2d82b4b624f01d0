//! Who wrote a page, when, and in what language.

use mpp_dom::{Event, Node, Tag};
use mpp_sdk::Meta;
use serde_json::Value;

use crate::{Page, text};

const AUTHOR_TAGS: [&str; 7] = [
    "author",
    "citation_author",
    "dc.creator",
    "dcterms.creator",
    "parsely-author",
    "article:author",
    "byl",
];

const DATE_TAGS: [&str; 11] = [
    "article:published_time",
    "datepublished",
    "og:published_time",
    "citation_publication_date",
    "citation_date",
    "dc.date.issued",
    "dcterms.issued",
    "dc.date",
    "parsely-pub-date",
    "pubdate",
    "date",
];

/// A longer "name" is a biography.
const NAME_BYTES: usize = 80;

/// How far from the headline a byline is looked for, in steps of a walk.
const BYLINE_REACH: usize = 600;

/// What a page says of its own making, in its own words.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Byline {
    /// The author, or several with commas between them.
    pub author: Option<String>,
    /// When it was published.
    pub date: Option<String>,
    /// A language tag, such as `en-GB`.
    pub language: Option<String>,
}

impl Byline {
    pub(crate) fn add_to(self, meta: &mut Meta) {
        let facts = [("author", self.author), ("date", self.date), ("language", self.language)];
        for (key, value) in facts {
            if let Some(value) = value {
                meta.set(key, value);
            }
        }
    }
}

impl Page<'_> {
    /// Reads the byline from structured data, then `<meta>` tags, then the markup around the headline.
    pub fn byline(&self) -> Byline {
        let data = self.json_ld_with(|source| {
            source.contains("\"author\"") || source.contains("\"datePublished\"")
        });
        let data = data.unwrap_or_default();
        let things: Vec<_> =
            data.iter().flat_map(|top| [top].into_iter().chain(each(&top["@graph"]))).collect();
        // The author of a review or a comment is not the page's.
        let is_remark =
            |thing: &Value| each(&thing["@type"]).any(|kind| kind == "Review" || kind == "Comment");
        let works = || {
            things
                .iter()
                .flat_map(|thing| [thing, &thing["mainEntity"]])
                .filter(|work| !is_remark(work))
        };

        let author = works()
            .find_map(|work| authors(work, &things))
            .or_else(|| self.meta_value(&AUTHOR_TAGS).as_deref().and_then(name))
            .or_else(|| self.near_headline(marked_author));
        let date = works()
            .find_map(|work| date(work["datePublished"].as_str()?))
            .or_else(|| self.meta_value(&DATE_TAGS).as_deref().and_then(date))
            .or_else(|| self.near_headline(marked_date))
            .or_else(|| self.only_time());
        let language =
            self.document().root().children().find_map(|html| text::attribute(html, "lang"));
        let language = language.or_else(|| self.meta_value(&["content-language", "og:locale"]));
        Byline {
            author: author.map(|author| text::clip(author, 4 * NAME_BYTES)),
            date,
            language: language.as_deref().and_then(language_tag),
        }
    }

    fn near_headline(&self, read: fn(Node<'_>) -> Option<String>) -> Option<String> {
        let headline = self.notable(Tag::H1).find(|headline| !headline.is_hidden());
        let Some(headline) = headline else { return search(self.document().body()?, read) };
        let around = || headline.ancestors().take(4);
        search(
            around()
                .find(|node| matches!(node.tag(), Tag::Article | Tag::Main))
                .or(around().take(2).last())?,
            read,
        )
    }

    fn only_time(&self) -> Option<String> {
        let mut times = self.notable(Tag::Time).filter(|time| !time.is_hidden());
        times.next().filter(|_| times.next().is_none()).and_then(marked_date)
    }
}

fn search(top: Node<'_>, read: fn(Node<'_>) -> Option<String>) -> Option<String> {
    let mut walk = top.walk();
    for _ in 0..BYLINE_REACH {
        let Event::Open(node) = walk.next()? else { continue };
        if matches!(node.tag(), Tag::Nav | Tag::Aside | Tag::Blockquote | Tag::Table) {
            walk.skip_children();
        } else if let Some(found) = read(node) {
            return Some(found);
        }
    }
    None
}

/// JSON-LD allows one value wherever it allows a list.
fn each(value: &Value) -> impl Iterator<Item = &Value> {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
        .iter()
        .filter(|value| !value.is_null())
}

fn authors(work: &Value, things: &[&Value]) -> Option<String> {
    let named = |author: &Value| {
        let by_id = || {
            things
                .iter()
                .take(100)
                .find(|thing| author["@id"].is_string() && thing["@id"] == author["@id"])
        };
        name(author.as_str().or(author["name"].as_str()).or_else(|| by_id()?["name"].as_str())?)
    };
    let mut names: Vec<_> = each(&work["author"]).take(20).filter_map(named).collect();
    names.dedup();
    (!names.is_empty()).then(|| names.join(", "))
}

fn marked_author(node: Node<'_>) -> Option<String> {
    let is_marked = text::has_word(node, "rel", "author")
        || text::has_word(node, "itemprop", "author")
        || node
            .classes()
            .any(|class| matches!(class, "author" | "author-name" | "byline-name" | "p-author"));
    if !is_marked {
        return None;
    }
    let is_name =
        |inner: &Node<'_>| text::has_word(*inner, "itemprop", "name") || inner.tag() == Tag::A;
    let shown = |node: Node<'_>| name(&text::short_text(node));
    node.descendants().take(30).filter(is_name).find_map(shown).or_else(|| shown(node))
}

fn marked_date(node: Node<'_>) -> Option<String> {
    let is_marked = node.tag() == Tag::Time || text::has_word(node, "itemprop", "datePublished");
    is_marked.then(|| node.attr("datetime").or(node.attr("content")).and_then(date)).flatten()
}

fn name(text: &str) -> Option<String> {
    let text = text::collapse(text);
    let name = ["By ", "by ", "BY "].iter().find_map(|by| text.strip_prefix(by)).unwrap_or(&text);
    let is_name =
        name.len() <= NAME_BYTES && name.contains(char::is_alphabetic) && !name.contains("://");
    is_name.then(|| name.to_owned())
}

/// A date has a year, which a duration or a time of day lacks.
fn date(text: &str) -> Option<String> {
    let has_year = text
        .as_bytes()
        .windows(4)
        .any(|year| year[0] != b'0' && year.iter().all(u8::is_ascii_digit));
    (has_year && text.len() <= 64).then(|| text::collapse(text))
}

/// The first tag of a list such as `en_GB, cy`.
pub(crate) fn language_tag(list: &str) -> Option<String> {
    let tag = list.split(',').next()?.trim().replace('_', "-");
    let is_tag = (2..=35).contains(&tag.len())
        && tag.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    is_tag.then_some(tag)
}
