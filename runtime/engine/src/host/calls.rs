//! `mpp:host/calls`.

use std::sync::Arc;

use async_trait::async_trait;
use mpp_core::{Code, Envelope, Error, MAX_JSON};
use tokio::sync::OwnedSemaphorePermit;
use tokio_util::task::AbortOnDropHandle;
use wasmtime::Result;
use wasmtime::component::Resource;
use wasmtime_wasi::p2::{DynPollable, Pollable, subscribe};

use super::{Answer, wit};
use crate::sandbox::Guest;

/// A guest's handle on a call that it started. Dropping it cancels the call.
pub struct Call {
    running: Option<AbortOnDropHandle<Envelope>>,
    envelope: Option<Envelope>,
    /// Held as long as the answer may be, which bounds the host's memory.
    _place: OwnedSemaphorePermit,
}

#[async_trait]
impl Pollable for Call {
    async fn ready(&mut self) {
        let Some(task) = &mut self.running else { return };
        let failed = |error| Error::new(Code::CRASHED, format!("the host failed: {error}")).into();
        self.envelope = Some(task.await.unwrap_or_else(failed));
        self.running = None;
    }
}

fn refusal() -> Error {
    Error::denied("this package may not call other tools")
}

// A script may catch what it is refused, so those refusals stay out of the ledger, where they would be
// taken for the cause of any later failure.
impl wit::calls::Host for Guest {
    async fn start(
        &mut self,
        package: String,
        tool: String,
        input: String,
    ) -> Answer<Resource<Call>> {
        let Some(script) = &self.context.script else { return self.answer(Err(refusal())) };
        let place =
            match MAX_JSON.admit("the input", input.len()).and_then(|()| script.take_place()) {
                Ok(place) => place,
                Err(error) => return Ok(Err(error.into())),
            };
        // No name is this long, and the audit log quotes it.
        let call = crate::Call::new(format!("{package:.64}/{tool:.64}"), input);
        let task = tokio::spawn(Arc::clone(script).call(self.context.runtime.clone(), call));
        let running = Some(AbortOnDropHandle::new(task));
        Ok(Ok(self.table.push(Call { running, envelope: None, _place: place })?))
    }

    async fn emit(&mut self, output: String) -> Answer<()> {
        let Some(script) = &self.context.script else { return self.answer(Err(refusal())) };
        Ok(script.emit(&output).map_err(Into::into))
    }
}

impl wit::calls::HostCall for Guest {
    async fn subscribe(&mut self, call: Resource<Call>) -> Result<Resource<DynPollable>> {
        subscribe(&mut self.table, call)
    }

    async fn finish(&mut self, call: Resource<Call>) -> Result<Option<String>> {
        let call = self.table.get_mut(&call)?;
        if call.running.as_ref().is_some_and(AbortOnDropHandle::is_finished) {
            call.ready().await;
        }
        Ok(call.envelope.take().as_ref().map(serde_json::to_string).transpose()?)
    }

    async fn drop(&mut self, call: Resource<Call>) -> Result<()> {
        Ok(self.table.delete(call).map(drop)?)
    }
}
