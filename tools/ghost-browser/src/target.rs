//! The page that a tool works on: one to fetch, or HTML that the caller has.

use mpp_page::Source;
use mpp_sdk::Result;
use mpp_sdk::http::Response;

/// Declares a tool's input with the fields that name its page and its part.
///
/// `#[serde(flatten)]` would do the same, but it copies every value once more and cannot refuse unknown fields.
macro_rules! page_input {
    (struct $name:ident { $($fields:tt)* }) => {
        #[derive(serde::Deserialize, schemars::JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub(crate) struct $name {
            /// The https:// address to fetch. Give this or html.
            url: Option<String>,
            /// HTML to use in place of fetching.
            html: Option<String>,
            /// The address that links in html are relative to.
            base_url: Option<String>,
            $($fields)*
            /// The meta.next_offset of the previous part.
            #[serde(default)]
            offset: u64,
        }

        impl $name {
            fn load(&mut self) -> mpp_sdk::Result<mpp_page::Source> {
                mpp_page::Source::load(self.url.take(), self.html.take(), self.base_url.take(), self.offset)
                    .map(mpp_page::Source::with_pdf)
            }
        }
    };
}
pub(crate) use page_input;

/// A response to read, unless its status says that it is not what was asked for.
pub(crate) fn received(response: Response) -> Result<Source> {
    Source::successful(response).map(Source::with_pdf)
}
