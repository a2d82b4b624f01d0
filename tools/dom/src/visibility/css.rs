//! Skims a style sheet for its rules. Sheets are often most of a page, and few of their rules matter.

use super::style::pixels;
use crate::scan::{self, Chunk, STEP};

/// Media queries are answered for a screen this wide.
const SCREEN_WIDTH: f32 = 1280.0;

/// Whether a rule is in force.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Applies {
    No,
    /// It may show an element, and is not trusted to hide one.
    Maybe,
    Yes,
}

pub(super) struct Skimmed<'c> {
    pub(super) selectors: &'c str,
    pub(super) block: &'c str,
    pub(super) applies: Applies,
    pub(super) may_hide: bool,
    pub(super) may_show: bool,
}

/// Calls `found` with each block of declarations that is not known to be out of force.
pub(super) fn skim<'c>(css: &'c str, applies: Applies, mut found: impl FnMut(Skimmed<'c>)) {
    const MAX_NESTING: usize = 64;
    let bytes = css.as_bytes();
    let (mut outer, mut selectors, mut applies) = (Vec::new(), "", applies);
    let (mut may_hide, mut may_show) = (false, false);
    // The text since the last brace starts at `start`. Everything before `resume` is in a comment.
    let (mut start, mut resume) = (0, 0);
    for base in (1..bytes.len()).step_by(STEP) {
        let mut marks = landmarks(bytes, base);
        while marks != 0 {
            let at = base + marks.trailing_zeros() as usize;
            marks &= marks - 1;
            match bytes[at] {
                _ if at < resume => continue,
                b':' => {
                    let (hides, shows) = glance(&bytes[start..at], &bytes[at + 1..]);
                    (may_hide, may_show) = (may_hide | hides, may_show | shows);
                    continue;
                }
                b'*' if at == resume && at > 0 => continue,
                b'*' => {
                    resume = memchr::memmem::find(&bytes[at + 1..], b"*/")
                        .map_or(bytes.len(), |end| at + end + 3);
                    let before = bytes[start..at - 1].trim_ascii_end();
                    let in_block = !selectors.is_empty();
                    if before.is_empty() || (before.ends_with(b";") && !in_block) {
                        start = resume;
                    }
                    continue;
                }
                b'{' if outer.len() == MAX_NESTING => return,
                b'{' => {
                    outer.push((selectors, applies));
                    match prelude(&css[start..at], !selectors.is_empty()) {
                        _ if applies == Applies::No => {}
                        group if group.starts_with('@') => {
                            applies = applies.min(condition_of(group))
                        }
                        own if selectors.is_empty() => selectors = own,
                        _ => applies = Applies::No,
                    }
                }
                _ => {
                    if applies != Applies::No && !selectors.is_empty() {
                        found(Skimmed {
                            selectors,
                            block: &css[start..at],
                            applies,
                            may_hide,
                            may_show,
                        });
                    }
                    (selectors, applies) = outer.pop().unwrap_or((selectors, applies));
                }
            }
            (start, may_hide, may_show) = (at + 1, false, false);
        }
    }
}

/// Braces, the stars that open comments, and the colons that are worth a [`glance`].
#[inline(always)]
fn landmarks(bytes: &[u8], at: usize) -> u32 {
    let [before, here, after] =
        [Chunk::at(bytes, at - 1), Chunk::at(bytes, at), Chunk::at(bytes, at + 1)];
    let colons = here.any_of(b":") & (before.any_of(b"yY ") | after.any_of(b"0-hris "));
    here.any_of(b"{}") | (here.any_of(b"*") & before.any_of(b"/")) | colons
}

/// Whether a declaration might hide an element, and whether it might show one.
#[inline]
fn glance(property: &[u8], value: &[u8]) -> (bool, bool) {
    let &[.., a, b, c] = property.trim_ascii_end() else { return (false, false) };
    let value = value.trim_ascii_start();
    let first = value.first().map_or(0, u8::to_ascii_lowercase);
    let hides = match &[a | 0x20, b | 0x20, c | 0x20] {
        b"lay" | b"ity" => return (matches!(first, b'n' | b'h' | b'c' | b'0'), true),
        b"ize" => first == b'0' && value.get(1) != Some(&b'.'),
        b"eft" | b"top" | b"ent" => {
            matches!(value, [b'-', b'1'..=b'9', b'0'..=b'9', b'0'..=b'9', ..])
        }
        b"ght" => first == b'0',
        b"lip" | b"ath" => true,
        b"orm" => value.starts_with(b"scale(0)"),
        _ => false,
    };
    (hides, false)
}

/// What stands before a brace, less any statements or declarations ahead of it.
#[inline]
fn prelude(text: &str, is_nested: bool) -> &str {
    let text = text.trim_ascii();
    let has_more =
        (is_nested || text.starts_with('@')) && memchr::memchr(b';', text.as_bytes()).is_some();
    if has_more { text.rsplit(';').next().unwrap_or_default().trim_ascii_start() } else { text }
}

fn condition_of(group: &str) -> Applies {
    match group.strip_prefix("@media") {
        Some(queries) => media(queries),
        None if group.starts_with("@layer") => Applies::Yes,
        None if group.starts_with("@supports") || group.starts_with("@container") => Applies::Maybe,
        None => Applies::No,
    }
}

/// Whether a list of media queries holds on a desktop screen.
pub(super) fn media(queries: &str) -> Applies {
    let (bytes, mut start) = (queries.as_bytes(), 0);
    let (mut any, mut all) = (Applies::No, Applies::Yes);
    while start < bytes.len() {
        let end = match bytes[start] {
            b'(' => scan::find(bytes, start, |chunk| chunk.any_of(b")")),
            _ => scan::find(bytes, start, |chunk| chunk.spaces() | chunk.any_of(b",")),
        };
        all = all.min(term(&queries[start..end]));
        if bytes.get(end) == Some(&b',') {
            (any, all) = (any.max(all), Applies::Yes);
        }
        start = end + 1;
    }
    any.max(all)
}

fn term(text: &str) -> Applies {
    let width = |feature| pixels(text.strip_prefix(feature)?.trim_ascii_start());
    let holds = match text {
        "" | "and" | "all" | "only" | "screen" => Some(true),
        "print" => Some(false),
        _ => width("(min-width:")
            .map(|least| least <= SCREEN_WIDTH)
            .or_else(|| Some(width("(max-width:")? >= SCREEN_WIDTH)),
    };
    holds.map_or(Applies::Maybe, |holds| if holds { Applies::Yes } else { Applies::No })
}
