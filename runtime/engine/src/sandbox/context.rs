//! What a guest's host calls can see and use.

use std::sync::Arc;

use mpp_core::{ByteSize, Code, Error, Fs, Grant, Result};
use tokio::time::Instant;
use wasmtime::component::ResourceTable;
use wasmtime_wasi::{FsPerms, WasiCtx, WasiCtxBuilder, WasiCtxView, WasiView};
use wasmtime_wasi_http::{WasiHttpCtx, WasiHttpCtxView, WasiHttpView};

use super::memory::Memory;
use super::printed::Printed;
use crate::Runtime;
use crate::call::Options;
use crate::catalog::Callable;
use crate::folders::{self, Folder};
use crate::ledger::Ledger;
use crate::net::HttpGate;
use crate::script::Script;

pub(super) const MAX_HANDLES: usize = 1024;
const MAX_HEADERS: ByteSize = ByteSize::kb(64);
const MAX_RANDOM: ByteSize = ByteSize::mb(1);

/// One call's authority and accounts, shared with the requests that it has in flight.
pub(crate) struct Context {
    pub(crate) runtime: Runtime,
    pub(crate) callable: Callable,
    pub(crate) options: Options,
    pub(crate) ledger: Arc<Ledger>,
    /// Present if it may call other tools.
    pub(crate) script: Option<Arc<Script>>,
}

impl Context {
    pub(crate) fn new(
        runtime: Runtime,
        callable: Callable,
        options: Options,
        ledger: Arc<Ledger>,
    ) -> Arc<Self> {
        let script = Script::of(callable.grant(), callable.tool().effect, &options);
        Arc::new(Self { runtime, callable, options, ledger, script })
    }

    pub(crate) fn grant(&self) -> &Arc<Grant> {
        self.callable.grant()
    }

    pub(super) fn extend(&self, deadline: Instant) -> Instant {
        self.script.as_ref().map_or(deadline, |script| script.pauses.extend(deadline))
    }
}

/// The data of one store, which lasts for one call.
pub(crate) struct Guest {
    pub(crate) context: Arc<Context>,
    pub(crate) table: ResourceTable,
    deadline: Instant,
    pub(crate) folders: Vec<Folder>,
    pub(super) memory: Memory,
    /// Made on first use, which a pure computation never gets to.
    wasi: Option<WasiCtx>,
    http: WasiHttpCtx,
    gate: HttpGate,
}

impl Guest {
    pub(super) fn new(context: Arc<Context>) -> Result<Self> {
        let folders = folders::approved(context.grant(), &context.runtime.0.setup)?;
        let wasi = (!folders.is_empty()).then(|| with_folders(&context, &folders)).transpose()?;
        let limits = context.grant().limits();
        let (mut table, mut http) = (ResourceTable::new(), WasiHttpCtx::new());
        table.set_max_capacity(MAX_HANDLES);
        http.set_field_size_limit(MAX_HEADERS.0);
        Ok(Self {
            table,
            folders,
            deadline: Instant::now() + limits.timeout.0,
            memory: Memory::new(limits.memory),
            wasi,
            http,
            gate: HttpGate(Arc::clone(&context)),
            context,
        })
    }

    /// When the call ends, as things stand: a script's deadline moves while it waits for a person.
    pub(crate) fn deadline(&self) -> Instant {
        self.context.extend(self.deadline)
    }
}

/// No environment, arguments, input or folders: the builder starts with none.
fn bare_wasi(context: &Context) -> WasiCtxBuilder {
    let printed = Printed::new(context.grant().package().name().clone());
    let mut wasi = WasiCtx::builder();
    wasi.allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false);
    wasi.stdout(printed.clone()).stderr(printed).max_random_size(MAX_RANDOM.0 as u64);
    wasi
}

fn with_folders(context: &Context, folders: &[Folder]) -> Result<WasiCtx> {
    let mut wasi = bare_wasi(context);
    // Such a call has a thread of its own.
    wasi.allow_blocking_current_thread(true);
    for Folder { name, path, access } in folders {
        let access = if *access == Fs::ReadWrite { FsPerms::ReadWrite } else { FsPerms::ReadOnly };
        wasi.preopened_dir(path, format!("/{name}"), access)
            .map_err(|error| Error::new(Code::STORAGE, error.to_string()).about(path.display()))?;
    }
    Ok(wasi.build())
}

impl WasiView for Guest {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        let ctx = self.wasi.get_or_insert_with(|| bare_wasi(&self.context).build());
        WasiCtxView { ctx, table: &mut self.table }
    }
}

impl WasiHttpView for Guest {
    fn http(&mut self) -> WasiHttpCtxView<'_> {
        WasiHttpCtxView { hooks: &mut self.gate, table: &mut self.table, ctx: &mut self.http }
    }
}
