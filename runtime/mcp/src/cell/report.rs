//! A job or a script as a tool result.

use mpp_jobs::{Job, Jobs, Page, State};
use mpp_runtime::definition::BUDGET;
use mpp_runtime::{Envelope, Output, Result};
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::json;

use crate::render;
use crate::render::{failure, success_with};

/// A job's next output, or its first `again`, and its outcome once all the output has been given.
pub(crate) async fn report(jobs: &Jobs, job: &Job, again: bool) -> Result<CallToolResult> {
    if job.tool.is_some() && job.state.has_ended() {
        return Ok(render(jobs.outcome(job).await?));
    }
    if job.tool.is_some() {
        let next = format!("{} Call mpp_job_wait for its result.", standing(job));
        return Ok(render(success_with(
            json!({ "job": job.id, "state": job.state, "next": next }),
        )));
    }
    let page =
        if again { jobs.first_page(job, BUDGET).await } else { jobs.next_page(job, BUDGET).await }?;
    if job.state.has_ended() && !page.has_more {
        return Ok(script(page, jobs.outcome(job).await?, None));
    }
    let next = format!("{} Call wait with cell \"{}\" for the rest.", standing(job), job.id);
    let data = json!({ "cell": job.id, "state": job.state, "next": next });
    Ok(script(page, success_with(data), Some(next)))
}

/// Where a job stands, in a sentence.
pub(crate) fn standing(job: &Job) -> String {
    match (job.open_questions().next(), job.state) {
        (Some(question), _) => format!(
            "A call to {} needs approval, which the owner gives with `mpp job approve {}`.",
            question.tool, job.id
        ),
        (None, State::Completed) => "It has completed, and has more output.".into(),
        (None, state) => format!("Its state is {state}."),
    }
}

/// The script's own output comes first, and the host's word on it last.
pub(super) fn script(page: Page, mut envelope: Envelope, next: Option<String>) -> CallToolResult {
    let has_image = page.output.iter().any(|output| matches!(output, Output::Image { .. }));
    let nothing = || page.output.is_empty().then(|| "The script ended with no more output.".into());
    let last = next.or_else(|| envelope.result.as_ref().err().map(failure)).or_else(nothing);
    let blocks = page.output.iter().map(|output| match output {
        Output::Text { text } => ContentBlock::text(text),
        Output::Image { data, mime_type } => ContentBlock::image(data, mime_type),
    });
    let content = blocks.chain(last.map(|last| ContentBlock::text(format!("[{last}]")))).collect();

    envelope.meta.clear();
    let mut result = render(envelope);
    result.content = content;
    // Some clients show a model only the structured form if there is one, where an image is just base64.
    result.structured_content.take_if(|_| has_image);
    if let Some(envelope) = &mut result.structured_content {
        envelope["meta"]["output"] = json!(page.output);
    }
    result
}
