//! The selectors that make sense on a page that is never drawn or scripted.

use std::fmt;
use std::hash::Hasher;

use cssparser::{ParseError, ToCss};
use precomputed_hash::PrecomputedHash;
use rustc_hash::FxHasher;
use selectors::parser::{
    NonTSPseudoClass, Parser, PseudoElement, SelectorImpl, SelectorParseErrorKind,
};

#[derive(Debug, Clone)]
pub(super) struct Dialect;

impl SelectorImpl for Dialect {
    type ExtraMatchingData<'a> = ();
    type AttrValue = Name;
    type Identifier = Name;
    type LocalName = Name;
    type NamespaceUrl = Name;
    type NamespacePrefix = Name;
    type BorrowedNamespaceUrl = Name;
    type BorrowedLocalName = Name;
    type NonTSPseudoClass = State;
    type PseudoElement = Never;
}

impl Parser<'_> for Dialect {
    type Impl = Self;
    type Error = SelectorParseErrorKind;

    fn parse_nth_child_of(&self) -> bool {
        true
    }

    fn parse_is_and_where(&self) -> bool {
        true
    }

    fn parse_has(&self) -> bool {
        true
    }

    /// A mistake inside `:is()` is reported, where a browser would silently match less.
    fn allow_forgiving_selectors(&self) -> bool {
        false
    }

    fn parse_non_ts_pseudo_class(&self, name: &str) -> Result<State, ParseError<Self::Error>> {
        let state = STATES.into_iter().find(|state| state.attribute.eq_ignore_ascii_case(name));
        match name.to_ascii_lowercase().as_str() {
            "link" | "any-link" => Ok(State { attribute: "href" }),
            _ => state
                .ok_or(ParseError::custom(SelectorParseErrorKind::UnsupportedPseudoClassOrElement)),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Name(pub(super) Box<str>);

impl From<&str> for Name {
    fn from(name: &str) -> Self {
        Self(name.into())
    }
}

impl AsRef<str> for Name {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl ToCss for Name {
    fn to_css<W: fmt::Write>(&self, css: &mut W) -> fmt::Result {
        cssparser::serialize_identifier(&self.0, css)
    }
}

impl PrecomputedHash for Name {
    fn precomputed_hash(&self) -> u32 {
        hash(&self.0)
    }
}

/// A name's hash for the filter of open elements. It ignores case, as the names of tags do.
pub(super) fn hash(name: &str) -> u32 {
    let mut hasher = FxHasher::default();
    name.bytes().for_each(|byte| hasher.write_u8(byte.to_ascii_lowercase()));
    hasher.finish() as u32
}

/// A pseudo-class that an attribute decides, such as `:checked`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct State {
    pub(super) attribute: &'static str,
}

const STATES: [State; 3] = [
    State { attribute: "checked" },
    State { attribute: "disabled" },
    State { attribute: "required" },
];

impl NonTSPseudoClass for State {
    fn is_active_or_hover(&self) -> bool {
        false
    }

    fn is_user_action_state(&self) -> bool {
        false
    }
}

impl ToCss for State {
    fn to_css<W: fmt::Write>(&self, css: &mut W) -> fmt::Result {
        write!(css, "[{}]", self.attribute)
    }
}

/// There are no pseudo-elements.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Never {}

impl PseudoElement for Never {}

impl ToCss for Never {
    fn to_css<W: fmt::Write>(&self, _: &mut W) -> fmt::Result {
        match *self {}
    }
}
