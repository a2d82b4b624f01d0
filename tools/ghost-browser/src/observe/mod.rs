mod form;
mod role;

use form::{Details, Forms};
use mpp_dom::{Event, Node, Tag};
use mpp_page::{Allowance, Json, Locator, Page, Section, Sections, text};
use mpp_sdk::{Reply, Result};
use role::Kind;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use crate::target::page_input;

page_input! {
    struct Input {
        /// The kinds of target to list. By default all.
        #[schemars(length(min = 1))]
        kinds: Option<Vec<Kind>>,
    }
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
pub(crate) struct Observation {
    title: String,
    /// The headings, one a line, as in Markdown.
    outline: String,
    targets: Vec<Target<'static>>,
}

#[derive(Serialize, JsonSchema)]
struct Target<'d> {
    /// Its ARIA role.
    role: &'static str,
    name: String,
    selector: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    level: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    href: Option<String>,
    #[serde(flatten)]
    details: Details<'d>,
}

pub(crate) fn run(mut input: Input) -> Result<Reply<Sections<Observation>>> {
    let reply = input.load()?.open_page(|page| observe(page, input.kinds.as_deref()))?;
    Sections::fit(reply, input.offset)
}

fn observe(page: &Page<'_>, kinds: Option<&[Kind]>) -> Result<Sections<Observation>> {
    let root = page.document().root();
    let (locator, labels) = (Locator::new(page.document()), Labels::new(root));
    let forms = Forms::new(page, &locator, &labels.by_id);
    let (mut outline, mut targets, mut allowance) =
        (String::new(), Vec::new(), Allowance::default());

    for event in root.walk() {
        let Event::Open(node) = event else { continue };
        let Some((kind, role)) = role::of(node) else { continue };
        let name = labels.name(node, kind);
        let href = if kind == Kind::Link { page.href(node) } else { None };
        let needs_name =
            kind == Kind::Heading || role == "region" || (kind == Kind::Link && href.is_none());
        if needs_name && name.is_empty() {
            continue;
        }
        let level = (kind == Kind::Heading).then(|| role::level(node));
        if let Some(level) = level {
            outline.extend([&"###### "[6 - usize::from(level)..], &name, "\n"]);
            allowance.spend(name.len())?;
        }
        if kinds.is_none_or(|kinds| kinds.contains(&kind)) {
            let (selector, details) = (locator.selector(node), forms.details(node, kind));
            let target = Json::new(&Target { role, name, selector, level, href, details });
            allowance.spend(target.as_str().len())?;
            targets.push(target);
        }
    }

    outline.pop();
    let mut sections = Sections::default();
    sections.push("title", page.title());
    sections.push("outline", outline);
    sections.push("targets", Section::List(targets));
    Ok(sections)
}

/// The elements that can give another its name.
struct Labels<'d> {
    by_id: FxHashMap<&'d str, Node<'d>>,
    /// Each `<label for>`, by the id that it names.
    by_target: FxHashMap<&'d str, Node<'d>>,
}

impl<'d> Labels<'d> {
    fn new(root: Node<'d>) -> Self {
        let (mut by_id, mut by_target) = (FxHashMap::default(), FxHashMap::default());
        for node in root.descendants() {
            if let Some(id) = node.attr("id") {
                by_id.entry(id).or_insert(node);
            }
            if let Some(id) = node.attr("for").filter(|_| node.tag() == Tag::Label) {
                by_target.entry(id).or_insert(node);
            }
        }
        Self { by_id, by_target }
    }

    /// The element's accessible name, in ARIA's order of sources, but never from hidden text.
    fn name(&self, node: Node<'d>, kind: Kind) -> String {
        let filled = |name: String| Some(name).filter(|name| !name.is_empty());
        let attribute = |name| text::attribute(node, name);
        let referenced = node.attr("aria-labelledby").and_then(|ids| {
            let labels = ids.split_ascii_whitespace().take(4).filter_map(|id| self.by_id.get(id));
            filled(text::collapse(
                &labels.map(|label| text::short_text(*label) + " ").collect::<String>(),
            ))
        });
        let native = || match kind {
            Kind::Landmark | Kind::Form => None,
            Kind::Button if node.tag() == Tag::Input => {
                attribute("value").or_else(|| attribute("alt")).or_else(|| attribute("type"))
            }
            Kind::Field => self
                .label(node)
                .map(text::label)
                .and_then(filled)
                .or_else(|| attribute("placeholder")),
            Kind::Heading | Kind::Link | Kind::Button => filled(text::label(node)),
        };
        let name = referenced
            .or_else(|| attribute("aria-label"))
            .or_else(native)
            .or_else(|| attribute("title"));
        text::clip(name.unwrap_or_default(), 200)
    }

    fn label(&self, field: Node<'d>) -> Option<Node<'d>> {
        let explicit = field.attr("id").and_then(|id| self.by_target.get(id)).copied();
        explicit.or_else(|| field.ancestors().take(8).find(|outer| outer.tag() == Tag::Label))
    }
}
