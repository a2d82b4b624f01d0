//! Code mode: four tools, however many are installed.

mod search;
mod typescript;

use std::sync::Arc;

use mpp_jobs::Work;
use mpp_runtime::core::Effect;
use mpp_runtime::{Result, Runtime, async_trait};
use rmcp::model::{CallToolResponse, ErrorData, JsonObject, Tool};
use serde::Deserialize;
use serde_json::json;

use crate::arguments::{parse, schema};
use crate::cell::PATIENCE;
use crate::installed::annotations;
use crate::render::{respond, success_with};
use crate::{Request, Selection, ToolSet, render};

/// `tools_search`, `exec_read`, `exec` and `wait`.
pub struct CodeMode {
    runtime: Runtime,
    selection: Selection,
    definitions: Arc<[Tool]>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Search {
    #[serde(default)]
    query: String,
    limit: Option<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Exec {
    code: String,
    #[serde(default)]
    job: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Wait {
    cell: String,
    #[serde(default)]
    cancel: bool,
}

impl CodeMode {
    /// Scripts that may call the selected tools of this runtime.
    pub fn new(runtime: Runtime, selection: Selection) -> Self {
        Self { runtime, selection, definitions: definitions().into() }
    }

    async fn answer(
        &self,
        name: &str,
        arguments: JsonObject,
        request: &Request,
    ) -> Result<Option<CallToolResponse>> {
        Ok(Some(match name {
            "tools_search" => {
                let Search { query, limit } = parse(arguments)?;
                let found = search::search(&self.runtime, &self.selection, &query, limit)?;
                render(success_with(found.into())).into()
            }
            "exec" | "exec_read" => {
                let Exec { code, job } = parse(arguments)?;
                let script = Work::script(code).read_only(name == "exec_read");
                request.exec(script.only(self.selection.clone()), job).await?
            }
            "wait" => {
                let Wait { cell, cancel } = parse(arguments)?;
                if cancel {
                    crate::tasks::cancel(&request.jobs, &cell).await?;
                }
                request.follow(&cell.parse()?, PATIENCE).await?
            }
            _ => return Ok(None),
        }))
    }
}

#[async_trait]
impl ToolSet for CodeMode {
    fn list(&self) -> Result<Arc<[Tool]>> {
        Ok(Arc::clone(&self.definitions))
    }

    async fn call(
        &self,
        name: &str,
        arguments: JsonObject,
        request: &Request,
    ) -> Result<CallToolResponse, ErrorData> {
        respond(name, self.answer(name, arguments, request).await)
    }
}

/// Every word here is paid for in each of a model's turns.
fn definitions() -> [Tool; 4] {
    let (text, flag) = (json!({ "type": "string" }), json!({ "type": "boolean" }));
    let script = schema(json!({ "code": text, "job": flag }), &["code"]);
    let tools = [
        (
            "tools_search",
            Effect::ReadOnly,
            "Finds tools for scripts, with TypeScript signatures. No query lists them all.",
            schema(json!({ "query": text, "limit": { "type": "integer" } }), &[]),
        ),
        (
            "exec_read",
            Effect::ReadOnly,
            "Runs JavaScript with top-level await and read-only tools. \
             `await tools[\"package\"].tool({…})` returns data or throws. Promise.all overlaps calls. \
             You see only text(value) and image(base64). After 10 s it yields a cell for wait. \
             With job, it outlives the connection.",
            script.clone(),
        ),
        ("exec", Effect::Destructive, "As exec_read, with all tools.", script),
        (
            "wait",
            Effect::Additive,
            "Collects more of a cell's output, or cancels it.",
            schema(json!({ "cell": text, "cancel": flag }), &["cell"]),
        ),
    ];
    tools.map(|(name, effect, description, input)| {
        Tool::new(name, description, input).with_annotations(annotations(effect))
    })
}
