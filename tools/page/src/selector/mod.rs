//! CSS selectors, on Servo's `selectors`.

mod dialect;
mod element;
mod locator;

use cssparser::ParseErrorKind;
use dialect::Dialect;
use element::Element;
pub use locator::Locator;
use mpp_dom::Node;
use mpp_sdk::{Error, Result};
use selectors::Element as _;
use selectors::context::{MatchingForInvalidation, NeedsSelectorFlags, QuirksMode, SelectorCaches};
use selectors::matching::{MatchingContext, MatchingMode, matches_selector_list};
use selectors::parser::{ParseRelative, SelectorList, SelectorParseErrorKind};

use crate::text;

/// Room for the path to the most deeply nested element.
const MAX_BYTES: usize = 16 << 10;

/// How far into a bad selector its fault is looked for. The search is quadratic.
const SEARCHED_CHARACTERS: usize = 1000;

/// A parsed list of CSS selectors.
#[derive(Debug, Clone)]
pub struct Selector(SelectorList<Dialect>);

impl Selector {
    /// Parses selectors for a whole page. A bad one is `invalid_input`, and the message names its position.
    pub fn parse(source: &str) -> Result<Self> {
        Self::parse_as(source, ParseRelative::No)
    }

    /// Parses selectors for use below an element, which may start with `>`.
    pub fn parse_relative(source: &str) -> Result<Self> {
        Self::parse_as(source, ParseRelative::ForScope)
    }

    fn parse_as(source: &str, relative: ParseRelative) -> Result<Self> {
        if source.len() > MAX_BYTES {
            return Err(Error::invalid_input(format!(
                "the selector is longer than {MAX_BYTES} bytes"
            )));
        }
        let parse =
            |source| SelectorList::parse(&Dialect, &mut cssparser::Parser::new(source), relative);
        parse(source).map(Self).map_err(|error| {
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
        top.descendants()
            .filter(move |node| node.is_element() && self.matches(selector, *node, top))
    }

    fn matches(&mut self, selector: &Selector, node: Node<'_>, scope: Node<'_>) -> bool {
        let mut context = MatchingContext::new(
            MatchingMode::Normal,
            None,
            &mut self.0,
            QuirksMode::NoQuirks,
            NeedsSelectorFlags::No,
            MatchingForInvalidation::No,
        );
        context.scope_element = scope.is_element().then(|| Element(scope).opaque());
        matches_selector_list(&selector.0, Element(node), &mut context)
    }
}
