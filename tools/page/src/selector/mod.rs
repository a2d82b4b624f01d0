//! CSS selectors, on Servo's `selectors`.

mod dialect;
mod element;
mod locator;

use cssparser::ParseErrorKind;
use dialect::Dialect;
use element::Element;
pub use locator::Locator;
use mpp_dom::{Event, Node};
use mpp_sdk::{Error, Result};
use selectors::Element as _;
use selectors::bloom::BloomFilter;
use selectors::context::{MatchingForInvalidation, NeedsSelectorFlags, QuirksMode, SelectorCaches};
use selectors::matching::{MatchingContext, MatchingMode, matches_selector};
use selectors::parser::{AncestorHashes, ParseRelative, SelectorList, SelectorParseErrorKind};

use crate::text;

/// Room for the path to the most deeply nested element.
const MAX_BYTES: usize = 16 << 10;

/// How far into a bad selector its fault is looked for. The search is quadratic.
const SEARCHED_CHARACTERS: usize = 1000;

/// A parsed list of CSS selectors.
#[derive(Debug, Clone)]
pub struct Selector {
    list: SelectorList<Dialect>,
    /// For each selector, names that an element's ancestors must have.
    ancestors: Vec<AncestorHashes>,
}

impl Selector {
    /// Parses selectors for a whole page. A bad one is `invalid_input`, and the message names its position.
    pub fn parse(source: &str) -> Result<Self> {
        Self::parse_as(source, ParseRelative::No)
    }

    /// Parses selectors for use below an element, which may start with `>`.
    pub fn parse_relative(source: &str) -> Result<Self> {
        Self::parse_as(source, ParseRelative::ForScope)
    }

    fn new(list: SelectorList<Dialect>) -> Self {
        let ancestors = list
            .slice()
            .iter()
            .map(|each| AncestorHashes::new(each, QuirksMode::NoQuirks))
            .collect();
        Self { list, ancestors }
    }

    fn parse_as(source: &str, relative: ParseRelative) -> Result<Self> {
        if source.len() > MAX_BYTES {
            return Err(Error::invalid_input(format!(
                "the selector is longer than {MAX_BYTES} bytes"
            )));
        }
        let parse =
            |source| SelectorList::parse(&Dialect, &mut cssparser::Parser::new(source), relative);
        parse(source).map(Self::new).map_err(|error| {
            // The parser keeps no position, so the fault is where the longest valid start ends.
            let ends = source.char_indices().map(|(at, _)| at).take(SEARCHED_CHARACTERS);
            let (valid, rest) = source
                .split_at(ends.filter(|end| parse(&source[..*end]).is_ok()).last().unwrap_or(0));
            let (position, rest) = (valid.chars().count() + 1, text::clip(rest.to_owned(), 40));
            let shown = text::clip(source.to_owned(), 200);
            Error::invalid_input(format!(
                "bad selector `{shown}` at position {position} (`{rest}`): {}",
                cause(&error.kind)
            ))
            .with_meta("position", position)
        })
    }
}

fn cause(error: &ParseErrorKind<SelectorParseErrorKind>) -> &'static str {
    use SelectorParseErrorKind::*;
    match error {
        ParseErrorKind::Custom(EmptySelector) => {
            "a tag name, .class, #id or [attribute] must come here"
        }
        ParseErrorKind::Custom(DanglingCombinator) => "a combinator needs a selector after it",
        ParseErrorKind::Custom(ClassNeedsIdent) => {
            "a class name must follow the dot, with a leading digit escaped"
        }
        ParseErrorKind::Custom(UnsupportedPseudoClassOrElement) => {
            "this pseudo-class or pseudo-element is not supported"
        }
        ParseErrorKind::Custom(BadValueInAttr) => "this attribute value needs quotes",
        _ => "this is not valid CSS",
    }
}

/// Matches selectors against the nodes of one page. It remembers siblings' positions, so use one for many nodes.
#[derive(Default)]
pub struct Matcher(SelectorCaches);

impl Matcher {
    /// The elements below `top` that match, in document order, hidden ones too.
    pub fn all<'d>(
        &mut self,
        selector: &Selector,
        top: Node<'d>,
    ) -> impl Iterator<Item = Node<'d>> {
        // Over a whole page, knowing which names are open saves climbing from each candidate to the root.
        let mut open = (!top.is_element()).then(|| Box::new(BloomFilter::new()));
        top.walk().with_hidden().filter_map(move |event| match event {
            Event::Open(node) if node != top => {
                let is_match = self.matches(selector, node, top, open.as_deref());
                open.iter_mut()
                    .for_each(|open| name_hashes(node).for_each(|hash| open.insert_hash(hash)));
                is_match.then_some(node)
            }
            Event::Close(node) => {
                open.iter_mut()
                    .for_each(|open| name_hashes(node).for_each(|hash| open.remove_hash(hash)));
                None
            }
            _ => None,
        })
    }

    fn matches(
        &mut self,
        selector: &Selector,
        node: Node<'_>,
        scope: Node<'_>,
        open: Option<&BloomFilter>,
    ) -> bool {
        let mut context = MatchingContext::new(
            MatchingMode::Normal,
            open,
            &mut self.0,
            QuirksMode::NoQuirks,
            NeedsSelectorFlags::No,
            MatchingForInvalidation::No,
        );
        context.scope_element = scope.is_element().then(|| Element(scope).opaque());
        let mut alternatives = selector.list.slice().iter().zip(&selector.ancestors);
        alternatives.any(|(each, ancestors)| {
            matches_selector(each, 0, Some(ancestors), Element(node), &mut context)
        })
    }
}

fn name_hashes(element: Node<'_>) -> impl Iterator<Item = u32> {
    [element.name()]
        .into_iter()
        .chain(element.attr("id"))
        .chain(element.classes())
        .map(dialect::hash)
}
