//! Compiles verified packages, and gives each call a new instance.

mod cache;
mod clock;
mod context;
mod engine;
mod memory;
mod prepared;
mod printed;
mod slots;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use mpp_core::{Digest, Result, Verified};
use parking_lot::Mutex;

pub(crate) use self::context::{Context, Guest};
use self::engine::Machine;
pub(crate) use self::prepared::Prepared;
pub(crate) use self::slots::scripts_beside;
use crate::Progress;
use crate::runtime::blocking;

/// Past this many, components that no loaded package uses are let go.
const PREPARED_KEPT: usize = 32;

type Listener = Arc<dyn Fn(Progress) + Send + Sync>;
/// Locked while its component compiles, so that callers who come meanwhile wait for that one result.
type Entry = Arc<Mutex<Option<Arc<Prepared>>>>;

pub(crate) struct Sandboxes {
    cache: Option<PathBuf>,
    running: usize,
    waiting: usize,
    machine: OnceLock<Result<Arc<Machine>>>,
    prepared: Mutex<HashMap<Digest, Entry>>,
}

impl Sandboxes {
    pub(crate) fn new(cache: Option<PathBuf>, running: usize, waiting: usize) -> Self {
        Self { cache, running, waiting, machine: OnceLock::new(), prepared: Mutex::default() }
    }

    /// Starts Wasmtime on another thread, while the first package is still being verified.
    pub(crate) fn warm_up(self: &Arc<Self>) {
        if self.machine.get().is_none() {
            let this = Arc::clone(self);
            tokio::task::spawn_blocking(move || this.machine());
        }
    }

    /// The package's code, linked and ready to instantiate: from memory, the cache or the compiler.
    ///
    /// The work starts at once, before the future is polled.
    pub(crate) fn prepare(
        self: &Arc<Self>,
        package: &Arc<Verified>,
        listener: Option<Listener>,
    ) -> impl Future<Output = Result<Arc<Prepared>>> + use<> {
        let (this, package) = (Arc::clone(self), Arc::clone(package));
        blocking(move || this.prepare_now(&package, listener))
    }

    fn machine(&self) -> Result<Arc<Machine>> {
        self.machine.get_or_init(|| Machine::new(self.running, self.waiting).map(Arc::new)).clone()
    }

    fn prepare_now(&self, package: &Verified, listener: Option<Listener>) -> Result<Arc<Prepared>> {
        let id = package.component_id()?;
        let entry = self.entry(id);
        let mut entry = entry.lock();
        if let Some(prepared) = &*entry {
            return Ok(Arc::clone(prepared));
        }
        let machine = self.machine()?;
        let compile = || {
            if let Some(listener) = &listener {
                listener(Progress {
                    done: 0,
                    total: None,
                    message: Some(format!("compiling {}", package.info())),
                });
            }
            machine.compile(package)
        };
        let component = match &self.cache {
            Some(folder) => cache::load_or(folder, &machine.engine, id, compile)?,
            None => compile()?,
        };
        Ok(Arc::clone(entry.insert(Prepared::new(machine, &component)?.into())))
    }

    fn entry(&self, id: Digest) -> Entry {
        let mut prepared = self.prepared.lock();
        if prepared.len() >= PREPARED_KEPT && !prepared.contains_key(&id) {
            let in_use = |code: &Option<Arc<Prepared>>| {
                code.as_ref().is_some_and(|code| Arc::strong_count(code) > 1)
            };
            prepared.retain(|_, entry| entry.try_lock().is_none_or(|code| in_use(&code)));
        }
        Arc::clone(prepared.entry(id).or_default())
    }
}
