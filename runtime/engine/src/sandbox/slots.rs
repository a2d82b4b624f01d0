//! Keeps the calls that run at once within the instance pool, and the queue for it short.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use mpp_core::{Code, Error, Result};
use tokio::sync::{Semaphore, SemaphorePermit};
use wasmtime::component::Component;

pub(super) const TABLES_PER_SLOT: u32 = 4;

/// A slot is one memory and a few tables. Most components take one.
pub(super) struct Slots {
    total: u32,
    free: Semaphore,
    waiting: AtomicUsize,
    most_waiting: usize,
}

impl Slots {
    pub(super) const MOST_PER_CALL: u32 = 4;

    pub(super) fn new(running: usize, most_waiting: usize) -> Self {
        let total = running.clamp(Self::MOST_PER_CALL as usize, u16::MAX.into());
        Self {
            total: total as u32,
            free: Semaphore::new(total),
            waiting: AtomicUsize::new(0),
            most_waiting,
        }
    }

    pub(super) fn total(&self) -> u32 {
        self.total
    }

    /// How many slots an instance of this component takes.
    pub(super) fn needed_by(component: &Component) -> Result<u32> {
        let needs = component.resources_required();
        let slots = needs
            .map(|needs| needs.num_memories.max(needs.num_tables.div_ceil(TABLES_PER_SLOT)).max(1));
        slots.filter(|&slots| slots <= Self::MOST_PER_CALL).ok_or_else(|| {
            let limit = format!(
                "{} memories and {} tables",
                Self::MOST_PER_CALL,
                Self::MOST_PER_CALL * TABLES_PER_SLOT
            );
            Error::too_large("the component", limit)
        })
    }

    pub(super) async fn take(&self, slots: u32) -> Result<SemaphorePermit<'_>> {
        if let Ok(permit) = self.free.try_acquire_many(slots) {
            return Ok(permit);
        }
        let busy = || {
            Error::new(
                Code::BUSY,
                format!("{} calls are running and {} are waiting", self.total, self.most_waiting),
            )
            .with_hint("try again in a moment")
        };
        let ahead = self.waiting.fetch_add(1, Relaxed);
        let _place = Place(&self.waiting);
        if ahead >= self.most_waiting {
            return Err(busy());
        }
        self.free.acquire_many(slots).await.map_err(|_| busy())
    }
}

/// A place in the queue, given up on drop so that a cancelled call gives it up too.
struct Place<'a>(&'a AtomicUsize);

impl Drop for Place<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}
