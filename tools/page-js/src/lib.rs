//! Runs a page's scripts in QuickJS, on LinkeDOM, and reads the page that they leave.
//!
//! `js/` is the window that scripts see. They can change all of it, so whatever limits them is in Rust.

mod execute;
mod host;
mod import_map;
mod markup;
mod modules;
mod network;
mod report;
mod tab;
#[cfg(test)]
mod tests;
mod timers;
mod urls;
mod window;

mpp_sdk::export! {
    /// Runs a page's JavaScript, then reads it, by default as Markdown. Use it when
    /// ghost-browser's read sets app_shell_suspected. Not a browser: no layout, clicks, cookies or
    /// POSTs. If meta.next_offset is set, call again with it as offset for the rest.
    "execute": ReadOnly => execute::run,
    /// Runs a small fixed page with no network, to show what execute returns.
    "demo": ReadOnly => execute::demo,
}
