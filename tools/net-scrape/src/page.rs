use mpp_net::room;
use mpp_sdk::{Error, Result};

use crate::reading::Output;

/// Declares a tool's input with the fields that say what is wanted of each page.
macro_rules! scrape_input {
    (struct $name:ident { $($fields:tt)* }) => {
        #[derive(serde::Deserialize, schemars::JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub(crate) struct $name {
            $($fields)*
            /// Require a browser to have run the page's scripts, or fail. Needs TRAWL.
            render: Option<bool>,
            /// A CSS selector to wait for, which must then match. It implies render.
            ready_selector: Option<String>,
            /// The most time for a page. The call itself has 90 seconds.
            #[schemars(range(min = 1))]
            timeout_ms: Option<u64>,
            /// The most bytes of a page's text and links. By default 22528.
            max_bytes: Option<usize>,
        }

        impl $name {
            fn wishes(&self) -> mpp_sdk::Result<$crate::reading::Wishes> {
                let selector = self.ready_selector.clone();
                $crate::reading::Wishes::new(self.render, selector, self.timeout_ms, self.max_bytes)
            }
        }
    };
}
pub(crate) use scrape_input;

scrape_input! {
    struct Input {
        /// The https:// address to read.
        url: String,
    }
}

pub(crate) fn run(input: Input) -> Result<Output> {
    let mut output = Err(Error::new("tool_error", "the page had no outcome"));
    input.wishes()?.read(&[input.url], room(), |_, result| output = result);
    output
}
