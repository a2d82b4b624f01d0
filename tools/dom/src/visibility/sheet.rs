//! The rules in a page's own style sheets that hide an element or show it again.

use std::cell::Cell;

use memchr::{memchr, memchr_iter, memchr3_iter, memmem};

use super::selector::{Selector, keys_of};
use super::style::{Style, pixels};
use crate::{Document, Node, Tag};

/// Media queries are answered for a screen this wide.
const SCREEN_WIDTH: f32 = 1280.0;
/// Up to this size, a page's sheets are read in full rather than searched for hiding rules.
const SMALL_SHEETS: usize = 8 << 10;
/// The bytes that matching may compare on one page, far above what real pages need.
const MAX_WORK: usize = 200 << 20;
const MAX_RULES: usize = 200_000;

/// Whether a rule is in force.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Applies {
    No,
    /// It may show an element, and is not trusted to hide one.
    Maybe,
    Yes,
}

struct Rule<'d> {
    key: u32,
    order: u32,
    selector: Selector<'d>,
    block: &'d str,
    hides: bool,
}

pub(super) struct Sheets<'d> {
    /// Every rule of the page is here, so what no rule sets has its default.
    pub(super) complete: bool,
    /// In order of key.
    rules: Vec<Rule<'d>>,
    /// A bit for each key with a rule that is worth a closer look.
    notable: [u64; 64],
    work: Cell<usize>,
}

impl<'d> Sheets<'d> {
    pub(super) fn read(document: &'d Document<'d>) -> Self {
        let (mut own, mut linked) = (Vec::new(), false);
        for node in document.nodes() {
            match node.tag() {
                Tag::Link => {
                    linked = linked
                        || node
                            .attr("rel")
                            .is_some_and(|rel| rel.eq_ignore_ascii_case("stylesheet"))
                }
                Tag::Style
                    if node.parent().is_some_and(|parent| {
                        !matches!(parent.tag(), Tag::Template | Tag::Noscript)
                    }) =>
                {
                    let applies = node.attr("media").map_or(Applies::Yes, media);
                    own.extend(node.children().filter_map(Node::text).map(|css| (css, applies)));
                }
                _ => {}
            }
        }
        let small = own.iter().map(|(css, _)| css.len()).sum::<usize>() <= SMALL_SHEETS;
        let mut sheets = Self {
            complete: small && !linked,
            rules: Vec::new(),
            notable: [0; 64],
            work: 0.into(),
        };
        for (css, applies) in own {
            sheets.read_sheet(css, applies);
        }
        sheets.rules.sort_unstable_by_key(|rule| rule.key);
        sheets
    }

    fn read_sheet(&mut self, css: &'d str, applies: Applies) {
        let bytes = css.as_bytes();
        let mut groups = Vec::new();
        // Everything before `start` is dealt with.
        let mut start = 0;
        while let Some(at) = memchr3_iter(b'{', b'}', b'*', &bytes[start..])
            .map(|at| start + at)
            .find(|&at| bytes[at] != b'*' || bytes[start..at].ends_with(b"/"))
        {
            let applies = groups.last().copied().unwrap_or(applies);
            let mut prelude = css[start..at].trim_ascii();
            if prelude.starts_with('@') {
                // Statements such as `@import` end in a semicolon.
                prelude = prelude.rsplit(';').next().unwrap_or_default().trim_ascii_start();
            }
            start = at + 1;
            match bytes[at] {
                b'*' => {
                    start = memmem::find(&bytes[start..], b"*/")
                        .map_or(bytes.len(), |end| start + end + 2)
                }
                b'}' => drop(groups.pop()),
                _ if prelude.starts_with('@') => groups.push(applies.min(group(prelude))),
                _ => {
                    let end =
                        memchr(b'}', &bytes[start..]).map_or(bytes.len(), |length| start + length);
                    if applies != Applies::No {
                        self.add(prelude, &css[start..end], applies);
                    }
                    start = bytes.len().min(end + 1);
                }
            }
        }
    }

