//! `mpp:host/context`.

use mpp_core::text;
use tokio::time::Instant;
use wasmtime::Result;

use super::{Fault, wit};
use crate::Progress;
use crate::sandbox::Guest;

const MAX_MESSAGE: usize = 200;

impl wit::context::Host for Guest {
    fn output_budget(&mut self) -> Result<Option<u64>> {
        // The owner's ceiling counts as a budget, so that a tool that pages can stay under it.
        let ceiling =
            Some(self.context.grant().limits().output).filter(|&limit| limit < mpp_core::MAX_JSON);
        Ok(self
            .context
            .options
            .budget
            .into_iter()
            .chain(ceiling.map(|limit| limit.0))
            .min()
            .map(|bytes| bytes as u64))
    }

    fn time_left(&mut self) -> Result<u64> {
        Ok((self.deadline() - Instant::now()).as_millis() as u64)
    }

    fn setting(&mut self, name: String) -> Result<Option<String>> {
        Ok(self.context.grant().setting(&name).map(str::to_owned))
    }

    fn progress(&mut self, done: u64, total: Option<u64>, message: Option<String>) -> Result<()> {
        if let Some(listener) = &self.context.options.progress {
            let message = message
                .map(|message| text::one_line(&format!("{message:.MAX_MESSAGE$}")).into_owned());
            listener(Progress { done, total, message });
        }
        Ok(())
    }

    fn last_refusal(&mut self, url: String) -> Result<Option<Fault>> {
        Ok(self.context.ledger.refusal_of(&url).map(Fault::from))
    }
}
