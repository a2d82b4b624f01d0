//! Reads, searches and edits the folders that the owner names. The host keeps it inside them.

mod list;
mod patch;
mod paths;
mod read;
mod rows;
mod search;
mod text;
mod walk;
mod write;

mpp_sdk::export! {
    /// Reads a text file, or some of its lines. If meta.next_offset is set, call again with it as
    /// offset for the rest.
    "read": ReadOnly => read::run,
    /// Lists files and folders by name, without those that are hidden or in .gitignore. The path /
    /// lists the folders that the owner has approved.
    "list": ReadOnly => list::run,
    /// Finds the lines that match a regular expression, as ripgrep does.
    "search": ReadOnly => search::run,
    /// Creates or replaces a text file, whole or not at all. It keeps an old file's mode, encoding
    /// and line ends.
    "write": Destructive => write::run,
    /// Changes a text file by exact replacements or a unified diff. If any part does not apply,
    /// nothing changes.
    "patch": Destructive => patch::run,
}

#[test]
fn tools_json_describes_the_tools() {
    mpp_sdk::testing::assert_tools_json(TOOLS);
}
