//! `mpp:host/digest`.

use sha2::{Digest, Sha256};
use wasmtime::StoreContextMut;
use wasmtime::component::{Linker, WasmList};

use crate::sandbox::Guest;

/// By hand, because the generated binding would copy the bytes out of the guest first.
pub(super) fn add_to_linker(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    let sha256 = |store: StoreContextMut<'_, Guest>, (bytes,): (WasmList<u8>,)| {
        Ok((Sha256::digest(bytes.as_le_slice(&store)).to_vec(),))
    };
    linker.instance("mpp:host/digest@1.0.0")?.func_wrap("sha256", sha256)
}
