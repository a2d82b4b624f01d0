//! The page that a tool works on: one to fetch, or HTML that the caller has.

use mpp_page::{Source, page_request};
use mpp_sdk::http::{Request, Response, parse_url};
use mpp_sdk::{Error, Result};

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
            fn target(&mut self) -> mpp_sdk::Result<$crate::target::Target> {
                $crate::target::Target::new(self.url.take(), self.html.take(), self.base_url.take(), self.offset)
            }
        }
    };
}
pub(crate) use page_input;

pub(crate) enum Target {
    Remote(Request),
    Given(Source),
}

impl Target {
    pub(crate) fn new(
        url: Option<String>,
        html: Option<String>,
        base: Option<String>,
        offset: u64,
    ) -> Result<Self> {
        match (url, html, base) {
            (Some(url), None, None) => {
                Ok(Self::Remote(page_request("GET", &url)?.for_offset(offset)))
            }
            (None, Some(html), base) => {
                let base = base
                    .filter(|base| !base.is_empty())
                    .map(|base| parse_url(&base))
                    .transpose()?;
                Ok(Self::Given(Source::html(html, base)))
            }
            (None, None, _) => Err(Error::invalid_input("give `url` or `html`")),
            (Some(_), Some(_), _) => Err(Error::invalid_input("give `url` or `html`, not both")
                .with_hint("to say where the HTML came from, use `base_url`")),
            (Some(_), None, Some(_)) => {
                Err(Error::invalid_input("`base_url` goes with `html`, not with `url`"))
            }
        }
    }

    pub(crate) fn load(self) -> Result<Source> {
        match self {
            Self::Remote(request) => received(request.send()?),
            Self::Given(source) => Ok(source),
        }
    }
}

/// A response to read, unless its status says that it is not what was asked for.
pub(crate) fn received(response: Response) -> Result<Source> {
    Source::successful(response).map(Source::with_pdf)
}
