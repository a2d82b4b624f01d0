//! Keeps the calls that run at once within the instance pool, and the queue for it short.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use mpp_core::{Code, Error, Result};
use tokio::sync::{Semaphore, SemaphorePermit};
use wasmtime::component::Component;

use super::Context;

pub(super) const TABLES_PER_SLOT: u32 = 4;

/// How many scripts may run beside so many calls.
pub(crate) fn scripts_beside(calls: usize) -> usize {
    calls.min(u16::MAX.into()).div_ceil(4)
}

/// A slot is one memory and a few tables. Most components take one.
pub(super) struct Slots {
    calls: Share,
    /// A script waits for its calls, so it must never hold a slot that they need.
    scripts: Share,
    waiting: AtomicUsize,
    most_waiting: usize,
}

struct Share {
    most: usize,
    free: Semaphore,
}

impl Slots {
    pub(super) const MOST_PER_CALL: u32 = 4;

    pub(super) fn new(running: usize, most_waiting: usize) -> Self {
        let calls = running.clamp(Self::MOST_PER_CALL as usize, u16::MAX.into());
        let share = |most| Share { most, free: Semaphore::new(most) };
        Self {
            calls: share(calls),
            scripts: share(scripts_beside(running)),
            waiting: AtomicUsize::new(0),
            most_waiting,
        }
    }

    pub(super) fn total(&self) -> u32 {
        (self.calls.most + self.scripts.most) as u32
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

    pub(super) async fn take(&self, slots: u32, call: &Context) -> Result<SemaphorePermit<'_>> {
        let (Share { most, free }, kind) = match call.script {
            Some(_) => (&self.scripts, "scripts"),
            None => (&self.calls, "calls"),
        };
        if let Ok(permit) = free.try_acquire_many(slots) {
            return Ok(permit);
        }
        let busy = || {
            Error::new(
                Code::BUSY,
                format!("{most} {kind} are running and {} are waiting", self.most_waiting),
            )
            .with_hint("try again in a moment")
        };
        let ahead = self.waiting.fetch_add(1, Relaxed);
        let _place = Place(&self.waiting);
        // A script was admitted with its calls, of which it has only a few under way.
        if ahead >= self.most_waiting && !call.options.nested {
            return Err(busy());
        }
        free.acquire_many(slots).await.map_err(|_| busy())
    }
}

/// A place in the queue, given up on drop so that a cancelled call gives it up too.
struct Place<'a>(&'a AtomicUsize);

impl Drop for Place<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}
