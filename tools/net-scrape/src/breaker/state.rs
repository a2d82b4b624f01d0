//! The breaker's rules, with no clock or storage of their own. Times are milliseconds since 1970.

use std::collections::VecDeque;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::fallback::{Fallback, Reason};

const COOLDOWNS_MS: [u64; 3] = [60_000, 120_000, 240_000];
/// A wait that seems longer than any that is ever set means that the clock went back.
const LONGEST_WAIT_MS: u64 = 300_000;
const INCIDENTS_KEPT: usize = 8;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct State {
    /// Differs after `mpp kv clear`, so that a request from before it has no say.
    pub(super) epoch: u64,
    /// Requests up to this number are too old to change the phase.
    settled: u64,
    pub(crate) phase: Phase,
    pub(crate) failures_in_a_row: u64,
    pub(crate) counters: Counters,
    pub(crate) incidents: VecDeque<Incident>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Phase {
    #[default]
    Closed,
    Open {
        until: u64,
    },
    /// One request has the lease on trying the endpoint.
    Probing {
        until: u64,
    },
    Latched,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Counters {
    /// Requests that the breaker let through.
    attempts: u64,
    successes: u64,
    target_failures: u64,
    endpoint_failures: u64,
    /// Requests that the breaker turned away.
    rejected: u64,
    trips: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Incident {
    /// Milliseconds since 1970.
    at: u64,
    reason: Reason,
    /// False if a newer outcome was known already.
    tripped: bool,
}

/// Leave to send one request.
#[derive(Debug, PartialEq)]
pub(crate) struct Ticket {
    epoch: u64,
    number: u64,
    pub(crate) is_probe: bool,
}

/// What a request showed about the endpoint.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Outcome {
    Served,
    /// The endpoint works, and the target does not.
    TargetFailed,
    EndpointFailed(Reason),
    /// Nothing, as when the caller gave up.
    Inconclusive,
}

impl State {
    pub(super) fn new(epoch: u64) -> Self {
        Self { epoch, ..Self::default() }
    }

    /// How long until a probe may be sent, while that is still to come.
    pub(crate) fn wait(&self, now: u64) -> Option<u64> {
        let (Phase::Open { until } | Phase::Probing { until }) = self.phase else { return None };
        Some(until.saturating_sub(now)).filter(|wait| (1..=LONGEST_WAIT_MS).contains(wait))
    }

    /// A probe keeps others out for `lease` milliseconds, so that one that is killed blocks nobody for long.
    pub(super) fn admit(&mut self, now: u64, lease: u64) -> Result<Ticket, Fallback> {
        if let Some(refusal) = self.refusal(now) {
            self.counters.rejected += 1;
            return Err(refusal);
        }
        let is_probe = self.phase != Phase::Closed;
        if is_probe {
            self.phase = Phase::Probing { until: now + lease };
            self.settled = self.counters.attempts;
        }
        self.counters.attempts += 1;
        Ok(Ticket { epoch: self.epoch, number: self.counters.attempts, is_probe })
    }

    fn refusal(&self, now: u64) -> Option<Fallback> {
        let (reason, detail) = match self.phase {
            Phase::Closed => return None,
            Phase::Latched => return Some(Fallback::auth_failed()),
            Phase::Open { .. } => (Reason::CircuitOpen, "the endpoint failed, and is being rested"),
            Phase::Probing { .. } => (Reason::ProbeInFlight, "another call is trying the endpoint"),
        };
        Some(Fallback { retry_after_ms: Some(self.wait(now)?), ..Fallback::new(reason, detail) })
    }

    /// `jitter`, from 0 to 1, lengthens a cooldown by up to a tenth.
    pub(super) fn settle(&mut self, ticket: &Ticket, outcome: Outcome, now: u64, jitter: f64) {
        if ticket.epoch != self.epoch {
            return;
        }
        let is_newest = ticket.number > self.settled;
        self.count(outcome, now, is_newest);
        match outcome {
            _ if !is_newest => {}
            Outcome::Inconclusive if ticket.is_probe => self.phase = Phase::Open { until: now },
            Outcome::Inconclusive => {}
            Outcome::Served | Outcome::TargetFailed => {
                (self.phase, self.failures_in_a_row) = (Phase::Closed, 0);
                self.settled = ticket.number;
            }
            Outcome::EndpointFailed(reason) => {
                let cooldown = COOLDOWNS_MS[self.failures_in_a_row.min(2) as usize];
                let until = now + cooldown + (cooldown as f64 * jitter / 10.0) as u64;
                let latches = reason == Reason::TrawlAuthFailed;
                self.phase = if latches { Phase::Latched } else { Phase::Open { until } };
                self.failures_in_a_row += 1;
                // Whatever is still in flight was sent before this was known.
                self.settled = self.counters.attempts;
            }
        }
    }

    fn count(&mut self, outcome: Outcome, at: u64, is_newest: bool) {
        match outcome {
            Outcome::Served => self.counters.successes += 1,
            Outcome::TargetFailed => self.counters.target_failures += 1,
            Outcome::Inconclusive => {}
            Outcome::EndpointFailed(reason) => {
                self.counters.endpoint_failures += 1;
                self.counters.trips += u64::from(is_newest);
                if self.incidents.len() == INCIDENTS_KEPT {
                    self.incidents.pop_front();
                }
                self.incidents.push_back(Incident { at, reason, tripped: is_newest });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Outcome::{EndpointFailed, Inconclusive, Served, TargetFailed};
    use super::*;

    const FAILED: Outcome = EndpointFailed(Reason::TrawlError);
    const LEASE: u64 = 90_000;

    fn attempt(state: &mut State, now: u64, outcome: Outcome) {
        let ticket = state.admit(now, LEASE).unwrap();
        state.settle(&ticket, outcome, now, 0.0);
    }

    fn tripped() -> State {
        let mut state = State::new(1);
        attempt(&mut state, 0, FAILED);
        state
    }

    #[test]
    fn the_cooldown_doubles_to_its_cap_and_starts_again_after_a_success() {
        let (mut state, mut now) = (State::new(1), 0);
        for cooldown in [60_000, 120_000, 240_000, 240_000] {
            attempt(&mut state, now, FAILED);
            now += cooldown;
            let refusal = state.admit(now - 1, LEASE).unwrap_err();
            assert_eq!((refusal.reason, refusal.retry_after_ms), (Reason::CircuitOpen, Some(1)));
        }
        attempt(&mut state, now, Served);
        let ticket = state.admit(now, LEASE).unwrap();
        state.settle(&ticket, FAILED, now, 0.5);
        assert_eq!(state.wait(now), Some(63_000));
    }

    #[test]
    fn one_probe_has_the_lease_until_it_ends() {
        let mut state = tripped();
        let lost = state.admit(60_000, LEASE).unwrap();
        assert_eq!(state.admit(60_001, LEASE).unwrap_err().reason, Reason::ProbeInFlight);
        let probe = state.admit(60_000 + LEASE, LEASE).unwrap();
        state.settle(&lost, Served, 60_001 + LEASE, 0.0);
        assert!(matches!(state.phase, Phase::Probing { .. }));
        state.settle(&probe, TargetFailed, 60_002 + LEASE, 0.0);
        assert_eq!(state.phase, Phase::Closed);
    }

    #[test]
    fn a_probe_that_shows_nothing_hands_the_lease_on() {
        let mut state = tripped();
        attempt(&mut state, 60_000, Inconclusive);
        assert!(state.admit(60_000, LEASE).unwrap().is_probe);
        assert_eq!(state.failures_in_a_row, 1);
    }

    #[test]
    fn an_old_reply_never_overwrites_a_newer_outcome() {
        let outcomes = [Served, TargetFailed, FAILED, EndpointFailed(Reason::TrawlAuthFailed)];
        for (old, new) in outcomes.into_iter().flat_map(|old| outcomes.map(|new| (old, new))) {
            let mut state = State::new(1);
            let slow = state.admit(0, LEASE).unwrap();
            attempt(&mut state, 1, new);
            let phase = state.phase;
            state.settle(&slow, old, 2, 0.0);
            assert_eq!(state.phase, phase, "{old:?} after {new:?}");
        }
    }

    #[test]
    fn requests_in_flight_at_a_trip_neither_lengthen_nor_end_it() {
        let mut state = State::new(1);
        let tickets = [(); 3].map(|()| state.admit(0, LEASE).unwrap());
        for (ticket, outcome) in tickets.iter().zip([FAILED, FAILED, Served]) {
            state.settle(ticket, outcome, 0, 0.0);
        }
        assert_eq!((state.wait(0), state.counters.trips), (Some(60_000), 1));
    }

    #[test]
    fn a_latch_outlasts_any_wait_and_a_cleared_store_ignores_older_requests() {
        let mut state = State::new(1);
        let ticket = state.admit(0, LEASE).unwrap();
        state.settle(&ticket, EndpointFailed(Reason::TrawlAuthFailed), 0, 0.0);
        assert_eq!(state.admit(u64::MAX, LEASE).unwrap_err().reason, Reason::TrawlAuthFailed);

        let mut cleared = State::new(2);
        cleared.settle(&ticket, EndpointFailed(Reason::TrawlAuthFailed), 0, 0.0);
        assert_eq!(cleared, State::new(2));
    }

    #[test]
    fn a_clock_that_goes_back_does_not_lengthen_a_cooldown() {
        let mut state = State::new(1);
        attempt(&mut state, 3_600_000, FAILED);
        assert!(state.admit(0, LEASE).unwrap().is_probe);
    }

    #[test]
    fn the_last_eight_incidents_are_kept() {
        let mut state = State::new(1);
        (0..10).for_each(|hour| attempt(&mut state, hour * 3_600_000, FAILED));
        let hours: Vec<_> =
            state.incidents.iter().map(|incident| incident.at / 3_600_000).collect();
        assert_eq!(hours, [2, 3, 4, 5, 6, 7, 8, 9]);
    }
}
