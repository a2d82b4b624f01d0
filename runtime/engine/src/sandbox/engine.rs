//! Wasmtime's settings, and everything that is linked into a guest.

use mpp_core::{ByteSize, Code, Error, Result, Verified};
use wasmtime::component::{Component, Linker};
use wasmtime::{Config, Enabled, Engine, Inlining, PoolingAllocationConfig};

use super::Guest;
use super::clock::Clock;
use super::slots::{Slots, TABLES_PER_SLOT};
use crate::{folders, host};

/// How much of a finished instance's memory is wiped in place, which spares the next one its page faults.
const KEEP_RESIDENT: ByteSize = ByteSize::mb(8);
pub(super) const MAX_TABLE_ELEMENTS: usize = 200_000;

pub(super) struct Machine {
    pub(super) engine: Engine,
    pub(super) linker: Linker<Guest>,
    pub(super) clock: Clock,
    pub(super) slots: Slots,
}

impl Machine {
    pub(super) fn new(running: usize, waiting: usize) -> Result<Self> {
        let slots = Slots::new(running, waiting);
        let start = || {
            let engine = Engine::new(&pooled(slots.total())).or_else(|error| {
                tracing::debug!(
                    "no address space for the instance pool, so calls start more slowly: {error}"
                );
                Engine::new(&unpooled())
            })?;
            let mut linker = Linker::new(&engine);
            wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
            wasmtime_wasi_http::p2::add_only_http_to_linker_async(&mut linker)?;
            folders::add_to_linker(&mut linker)?;
            host::add_to_linker(&mut linker)?;
            wasmtime::Result::<_>::Ok(Self { clock: Clock::start(&engine)?, engine, linker, slots })
        };
        start().map_err(|error| {
            Error::new(Code::CRASHED, format!("the sandbox cannot start: {error:#}"))
        })
    }

    pub(super) fn compile(&self, package: &Verified) -> Result<Component> {
        Component::from_binary(&self.engine, &package.component()?).map_err(|error| {
            Error::invalid(format!("this is not a component that MPP can run: {error:#}"))
                .with_hint("build it for wasm32-wasip2, against wit/tool")
        })
    }
}

fn common() -> Config {
    let mut config = Config::new();
    config.epoch_interruption(true).wasm_memory64(false).compiler_inlining(Inlining::No);
    // Nothing reads these, and they make compiled code larger and slower to load.
    config
        .wasm_backtrace_max_frames(None)
        .generate_address_map(false)
        .native_unwind_info(false)
        .debug_symbols(false);
    config.max_wasm_stack(ByteSize::mb(1).0).async_stack_size(ByteSize::mb(2).0);
    config
}

fn pooled(slots: u32) -> Config {
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(slots).total_stacks(slots).total_memories(slots);
    pool.total_tables(slots * TABLES_PER_SLOT)
        .total_core_instances(u32::MAX)
        .table_elements(MAX_TABLE_ELEMENTS);
    pool.max_memories_per_module(Slots::MOST_PER_CALL).max_tables_per_module(TABLES_PER_SLOT);
    pool.max_core_instance_size(ByteSize::mb(16).0).max_component_instance_size(ByteSize::mb(32).0);
    pool.linear_memory_keep_resident(KEEP_RESIDENT.0)
        .table_keep_resident(ByteSize::kb(64).0)
        .pagemap_scan(Enabled::Auto);
    pool.max_unused_warm_slots(8);
    let mut config = common();
    config.allocation_strategy(pool);
    config
}

/// Checks bounds in code, in place of the 4 GB of address space that each memory otherwise takes.
fn unpooled() -> Config {
    let mut config = common();
    config.memory_reservation(0).memory_guard_size(ByteSize::kb(64).0 as u64);
    config.memory_reservation_for_growth(ByteSize::mb(64).0 as u64);
    config
}
