use std::collections::VecDeque;

use mpp_sdk::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::breaker::{self, Counters, Incident, Phase, State};
use crate::endpoint::Endpoint;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Input {}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    /// Whether the owner has set a usable endpoint. It is not contacted.
    configured: bool,
    state: Circuit,
    /// How long until the endpoint will be tried again.
    #[serde(skip_serializing_if = "Option::is_none")]
    retry_after_ms: Option<u64>,
    failures_in_a_row: u64,
    counters: Counters,
    /// The endpoint's last eight failures, oldest first.
    incidents: VecDeque<Incident>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Circuit {
    Closed,
    Open,
    HalfOpen,
    Probing,
    Latched,
}

pub(crate) fn run(_: Input) -> Result<Output> {
    let state = breaker::read()?;
    let retry_after_ms = state.wait(breaker::now());
    let State { phase, failures_in_a_row, counters, incidents, .. } = state;
    let state = match (phase, retry_after_ms) {
        (Phase::Closed, _) => Circuit::Closed,
        (Phase::Latched, _) => Circuit::Latched,
        (_, None) => Circuit::HalfOpen,
        (Phase::Open { .. }, _) => Circuit::Open,
        (Phase::Probing { .. }, _) => Circuit::Probing,
    };
    let configured = Endpoint::from_setting().is_ok();
    Ok(Output { configured, state, retry_after_ms, failures_in_a_row, counters, incidents })
}
