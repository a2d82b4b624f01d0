//! Reads web pages for agents. It never runs a page's scripts, and keeps nothing between calls.

mod acquire;
mod batch;
mod observe;
mod read;
mod select;
mod submit;
mod target;
#[cfg(test)]
mod tests;

mpp_sdk::export! {
    /// Reads a web page, PDF or text file, by default as Markdown without navigation or hidden
    /// text. Runs no scripts. If meta.next_offset is set, call again with it as offset for the rest.
    "read": ReadOnly => read::run,
    /// Returns one row for each element of a page that matches a CSS selector, in document order.
    /// meta.matches counts them all.
    "select": ReadOnly => select::run,
    /// Lists a page's outline and its landmarks, headings, links, forms, fields and buttons, each
    /// with a role, a name and a unique CSS selector for select.
    "observe": ReadOnly => observe::run,
    /// Gets a page as an article (Markdown and byline), a catalog (its repeated items and the next
    /// page's URL) or its media (images, video, audio, embeds).
    "acquire": ReadOnly => acquire::run,
    /// Reads or acquires up to 32 URLs side by side. Results keep their order, and each fails
    /// alone. One that was cut has its own meta.next_offset.
    "batch": ReadOnly => batch::run,
    /// POSTs a form or JSON, without cookies or credentials, and reads the answer as read does.
    "submit": Additive => submit::run,
}
