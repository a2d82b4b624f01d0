//! What a caller needs to know of a form and its fields in order to submit it.

use indexmap::IndexMap;
use mpp_dom::{Node, NodeId, Tag};
use mpp_page::{Locator, Page, text};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::role::Kind;

// A target is never cut into parts, so each must stay well inside any budget.
const MAX_OPTIONS: usize = 100;
const MAX_HIDDEN: usize = 50;
const VALUE_BYTES: usize = 500;

#[derive(Default, Serialize, JsonSchema)]
pub(super) struct Details<'d> {
    #[serde(skip_serializing_if = "Option::is_none")]
    action: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    method: Option<&'static str>,
    /// A form's hidden fields. A value that is too long to list is null: get it with select.
    #[serde(skip_serializing_if = "Option::is_none")]
    hidden: Option<IndexMap<&'d str, Option<&'d str>>>,
    /// The selector of the form that it belongs to.
    #[serde(skip_serializing_if = "Option::is_none")]
    form: Option<String>,
    /// The name that it is submitted under.
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<&'d str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    r#type: Option<&'d str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<String>,
    /// The first 100 choices: their text by value.
    #[serde(skip_serializing_if = "Option::is_none")]
    options: Option<IndexMap<String, String>>,
    /// Which of required, checked, disabled and readonly it is.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    states: Vec<&'static str>,
}

pub(super) struct Forms<'d> {
    page: &'d Page<'d>,
    locator: &'d Locator<'d>,
    by_id: &'d FxHashMap<&'d str, Node<'d>>,
    hidden: FxHashMap<NodeId, IndexMap<&'d str, Option<&'d str>>>,
}

impl<'d> Forms<'d> {
    pub(super) fn new(
        page: &'d Page<'d>,
        locator: &'d Locator<'d>,
        by_id: &'d FxHashMap<&'d str, Node<'d>>,
    ) -> Self {
        let mut forms = Self { page, locator, by_id, hidden: FxHashMap::default() };
        let is_hidden_input =
            |node: &Node<'_>| node.tag() == Tag::Input && text::has_word(*node, "type", "hidden");
        for input in page.document().root().descendants().filter(is_hidden_input) {
            let Some((form, name)) = forms.owner(input).zip(short(input, "name")) else { continue };
            let fields = forms.hidden.entry(form.id()).or_default();
            if fields.len() < MAX_HIDDEN {
                fields
                    .insert(name, input.attr("value").map_or(Some(""), |_| short(input, "value")));
            }
        }
        forms
    }

    pub(super) fn details(&self, node: Node<'d>, kind: Kind) -> Details<'d> {
        match kind {
            Kind::Form if node.tag() == Tag::Form => self.form(node),
            Kind::Field | Kind::Button => self.control(node),
            _ => Details::default(),
        }
    }

    fn form(&self, form: Node<'d>) -> Details<'d> {
        Details {
            // A form with no action goes to its own page, whatever the base is.
            action: match text::attribute(form, "action") {
                Some(action) => self.page.resolve(&action),
                None => self.page.url().map(ToString::to_string),
            },
            method: Some(if text::has_word(form, "method", "post") { "POST" } else { "GET" }),
            hidden: self.hidden.get(&form.id()).cloned(),
            ..Details::default()
        }
    }

    fn control(&self, control: Node<'d>) -> Details<'d> {
        let options = || control.descendants().filter(|node| node.tag() == Tag::Option);
        let is_toggle =
            text::has_word(control, "type", "checkbox") || text::has_word(control, "type", "radio");
        let value = match control.tag() {
            Tag::Select => options()
                .find(|it| it.attr("selected").is_some())
                .or(options().next())
                .map(option_value),
            Tag::Textarea => {
                Some(control.raw_text()).filter(|text| (1..=VALUE_BYTES).contains(&text.len()))
            }
            _ if control.attr("value").is_none() => is_toggle.then(|| "on".to_owned()),
            _ => short(control, "value").map(str::to_owned),
        };
        let choice =
            |option| (option_value(option), text::clip(text::collapse(&option.raw_text()), 100));
        let states = ["required", "checked", "disabled", "readonly"];
        let field = short(control, "name");
        Details {
            form: self.owner(control).map(|form| self.locator.selector(form)),
            field,
            r#type: short(control, "type"),
            value: value.filter(|value| field.is_some() && !value.is_empty()),
            options: (control.tag() == Tag::Select)
                .then(|| options().take(MAX_OPTIONS).map(choice).collect()),
            states: states.into_iter().filter(|state| control.attr(state).is_some()).collect(),
            ..Details::default()
        }
    }

    fn owner(&self, control: Node<'d>) -> Option<Node<'d>> {
        let is_form = |node: &Node<'_>| node.tag() == Tag::Form;
        match control.attr("form") {
            Some(id) => self.by_id.get(id).copied().filter(is_form),
            None => control.ancestors().take(64).find(is_form),
        }
    }
}

fn short<'d>(node: Node<'d>, attribute: &str) -> Option<&'d str> {
    node.attr(attribute).filter(|value| value.len() <= VALUE_BYTES)
}

fn option_value(option: Node<'_>) -> String {
    text::clip(
        option.attr("value").map_or_else(|| text::collapse(&option.raw_text()), str::to_owned),
        VALUE_BYTES,
    )
}
