//! `mpp:host/calls`, which no package is granted.

use mpp_core::Error;
use wasmtime::Result;
use wasmtime::component::Resource;
use wasmtime_wasi::p2::DynPollable;

use super::{Answer, wit};
use crate::sandbox::Guest;

/// No value of this type can exist, since `start` always refuses.
pub enum Call {}

fn refusal() -> Error {
    Error::denied("this package may not call other tools")
}

impl wit::calls::Host for Guest {
    async fn start(
        &mut self,
        _package: String,
        _tool: String,
        _input: String,
    ) -> Answer<Resource<Call>> {
        self.answer(Err(refusal()))
    }

    async fn emit(&mut self, _output: String) -> Answer<()> {
        self.answer(Err(refusal()))
    }
}

impl wit::calls::HostCall for Guest {
    async fn subscribe(&mut self, call: Resource<Call>) -> Result<Resource<DynPollable>> {
        match *self.table.get(&call)? {}
    }

    async fn finish(&mut self, call: Resource<Call>) -> Result<Option<String>> {
        match *self.table.get(&call)? {}
    }

    async fn drop(&mut self, call: Resource<Call>) -> Result<()> {
        match self.table.delete(call)? {}
    }
}
