//! Holds an instance's memories and tables, together, to its grant.

use mpp_core::{ByteSize, Code, Error};
use wasmtime::{ResourceLimiter, Result};

use super::engine::MAX_TABLE_ELEMENTS;

pub(super) struct Memory {
    limit: ByteSize,
    memories: usize,
    table_elements: usize,
    /// Whether the last request for memory was refused. A guest may recover from that, so it is no trap.
    starved: bool,
}

impl Memory {
    pub(super) fn new(limit: ByteSize) -> Self {
        Self { limit, memories: 0, table_elements: 0, starved: false }
    }

    /// The error that explains a failure, if memory does.
    pub(super) fn exhausted(&self) -> Option<Error> {
        self.starved.then(|| {
            Error::new(Code::OUT_OF_MEMORY, format!("the tool needed more than its {} of memory", self.limit))
                .with_hint("the limit is runtime.memory in its mpp.toml, or memory under [limits] in config.toml")
        })
    }
}

impl ResourceLimiter for Memory {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> Result<bool> {
        let total = self.memories.saturating_add(desired - current);
        self.starved = total > self.limit.0;
        if !self.starved {
            self.memories = total;
        }
        Ok(!self.starved)
    }

    fn memory_grow_failed(&mut self, _: wasmtime::Error) -> Result<()> {
        self.starved = true;
        Ok(())
    }

    fn table_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> Result<bool> {
        let total = self.table_elements.saturating_add(desired - current);
        if total > MAX_TABLE_ELEMENTS {
            return Err(Error::too_large("the number of table elements", MAX_TABLE_ELEMENTS).into());
        }
        self.table_elements = total;
        Ok(true)
    }
}