    fn add(&mut self, selectors: &'d str, block: &'d str, applies: Applies) {
        let (may_hide, may_show) =
            if self.complete { (true, true) } else { glance(block.as_bytes()) };
        // With nested rules, the block's end is not where it seems to be.
        if !(may_hide || may_show)
            || self.rules.len() >= MAX_RULES
            || memchr(b'{', block.as_bytes()).is_some()
        {
            return;
        }
        let hides = may_hide && {
            let mut style = Style::default();
            style.apply(block, false);
            style.apply(block, true);
            style.hides_box() || style.invisible == Some(true) || style.tiny_text == Some(true)
        };
        if !(hides || may_show) {
            return;
        }
        for selector in selectors.split(',').map(|text| Selector(text.trim_ascii())) {
            let certain = || applies == Applies::Yes && selector.is_simple();
            if hides && !certain() {
                continue;
            }
            let Some(key) = selector.key() else { continue };
            if hides || self.complete {
                self.notable[key as usize >> 26] |= 1 << (key >> 20 & 63);
            }
            self.rules.push(Rule { key, order: self.rules.len() as u32, selector, block, hides });
        }
    }

    /// The blocks that style an element, weakest first. None, if no rule could hide it.
    pub(super) fn blocks_for(&self, node: Node<'_>, id: &str, class: &str) -> Vec<&'d str> {
        let keys = || keys_of(node.name(), id, class);
        let notable = |key: &u32| self.notable[*key as usize >> 26] >> (key >> 20 & 63) & 1 == 1;
        if self.rules.is_empty() || !keys().any(|key| notable(&key)) {
            return Vec::new();
        }
        let with_key = |key| {
            let rules = self.rules[self.rules.partition_point(|rule| rule.key < key)..].iter();
            rules.take_while(move |rule| rule.key == key && self.work.get() < MAX_WORK)
        };
        let matches = |rule: &&Rule<'_>| {
            let mut work = self.work.get() + rule.selector.0.len();
            let matches = rule.selector.may_match(node, &mut work);
            self.work.set(work + if matches { rule.block.len() } else { 0 });
            matches
        };
        let mut hiding = keys().filter(notable).flat_map(with_key).filter(|rule| rule.hides);
        if !self.complete && !hiding.any(|rule| matches(&rule)) {
            return Vec::new();
        }
        let rules = keys().flat_map(with_key).filter(matches);
        let mut ranked: Vec<_> =
            rules.map(|rule| (rule.selector.specificity(), rule.order, rule.block)).collect();
        ranked.sort_unstable_by_key(|&(specificity, order, _)| (specificity, order));
        ranked.into_iter().map(|(.., block)| block).collect()
    }
}

/// Whether a block might hide an element, and whether it might show one, going by the bytes on
/// each side of its colons. Sheets are often most of a page, and few rules do either.
fn glance(block: &[u8]) -> (bool, bool) {
    let (mut hides, mut shows) = (false, false);
    for colon in memchr_iter(b':', block) {
        let &[.., a, b, c] = block[..colon].trim_ascii_end() else { continue };
        let value = block[colon + 1..].trim_ascii_start();
        let first = value.first().map_or(0, u8::to_ascii_lowercase);
        match &[a | 0x20, b | 0x20, c | 0x20] {
            b"lay" | b"ity" => {
                hides |= matches!(first, b'n' | b'h' | b'c' | b'0');
                shows = true;
            }
            b"ize" => {
                hides |= matches!(
                    value,
                    [b'0'] | [b'0', b';' | b'p' | b' ' | b'!', ..] | [b'1', b'p', ..]
                )
            }
            b"eft" | b"top" | b"ent" => hides |= first == b'-',
            b"low" => hides |= first == b'h',
            b"lip" | b"ath" => hides = true,
            b"orm" => hides |= value.starts_with(b"scale(0)"),
            _ => {}
        }
    }
    (hides, shows)
}

fn group(prelude: &str) -> Applies {
    match prelude.strip_prefix("@media") {
        Some(queries) => media(queries),
        None if prelude.starts_with("@layer") => Applies::Yes,
        None if prelude.starts_with("@supports") || prelude.starts_with("@container") => {
            Applies::Maybe
        }
        None => Applies::No,
    }
}

fn media(queries: &str) -> Applies {
    let condition = |text: &str| {
        let text = text.trim_matches([' ', '(', ')']);
        let holds = match text
            .split_once(':')
            .map(|(name, value)| (name.trim_ascii(), pixels(value.trim_ascii())))
        {
            Some(("min-width", Some(width))) => width <= SCREEN_WIDTH,
            Some(("max-width", Some(width))) => width >= SCREEN_WIDTH,
            None if matches!(text, "" | "all" | "screen" | "only screen") => true,
            None if text == "print" => false,
            _ => return Applies::Maybe,
        };
        if holds { Applies::Yes } else { Applies::No }
    };
    queries
        .split(',')
        .filter_map(|query| query.split(" and").map(condition).min())
        .max()
        .unwrap_or(Applies::Yes)
}
