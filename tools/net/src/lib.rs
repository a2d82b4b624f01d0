//! What the network packages share: results that fit the caller's budget and say what was cut, and
//! verdicts on what a server sent.

mod escape;
mod exchange;
mod payload;
mod quality;

use mpp_sdk::{Url, context};

pub use self::exchange::{Exchange, WithBody};
pub use self::payload::{Encoding, Extent, Payload, Window};
pub use self::quality::{Quality, Verdict};

/// The host's cap on any result, less a margin for the envelope.
const MAX_OUTPUT: usize = 63 << 20;
const MAX_SHOWN_URL: usize = 2048;

/// The most bytes that a reply may take as JSON.
pub fn room() -> usize {
    context::output_budget().unwrap_or(MAX_OUTPUT)
}

/// A URL as results give it: without its user name and password, and ending in `…` if it is cut.
pub fn shown(url: &Url) -> String {
    let mut url = url.clone();
    // These fail only for a URL that can have neither.
    let _ = (url.set_username(""), url.set_password(None));
    clip(url.as_str(), MAX_SHOWN_URL)
}

/// About the first `bytes` of `text`, ending in `…` if there was more.
pub fn clip(text: &str, bytes: usize) -> String {
    mpp_page::text::clip(text[..text.ceil_char_boundary(bytes + 1)].to_owned(), bytes)
}

/// The longest start of `text` that takes at most `room` bytes inside a JSON string.
pub fn start_within(text: &str, room: usize) -> &str {
    &text[..escape::append(&mut Vec::new(), text, room)]
}

/// Keeps the first items, as many as take at most `room` bytes in a JSON list, and says whether any was dropped.
pub fn keep_within(items: &mut Vec<impl serde::Serialize>, mut room: usize) -> bool {
    let mut fits = |size| room.checked_sub(size).map(|left| room = left).is_some();
    let kept = items.iter().take_while(|item| fits(mpp_sdk::json_len(item) + 1)).count();
    items.drain(kept..).len() > 0
}
