use mpp_page::{Mode, Reading, Sections};
use mpp_sdk::{Reply, Result};

use crate::target::page_input;

page_input! {
    struct Input {
        /// What to return, in order. By default title and markdown.
        #[schemars(length(min = 1, max = 16))]
        extract: Option<Vec<Mode>>,
    }
}

pub(crate) fn run(mut input: Input) -> Result<Reply<Sections<Reading>>> {
    let reply = input.load()?.read(input.extract.as_deref().unwrap_or(Mode::DEFAULT))?;
    Sections::fit(reply, input.offset)
}
