//! Reads a page or a response as text, Markdown, links, tables and more, all from one parse.
//!
//! ```
//! use mpp_page::{Mode, Source};
//!
//! let source = Source::html("<title>Tides</title><p>High water is at <b>noon</b>.".to_owned(), None);
//! let reply = source.read(&[Mode::Title, Mode::Markdown])?;
//! assert_eq!(reply.data.text("markdown"), Some("High water is at **noon**."));
//! # Ok::<(), mpp_sdk::Error>(())
//! ```
//!
//! [`Source`] is the way in for whole readings, [`Page`] gives each piece on its own, and
//! [`Sections`] cuts any result into parts that fit the caller's budget.

mod allowance;
mod byline;
mod grid;
mod json_ld;
mod links;
mod markdown;
mod media_type;
mod metadata;
mod page;
#[cfg(feature = "pdf")]
mod pdf;
mod read;
mod sanitize;
mod sections;
mod selector;
mod signals;
mod source;
mod tables;
pub mod text;

pub use allowance::Allowance;
pub use byline::Byline;
pub use links::Link;
pub use media_type::Kind;
pub use page::Page;
pub use read::{Mode, Reading};
pub use sections::{Json, Part, Section, Sections};
pub use selector::{Locator, Matcher, Selector};
pub use signals::Signal;
pub use source::{Body, Source, page_request};
