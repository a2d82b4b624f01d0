//! Reads web pages for agents. It never runs a page's scripts, and keeps nothing between calls.

mod read;
mod target;
#[cfg(test)]
mod tests;

mpp_sdk::export! {
    /// Reads a web page, PDF or text file and returns its main content, without navigation or hidden text. Runs no
    /// scripts. If meta.next_offset is set, call again with it as offset for the rest.
    "read": ReadOnly => read::run,
}
