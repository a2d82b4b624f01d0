//! The rules in a page's own style sheets that hide an element or show it again.

use std::cell::{Cell, OnceCell};

use super::css::{self, Applies, Skimmed};
use super::selector::{KeySet, Selector};
use super::style::Style;
use crate::{Document, Node, Tag};

/// Up to this size, a page's sheets are read in full rather than skimmed.
const SMALL_SHEETS: usize = 8 << 10;
/// The bytes that matching may compare on one page, far above what real pages need.
const MAX_WORK: usize = 100 << 20;
const MAX_RULES: usize = 100_000;

struct Rule<'d> {
    selector: Selector<'d>,
    block: &'d str,
    applies: Applies,
    may_hide: bool,
    // These are worked out when first needed, which for most rules is never.
    needs: OnceCell<Option<KeySet>>,
    hides: OnceCell<bool>,
}

impl Rule<'_> {
    /// The keys that an element's lineage must have. `None` if the rule is not fully understood,
    /// and so not trusted to hide.
    #[inline]
    fn needs(&self) -> Option<KeySet> {
        let is_certain = || self.applies == Applies::Yes && self.selector.is_simple();
        *self.needs.get_or_init(|| is_certain().then(|| self.selector.needs()))
    }

    #[inline]
    fn hides(&self) -> bool {
        self.may_hide && *self.hides.get_or_init(|| Style::is_hiding(self.block))
    }
}

pub(super) struct Sheets<'d> {
    /// Every rule of the page is here, so what no rule sets has its default.
    pub(super) complete: bool,
    rules: Vec<Rule<'d>>,
    /// Each rule's key and number, sorted.
    index: Vec<(u32, u32)>,
    /// A bit for each key with a rule that may hide.
    notable: [u64; 64],
    work: Cell<usize>,
}

impl<'d> Sheets<'d> {
    pub(super) fn read(document: &'d Document<'d>) -> Self {
        let (mut own, mut linked) = (Vec::new(), false);
        for node in document.metadata() {
            let is_inert = || {
                node.parent()
                    .is_none_or(|parent| matches!(parent.tag(), Tag::Template | Tag::Noscript))
            };
            if node.tag() == Tag::Link && !linked {
                linked = node.attr("rel").is_some_and(|rel| rel.eq_ignore_ascii_case("stylesheet"));
            } else if node.tag() == Tag::Style && !is_inert() {
                let applies = node.attr("media").map_or(Applies::Yes, css::media);
                own.extend(node.children().filter_map(Node::text).map(|css| (css, applies)));
            }
        }
        let small = own.iter().map(|(css, _)| css.len()).sum::<usize>() <= SMALL_SHEETS;
        let (rules, index, work) = Default::default();
        let mut sheets = Self { complete: small && !linked, rules, index, notable: [0; 64], work };
        for (css, applies) in own {
            css::skim(css, applies, |mut rule| {
                rule.may_hide |= sheets.complete
                    || (small && rule.block.contains("color") && rule.block.contains("background"));
                if rule.may_hide || rule.may_show {
                    sheets.add(&rule);
                }
            });
        }
        sheets.index.sort_unstable();
        sheets
    }

    fn add(&mut self, &Skimmed { selectors, block, applies, may_hide, .. }: &Skimmed<'d>) {
        for selector in Selector::each_in(selectors).take(MAX_RULES - self.rules.len()) {
            let Some(key) = selector.key() else { continue };
            self.notable[key as usize >> 26] |= u64::from(may_hide) << (key >> 20 & 63);
            self.index.push((key, self.rules.len() as u32));
            self.rules.push(Rule {
                selector,
                block,
                applies,
                may_hide,
                needs: OnceCell::new(),
                hides: OnceCell::new(),
            });
        }
    }

    /// Whether an element with this key is worth asking [`Self::blocks_for`] about.
    #[inline(always)]
    pub(super) fn is_notable(&self, key: u32) -> bool {
        self.notable[key as usize >> 26] >> (key >> 20 & 63) & 1 == 1
    }

    /// The blocks that style an element, weakest first. None, if no rule could hide it.
    /// `keys` are the element's, and `lineage` has those of its ancestors too.
    pub(super) fn blocks_for(&self, node: Node<'_>, keys: &[u32], lineage: KeySet) -> Vec<&'d str> {
        let with_key = |&key: &u32| {
            let entries = self.index[self.index.partition_point(|entry| entry.0 < key)..].iter();
            let entries = entries.take_while(move |entry| entry.0 == key && self.spend(8));
            entries.map(|&(_, number)| (number, &self.rules[number as usize]))
        };
        let matches = |rule: &Rule<'_>| {
            let mut work = rule.selector.0.len() + rule.block.len();
            rule.selector.may_match(node, &mut work) & self.spend(work)
        };
        let is_possible = |rule: &Rule<'_>| rule.needs().map(|needs| lineage.holds_all(needs));
        let hides = |rule: &Rule<'_>| {
            rule.may_hide && is_possible(rule) == Some(true) && rule.hides() && matches(rule)
        };
        let mut suspects = keys.iter().filter(|&&key| self.is_notable(key)).flat_map(with_key);
        if !self.complete && !suspects.any(|(_, rule)| hides(rule)) {
            return Vec::new();
        }
        let rules = keys.iter().flat_map(with_key);
        let rules = rules.filter(|(_, rule)| {
            is_possible(rule).unwrap_or_else(|| !rule.hides()) && matches(rule)
        });
        let mut ranked: Vec<_> =
            rules.map(|(number, rule)| (rule.selector.specificity(), number)).collect();
        ranked.sort_unstable();
        ranked.into_iter().map(|(_, number)| self.rules[number as usize].block).collect()
    }

    /// Whether there is still time for matching after this much more.
    fn spend(&self, work: usize) -> bool {
        self.work.update(|done| done.saturating_add(work));
        self.work.get() < MAX_WORK
    }
}
