//! What a page says of itself in its head and its address.

use memchr::memmem;
use mpp_dom::{Document, Node, Tag};

use crate::words::{self, Word};

/// A set of words that may wrongly hold a few more.
#[derive(Default)]
pub struct WordSet([u64; 16]);

impl WordSet {
    fn add_all(&mut self, text: &str) {
        let mut room = 40;
        words::in_prose(text, |word, _| {
            self.0[word as usize >> 28] |= 1 << (word >> 22 & 63);
            room -= 1;
            room > 0
        });
    }

    #[inline]
    pub fn contains(&self, word: Word) -> bool {
        self.0[word as usize >> 28] >> (word >> 22 & 63) & 1 == 1
    }
}

#[derive(Default)]
pub struct Hints {
    pub title: WordSet,
    pub description: WordSet,
    /// The signs of each kind of page, as bits, with the strongest highest.
    pub article: u8,
    pub product: u8,
    pub listing: u8,
    pub discussion: u8,
    pub manual: u8,
    /// How many scripts, `<meta>` and `<link>` elements there are.
    pub fittings: u32,
    pub path_depth: u8,
    /// Long for a headline, short for a section of a site.
    pub last_segment_length: u32,
}

impl Hints {
    pub fn of(document: &Document<'_>, url: Option<&str>) -> Self {
        let mut hints = Self::default();
        let mut declared = Vec::new();
        for node in document.metadata() {
            hints.fittings += u32::from(matches!(node.tag(), Tag::Script | Tag::Meta | Tag::Link));
            match node.tag() {
                Tag::Title => {
                    hints.title.add_all(node.first_child().and_then(Node::text).unwrap_or_default())
                }
                Tag::Meta => hints.read_meta(node),
                Tag::Script if node.attr("type") == Some("application/ld+json") => {
                    declared.extend(node.first_child().and_then(Node::text));
                }
                _ => {}
            }
        }
        hints.read_types(&declared);
        hints.read_url(url.unwrap_or_default());
        hints
    }

    fn read_meta(&mut self, node: Node<'_>) {
        let content = || node.attr("content").unwrap_or_default();
        match node.attr("property").or_else(|| node.attr("name")).unwrap_or_default() {
            "og:title" => self.title.add_all(content()),
            "description" | "og:description" => self.description.add_all(content()),
            "og:type" if content() == "article" => self.article |= 1,
            "og:type" if content().ends_with("product") => self.product |= 2,
            "article:published_time" => self.article |= 2,
            _ => {}
        }
    }

    fn read_types(&mut self, scripts: &[&str]) {
        const KEY: &str = "\"@type\"";
        for script in scripts {
            for at in memmem::find_iter(script.as_bytes(), KEY) {
                match script[at + KEY.len()..].split('"').nth(1).unwrap_or_default() {
                    "Article" | "BlogPosting" => self.article |= 4,
                    "NewsArticle" | "ReportageNewsArticle" => self.article |= 8,
                    "Product" | "ProductGroup" => self.product |= 1,
                    "CollectionPage" | "ItemList" => self.listing |= 1,
                    "DiscussionForumPosting" | "QAPage" => self.discussion |= 2,
                    "TechArticle" | "APIReference" => self.manual |= 1,
                    _ => {}
                }
            }
        }
    }

    fn read_url(&mut self, url: &str) {
        let address = url.split(['?', '#']).next().unwrap_or_default();
        let mut segments = address.split('/').filter(|segment| !segment.is_empty()).skip(1);
        let subdomain = segments.next().and_then(|host| host.split('.').next());
        for segment in segments.clone() {
            self.path_depth = self.path_depth.saturating_add(1);
            self.last_segment_length = segment.len() as u32;
        }
        for name in subdomain.into_iter().chain(segments) {
            match name {
                "product" | "products" | "item" | "p" => self.product |= 4,
                "collections" | "category" | "categories" | "c" | "shop" | "tag" | "search" => {
                    self.listing |= 2
                }
                "forum" | "forums" | "community" | "discuss" | "t" | "thread" | "threads"
                | "topic" | "questions" => {
                    self.discussion |= 1;
                }
                "docs" | "doc" | "documentation" | "reference" | "manual" | "api" | "wiki" => {
                    self.manual |= 2
                }
                _ => {}
            }
        }
    }
}
