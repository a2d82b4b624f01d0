//! A circuit breaker in `kv`, which every process of the owner's shares.

mod state;

use std::time::{Duration, SystemTime};

use mpp_sdk::{Error, Result, kv};
use serde::{Deserialize, Serialize};

pub(crate) use self::state::{Counters, Incident, Outcome, Phase, State, Ticket};
use crate::fallback::Fallback;

pub(crate) const KEY: &str = "breaker";
const FORMAT: u32 = 1;
/// Each lost race is another call's progress, so only a great crowd uses these up.
const MAX_RACES: usize = 200;
/// Time for a probe to record its outcome after its request has ended.
const LEASE_MARGIN: Duration = Duration::from_secs(2);

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    state: State,
}

/// Leave to send a request that may take `time`, or why not.
pub(crate) fn admit(time: Duration) -> Result<Result<Ticket, Fallback>> {
    update(|state| state.admit(now(), (time + LEASE_MARGIN).as_millis() as u64))
}

/// Records what the request showed, and gives the milliseconds until the next may be sent.
pub(crate) fn settle(ticket: &Ticket, outcome: Outcome) -> Result<Option<u64>> {
    update(|state| {
        state.settle(ticket, outcome, now(), fastrand::f64());
        state.wait(now())
    })
}

pub(crate) fn read() -> Result<State> {
    parse(kv::get(KEY)?.as_deref())
}

pub(crate) fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}

fn update<T>(change: impl Fn(&mut State) -> T) -> Result<T> {
    for _ in 0..MAX_RACES {
        let old = kv::get(KEY)?;
        let mut state = parse(old.as_deref())?;
        let result = change(&mut state);
        let new = serde_json::to_vec(&Stored { format: FORMAT, state })
            .map_err(|cause| Error::new("storage", cause.to_string()))?;
        if kv::compare_and_swap(KEY, old.as_deref(), Some(&new))? {
            return Ok(result);
        }
    }
    Err(Error::new("storage", "too many calls are changing the circuit breaker at once"))
}

/// State that cannot be read is never replaced, since it may hold a latch.
fn parse(bytes: Option<&[u8]>) -> Result<State> {
    match bytes.map(serde_json::from_slice) {
        None => Ok(State::new(fastrand::u64(..))),
        Some(Ok(Stored { format: FORMAT, state })) => Ok(state),
        Some(_) => Err(Error::new("storage", "the circuit breaker's stored state cannot be read")
            .with_hint("the owner can reset it with: mpp kv clear net-scrape")),
    }
}
