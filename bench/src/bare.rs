//! The floor: pooled Wasmtime alone, with no limits, deadline, WASI or checks.

use std::time::Instant;

use wasmtime::component::{Component, Linker};
use wasmtime::{Config, Enabled, Engine, PoolingAllocationConfig, Store};

use crate::Result;

wasmtime::component::bindgen!({ path: "../wit/tool" });

pub(crate) struct Bare(ToolPre<()>);

impl Bare {
    pub(crate) fn new(component: &[u8]) -> Result<Self> {
        let mut pool = PoolingAllocationConfig::new();
        pool.total_memories(8).total_tables(32).total_stacks(8).pagemap_scan(Enabled::Auto);
        pool.linear_memory_keep_resident(8 << 20).table_keep_resident(64 << 10);
        let engine = Engine::new(Config::new().allocation_strategy(pool))?;
        let component = Component::from_binary(&engine, component)?;
        let mut linker = Linker::new(&engine);
        linker.define_unknown_imports_as_traps(&component)?;
        Ok(Self(ToolPre::new(linker.instantiate_pre(&component)?)?))
    }

    /// The mean time to instantiate and call.
    pub(crate) fn time(&self, calls: u32) -> Result<f64> {
        let started = Instant::now();
        for _ in 0..calls {
            let mut store = Store::new(self.0.engine(), ());
            let tool = self.0.instantiate(&mut store)?;
            let reply = tool.mpp_tool_provider().call_invoke(&mut store, "echo", &"{}".into())?;
            reply.map_err(|failure| failure.message)?;
        }
        Ok(started.elapsed().as_secs_f64() * 1e6 / f64::from(calls))
    }
}
