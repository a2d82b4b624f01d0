//! `mpp_job_*`: jobs as plain tools, for clients that have no tasks.

use mpp_jobs::Job;
use mpp_runtime::core::Effect;
use mpp_runtime::definition::BUDGET;
use mpp_runtime::{Code, Error, Result};
use rmcp::model::{CallToolResponse, JsonObject, Tool};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Installed;
use super::definition::{annotations, envelope_schema};
use crate::arguments::{parse, schema};
use crate::cell::PATIENCE;
use crate::render::success_with;
use crate::{Request, render};

pub(super) const PREFIX: &str = "mpp_job_";
const LISTED: usize = 50;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Submit {
    tool: String,
    #[serde(default)]
    arguments: JsonObject,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Named {
    job: String,
}

pub(super) fn definitions() -> [Tool; 4] {
    let job = || schema(json!({ "job": { "type": "string" } }), &["job"]);
    let call = json!({ "tool": { "type": "string" }, "arguments": { "type": "object" } });
    let tool = |action: &str, effect, description: &'static str, input: JsonObject| {
        Tool::new(format!("{PREFIX}{action}"), description, input)
            .with_raw_output_schema(envelope_schema(None))
            .with_annotations(annotations(effect))
    };
    [
        tool(
            "submit",
            Effect::Destructive,
            "Starts a call of another of this server's tools as a job, which outlives the connection.",
            schema(call, &["tool"]),
        ),
        tool("wait", Effect::ReadOnly, "Waits up to 10 s for a job, and gives its result.", job()),
        tool("cancel", Effect::Destructive, "Stops a job. What it has done stays done.", job()),
        tool("list", Effect::ReadOnly, "Lists your newest jobs.", schema(json!({}), &[])),
    ]
}

impl Installed {
    /// Nothing, if there is no such action.
    pub(super) async fn manage_jobs(
        &self,
        action: &str,
        arguments: JsonObject,
        request: &Request,
    ) -> Result<Option<CallToolResponse>> {
        let id = |arguments| parse::<Named>(arguments)?.job.parse();
        let data = match action {
            "wait" => return request.follow(&id(arguments)?, PATIENCE).await.map(Some),
            "submit" => {
                let Submit { tool, arguments } = parse(arguments)?;
                let work = self.find(&tool, arguments)?.ok_or_else(|| {
                    Error::new(Code::NOT_FOUND, format!("there is no tool {tool:.64}"))
                })?;
                summary(&request.jobs.submit(work.budget(BUDGET)).await?)
            }
            "cancel" => summary(&request.jobs.cancel(&id(arguments)?).await?),
            "list" => request.jobs.list(None, LISTED).await?.iter().map(summary).collect(),
            _ => return Ok(None),
        };
        Ok(Some(render(success_with(data)).into()))
    }
}

fn summary(Job { id, state, tool, created, .. }: &Job) -> Value {
    json!({ "job": id, "state": state, "tool": tool, "created": created.to_string() })
}
