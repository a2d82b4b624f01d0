//! The host's side of `mpp:host`, and its view of `mpp:tool`.

#![allow(unreachable_pub, reason = "the generated bindings re-export the resource types")]

mod calls;
mod context;
mod digest;
mod folders;
mod gate;
mod kv;
mod tcp;

use mpp_core::{Error, Result};
use wasmtime::component::{HasSelf, Linker};

use self::imports::mpp::host as wit;
pub(crate) use self::tool::ToolPre;
pub(crate) use self::tool::exports::mpp::tool::provider::{Descriptor, Effect, Failure, Reply};
use self::wit::types::Fault;
use crate::sandbox::Guest;

mod tool {
    wasmtime::component::bindgen!({ path: "../../wit/tool", exports: { default: async } });
}

mod imports {
    wasmtime::component::bindgen!({
        path: "../../wit/host",
        world: "imports",
        imports: {
            "mpp:host/context": trappable,
            default: async | trappable,
        },
        with: {
            "wasi:io": wasmtime_wasi::p2::bindings::io,
            "mpp:host/tcp.connection": super::tcp::Connection,
            "mpp:host/calls.call": super::calls::Call,
        },
    });
}

pub(crate) fn add_to_linker(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    type Host = HasSelf<Guest>;
    wit::types::add_to_linker::<_, Host>(linker, |guest| guest)?;
    wit::context::add_to_linker::<_, Host>(linker, |guest| guest)?;
    digest::add_to_linker(linker)?;
    wit::gate::add_to_linker::<_, Host>(linker, |guest| guest)?;
    wit::tcp::add_to_linker::<_, Host>(linker, |guest| guest)?;
    wit::folders::add_to_linker::<_, Host>(linker, |guest| guest)?;
    wit::kv::add_to_linker::<_, Host>(linker, |guest| guest)?;
    wit::calls::add_to_linker::<_, Host>(linker, |guest| guest)
}

impl wit::types::Host for Guest {}

/// The outer error traps the guest, and the inner one is its to handle.
type Answer<T> = wasmtime::Result<Result<T, Fault>>;

impl Guest {
    /// Hands a result to the guest, recording it if it is a refusal.
    fn answer<T>(&self, result: Result<T>) -> Answer<T> {
        Ok(result.map_err(|error| self.context.ledger.note(None, error).into()))
    }
}

impl From<Error> for Fault {
    fn from(Error { code, message, hint }: Error) -> Self {
        Self { code: code.to_string(), message, hint }
    }
}
