//! The text and language of a code block, out of the markup that highlighters leave.

use mpp_dom::{Event, Node, Tag, Walk};

use crate::text::{next_inside, short_text};

const LANGUAGE_PREFIXES: [&str; 4] = ["language-", "lang-", "highlight-source-", "highlight-"];
const NO_LANGUAGE: [&str; 6] = ["none", "default", "plain", "plaintext", "undefined", "container"];

/// Walks to the end of `block`, and gives its lines as they are shown.
pub(super) fn text<'d>(walk: &mut Walk<'d>, block: Node<'d>) -> String {
    let mut code = String::new();
    // A line that is an element ends with it, and may be followed by a line break as well.
    let mut line_ended = false;
    while let Some(event) = next_inside(walk, block) {
        match event {
            Event::Text(text) => {
                code.push_str(text.strip_prefix('\n').filter(|_| line_ended).unwrap_or(text));
                line_ended = false;
            }
            Event::Open(node) if node.tag() == Tag::Br => code.push('\n'),
            Event::Open(node) if node.tag() == Tag::Button || is_line_number(node) => {
                walk.skip_children()
            }
            Event::Open(node) | Event::Close(node) => {
                let ends_line =
                    node.tag().is_block() || (event == Event::Close(node) && is_line(node));
                if ends_line && !code.is_empty() && !code.ends_with('\n') {
                    code.push('\n');
                    line_ended = true;
                }
            }
        }
    }
    code.trim_start_matches('\n').trim_end().replace('\r', "\n")
}

fn is_line(node: Node<'_>) -> bool {
    node.classes().any(|class| matches!(class, "line" | "code-line" | "token-line"))
}

/// Whether the element is a highlighter's gutter, or one number of it.
pub(super) fn is_line_number(node: Node<'_>) -> bool {
    let is_gutter = |class: &str| {
        matches!(class, "ln" | "lnt")
            || ["lineno", "line-number", "gutter"].iter().any(|name| class.contains(name))
    };
    node.classes().any(is_gutter)
        && short_text(node).chars().all(|c| c.is_ascii_digit() || matches!(c, ' ' | '…'))
}

/// The language that the block, its `<code>` or a wrapper names.
pub(super) fn language(block: Node<'_>) -> &str {
    let code = block.children().find(|child| child.tag() == Tag::Code);
    let is_name = |name: &&str| {
        let is_plain =
            name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+#-_.".contains(&byte));
        is_plain && (1..=24).contains(&name.len()) && !NO_LANGUAGE.contains(name)
    };
    let wrappers =
        block.ancestors().take(2).filter(|wrapper| matches!(wrapper.tag(), Tag::Div | Tag::Figure));
    code.into_iter()
        .chain([block])
        .chain(wrappers)
        .find_map(|node| named(node).filter(is_name))
        .unwrap_or_default()
}

fn named(node: Node<'_>) -> Option<&str> {
    let prefixed = || {
        node.classes()
            .find_map(|class| LANGUAGE_PREFIXES.iter().find_map(|it| class.strip_prefix(it)))
    };
    let after_keyword =
        || node.classes().skip_while(|class| !matches!(*class, "brush:" | "sourceCode")).nth(1);
    let declared = node.attr("data-lang").or(node.attr("data-language"));
    declared.or_else(prefixed).or_else(|| Some(after_keyword()?.trim_end_matches(';')))
}
