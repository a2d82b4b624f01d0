//! What a server has done, for Prometheus. No caller or tool can add labels without bound.

use std::time::Instant;

use axum::http::StatusCode;
use mpp_runtime::Code;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::metrics::info::Info;
use prometheus_client::registry::{Registry, Unit};
use rmcp::model::{CallToolResponse, ErrorData};

use crate::{Build, ToolSet};

type Labels<const N: usize> = [(&'static str, String); N];

pub(crate) struct Metrics {
    registry: Registry,
    calls: Family<Labels<2>, Counter>,
    durations: Family<Labels<1>, Histogram, fn() -> Histogram>,
    in_flight: Gauge,
    responses: Family<[(&'static str, u16); 1], Counter>,
}

/// A call under way. It is counted when dropped, so that a cancelled one is too.
pub(crate) struct Measurement<'a> {
    metrics: &'a Metrics,
    tool: Labels<1>,
    outcome: String,
    started: Instant,
}

impl Metrics {
    pub(crate) fn new(Build { version, fingerprint }: Build) -> Self {
        let mut metrics = Self {
            registry: Registry::with_prefix("mpp"),
            calls: Family::default(),
            // From a quarter of a millisecond to about a minute.
            durations: Family::new_with_constructor(|| {
                Histogram::new(exponential_buckets(0.000_25, 4.0, 10))
            }),
            in_flight: Gauge::default(),
            responses: Family::default(),
        };
        let Self { registry, calls, durations, in_flight, responses } = &mut metrics;
        let build = Info::new([("version", version), ("fingerprint", fingerprint)]);
        registry.register("build", "The program that serves", build);
        registry.register("calls", "Tool calls that have ended", calls.clone());
        registry.register_with_unit(
            "call_duration",
            "Their time",
            Unit::Seconds,
            durations.clone(),
        );
        registry.register("calls_in_flight", "Calls that run or wait", in_flight.clone());
        registry.register("http_responses", "HTTP responses", responses.clone());
        metrics
    }

    pub(crate) fn begin_call(&self, name: &str, tools: &dyn ToolSet) -> Measurement<'_> {
        let mut tool = [("tool", name.to_owned())];
        let is_offered = || tools.list().is_ok_and(|all| all.iter().any(|tool| tool.name == name));
        if self.durations.get(&tool).is_none() && !is_offered() {
            tool[0].1 = "unknown".into();
        }
        self.in_flight.inc();
        let outcome = Code::CANCELLED.to_string();
        Measurement { metrics: self, tool, outcome, started: Instant::now() }
    }

    pub(crate) fn count_response(&self, status: StatusCode) {
        self.responses.get_or_create(&[("status", status.as_u16())]).inc();
    }

    pub(crate) fn text(&self) -> String {
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}

impl Measurement<'_> {
    pub(crate) fn end(mut self, response: &Result<CallToolResponse, ErrorData>) {
        self.outcome = match response {
            Ok(CallToolResponse::Complete(result)) if result.is_error == Some(true) => {
                let envelope = result.structured_content.as_ref();
                let code = envelope.and_then(|envelope| envelope["error"]["code"].as_str());
                // A tool makes up its own codes, so they count as one. Input errors have exit status 2.
                let is_known =
                    |code: &&str| Code::from_tool(code).is_none_or(|code| code.exit_status() != 1);
                code.filter(is_known).map_or_else(|| Code::TOOL_ERROR.to_string(), str::to_owned)
            }
            Ok(CallToolResponse::InputRequired(_)) => Code::APPROVAL_PENDING.to_string(),
            Ok(_) => "ok".into(),
            Err(_) => "rejected".into(),
        };
    }
}

impl Drop for Measurement<'_> {
    fn drop(&mut self) {
        let Metrics { calls, durations, in_flight, .. } = self.metrics;
        durations.get_or_create(&self.tool).observe(self.started.elapsed().as_secs_f64());
        let [tool] = std::mem::take(&mut self.tool);
        calls.get_or_create(&[tool, ("outcome", std::mem::take(&mut self.outcome))]).inc();
        in_flight.dec();
    }
}
