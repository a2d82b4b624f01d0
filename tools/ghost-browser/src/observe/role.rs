//! An element's role, from its `role` attribute or as "ARIA in HTML" implies it.

use mpp_dom::{Node, Tag};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Landmark,
    Heading,
    Link,
    Form,
    Field,
    Button,
}

const ROLES: [(Kind, &[&str]); 6] = [
    (
        Kind::Landmark,
        &["banner", "complementary", "contentinfo", "main", "navigation", "region", "search"],
    ),
    (Kind::Heading, &["heading"]),
    (Kind::Link, &["link"]),
    (Kind::Form, &["form"]),
    (
        Kind::Field,
        &[
            "checkbox",
            "combobox",
            "listbox",
            "radio",
            "searchbox",
            "slider",
            "spinbutton",
            "switch",
            "textbox",
        ],
    ),
    (Kind::Button, &["button"]),
];

/// The kind and role of an element that is a target.
pub(super) fn of(node: Node<'_>) -> Option<(Kind, &'static str)> {
    let known = |role: &str| {
        ROLES.iter().find_map(|(kind, roles)| {
            Some((*kind, *roles.iter().find(|it| it.eq_ignore_ascii_case(role))?))
        })
    };
    let implied = implied(node).and_then(known);
    match implied {
        // What can be followed or submitted stays so, whatever it is styled as.
        Some((Kind::Link | Kind::Form, _)) => implied,
        _ => node
            .attr("role")
            .and_then(|roles| roles.split_ascii_whitespace().find_map(known))
            .or(implied),
    }
}

fn implied(node: Node<'_>) -> Option<&'static str> {
    let is_sectioning = |outer: Node<'_>| {
        matches!(outer.tag(), Tag::Article | Tag::Aside | Tag::Main | Tag::Nav | Tag::Section)
    };
    Some(match node.tag() {
        Tag::Header | Tag::Footer if node.ancestors().take(64).any(is_sectioning) => return None,
        Tag::Header => "banner",
        Tag::Footer => "contentinfo",
        Tag::Aside => "complementary",
        Tag::Main => "main",
        Tag::Nav => "navigation",
        Tag::Search => "search",
        Tag::Section => "region",
        Tag::A | Tag::Area => node.attr("href").map(|_| "link")?,
        Tag::Form => "form",
        Tag::Button | Tag::Summary => "button",
        Tag::Textarea => "textbox",
        Tag::Select if node.attr("multiple").is_some() => "listbox",
        Tag::Select => "combobox",
        Tag::Input => match node.attr("type").unwrap_or_default().to_ascii_lowercase().as_str() {
            "hidden" => return None,
            "button" | "image" | "reset" | "submit" => "button",
            "checkbox" => "checkbox",
            "radio" => "radio",
            "number" => "spinbutton",
            "range" => "slider",
            "search" => "searchbox",
            _ => "textbox",
        },
        tag => tag.heading_level().map(|_| "heading")?,
    })
}

/// A heading's level, from 1 to 6.
pub(super) fn level(heading: Node<'_>) -> u8 {
    let declared = heading.attr("aria-level").and_then(|level| level.parse().ok());
    declared.or(heading.tag().heading_level()).unwrap_or(2).clamp(1, 6)
}
