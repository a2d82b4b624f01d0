//! Signs that a page's HTML is not what a person would get to read.

use mpp_dom::{Event, Node, Tag};
use serde::Serialize;

use crate::Page;
use crate::text::{self, Line};

/// A page with more bytes of text than this, apart from its navigation, has something to read.
const SHELL_TEXT: usize = 200;
const WALL_TEXT: usize = 700;

/// The ids of the elements that frameworks draw into, without their underscores.
const MOUNT_IDS: [&str; 9] =
    ["root", "app", "main", "next", "nuxt", "gatsby", "svelte", "react-root", "app-root"];

/// Why a page seems to be an empty application shell or a login wall.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    /// It has scripts, and nothing to read or only "Loading".
    ScriptsWithoutText,
    /// It has little text, and an empty element of the kind that frameworks draw into.
    EmptyMountPoint,
    /// It has little text, and asks for JavaScript.
    AsksForJavascript,
    /// It has a password field and little else.
    PasswordForm,
    /// It has little text, and asks the reader to sign in.
    AsksToSignIn,
}

impl Signal {
    /// Whether this is a sign of a login wall, and not of an application shell.
    pub fn is_login_wall(self) -> bool {
        matches!(self, Self::PasswordForm | Self::AsksToSignIn)
    }
}

impl Page<'_> {
    /// The signs of an application shell or a login wall. An ordinary page has none.
    pub fn signals(&self) -> Vec<Signal> {
        let Some(text) = self.sparse_text() else { return Vec::new() };
        let text = text.to_lowercase();
        let is_bare = text.len() <= SHELL_TEXT;
        let is_code =
            |script: Node<'_>| script.attr("type").is_none_or(|kind| !kind.contains("json"));
        let is_scripted = is_bare && self.notable(Tag::Script).any(is_code);
        let is_waiting = text.is_empty() || (text.len() < 40 && text.contains("loading"));
        let mut notices =
            self.notable(Tag::Noscript).map(|notice| notice.raw_text().to_lowercase());
        let is_password = |input: Node<'_>| {
            text::has_word(input, "type", "password")
                && !input.is_hidden()
                && !input.ancestors().any(is_furniture)
        };

        let signs = [
            (Signal::ScriptsWithoutText, is_scripted && is_waiting),
            (
                Signal::EmptyMountPoint,
                is_bare && self.document().root().descendants().any(is_empty_mount_point),
            ),
            (
                Signal::AsksForJavascript,
                is_bare
                    && (asks_for_javascript(&text)
                        || notices.any(|notice| asks_for_javascript(&notice))),
            ),
            (Signal::PasswordForm, self.notable(Tag::Input).take(100).any(is_password)),
            (Signal::AsksToSignIn, asks_to_sign_in(&text)),
        ];
        signs.into_iter().filter_map(|(signal, holds)| holds.then_some(signal)).collect()
    }

    /// The visible text outside the page's furniture, if there is little of it.
    fn sparse_text(&self) -> Option<String> {
        let (mut line, mut bytes) = (Line::default(), 0);
        let mut walk = self.document().root().walk();
        while let Some(event) = walk.next() {
            match event {
                Event::Open(node) if is_furniture(node) => walk.skip_children(),
                Event::Text(text) => bytes += text.trim_ascii().len(),
                _ => {}
            }
            if bytes > WALL_TEXT {
                return None;
            }
            line.add(event);
        }
        Some(line.finish())
    }
}

fn is_furniture(node: Node<'_>) -> bool {
    matches!(node.tag(), Tag::Nav | Tag::Header | Tag::Footer | Tag::Aside | Tag::Select)
}

fn is_empty_mount_point(node: Node<'_>) -> bool {
    let is_mount_point = node.name() == "app-root"
        || node.attr("ng-app").is_some()
        || node.attr("id").is_some_and(|id| MOUNT_IDS.contains(&id.trim_matches('_')));
    is_mount_point && !node.is_hidden() && text::short_text(node).is_empty()
}

fn asks_for_javascript(text: &str) -> bool {
    text.contains("javascript")
        && ["enable", "require", "turn on", "disabled"].iter().any(|verb| text.contains(verb))
}

fn asks_to_sign_in(text: &str) -> bool {
    let demands = ["sign in to ", "log in to ", "login to ", "subscribe to "];
    let goals = ["continue", "view", "see", "read", "access"];
    let mut afterwards = demands.iter().flat_map(|demand| text.split(demand).skip(1));
    afterwards.any(|rest| goals.iter().any(|goal| rest.starts_with(goal)))
        || ["must be logged in", "must be signed in", "login required"]
            .iter()
            .any(|phrase| text.contains(phrase))
}
