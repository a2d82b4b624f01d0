//! Jobs as the protocol's tasks.

use mpp_jobs::{Id, Job, Jobs, State};
use mpp_runtime::{ApprovalRequest, Code, Error, Result, Runtime, Verdict};
use rmcp::model::{
    CallToolResponse, CreateTaskResult, DetailedTask, ErrorData, InputRequest, InputRequests,
    InputResponses, Task, TaskPayload, TaskStatus, object,
};
use serde_json::json;

use crate::approval::{question, verdict_in};
use crate::cell::{report, standing};
use crate::render::failure;

const POLL_MS: u64 = 500;

pub(crate) fn created(job: &Job) -> CallToolResponse {
    CreateTaskResult::new(task(job)).into()
}

/// A client with no forms sees a job that waits for approval as still working.
pub(crate) async fn get(
    runtime: &Runtime,
    jobs: &Jobs,
    id: &str,
    has_forms: bool,
) -> Result<DetailedTask> {
    // Watching, unlike getting, starts a job that no worker would.
    let job = jobs.watch(&id.parse()?, |_| true).await?;
    let payload = match job.state {
        State::Cancelled => TaskPayload::Cancelled,
        state if state.has_ended() => {
            TaskPayload::Completed { result: object(json!(report(jobs, &job, true).await?)) }
        }
        State::WaitingUser if has_forms => match questions(runtime, jobs, &job).await? {
            input_requests if input_requests.is_empty() => TaskPayload::Working,
            input_requests => TaskPayload::InputRequired { input_requests },
        },
        _ => TaskPayload::Working,
    };
    Ok(DetailedTask::new(task(&job), payload))
}

/// The protocol has a server ignore answers to questions that are not open.
pub(crate) async fn update(jobs: &Jobs, id: &str, answers: InputResponses) -> Result<()> {
    let job = jobs.get(&id.parse()?).await?;
    for question in job.open_questions() {
        if let Some(answer) = answers.get(&question.number.to_string()) {
            let approved = verdict_in(answer) == Verdict::Approved;
            jobs.answer_if_open(&job.id, question.number, approved).await?;
        }
    }
    Ok(())
}

/// Cancelling a task that has ended changes nothing, and is no error.
pub(crate) async fn cancel(jobs: &Jobs, id: &str) -> Result<()> {
    let id: Id = id.parse()?;
    match jobs.cancel(&id).await {
        Err(error) if error.code != Code::INVALID_INPUT => Err(error),
        _ => Ok(()),
    }
}

pub(crate) fn rejection(error: Error) -> ErrorData {
    if error.code == Code::NOT_FOUND {
        ErrorData::invalid_params(error.message, None)
    } else {
        ErrorData::internal_error(failure(&error), None)
    }
}

fn task(job: &Job) -> Task {
    let (created, updated) = (job.created.to_string(), job.updated.to_string());
    let mut task = Task::new(job.id.as_str(), TaskStatus::Working, created, updated);
    task.status_message = (!job.state.has_ended()).then(|| standing(job));
    task.with_poll_interval_ms(POLL_MS)
}

async fn questions(runtime: &Runtime, jobs: &Jobs, job: &Job) -> Result<InputRequests> {
    let mut requests = InputRequests::new();
    for open in job.open_questions() {
        let Some((package, tool)) = open.subject(runtime) else {
            jobs.answer_if_open(&job.id, open.number, false).await?;
            continue;
        };
        let input = jobs.input_of(job, open).await?;
        let request = ApprovalRequest::new(&package, &tool, &input, job.caller.as_deref());
        requests.insert(open.number.to_string(), InputRequest::Elicitation(question(request)));
    }
    Ok(requests)
}
