//! `mpp job`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Subcommand};
use mpp_jobs::{Id, Jobs, Question, State, Work};
use mpp_runtime::{ApprovalRequest, Code, Envelope, Error, Result, Runtime};

use crate::{arguments, terminal};

#[derive(Subcommand)]
pub(crate) enum Job {
    /// Queue a call or a script, and print the job's id
    Submit(Submit),
    /// List the newest jobs
    List {
        /// Only those in this state
        #[arg(long)]
        state: Option<State>,
        /// How many
        #[arg(long, value_name = "N", default_value_t = 50)]
        last: usize,
        /// Print JSON, with every field
        #[arg(long)]
        json: bool,
    },
    /// Show where a job stands, and what it asks
    Status {
        id: Id,
        /// Print JSON, with every field
        #[arg(long)]
        json: bool,
    },
    /// Print a job's envelope, and exit as its call would have
    Fetch {
        id: Id,
        /// Wait for it to end
        #[arg(long)]
        wait: bool,
    },
    /// Print a job's history, one JSON object a line
    Events {
        id: Id,
        /// Go on until it ends
        #[arg(long, short)]
        follow: bool,
    },
    /// Let the call that a job waits on run
    Approve(Answer),
    /// Refuse the call that a job waits on
    Decline(Answer),
    /// Stop a job. What it has done stays done
    Cancel { id: Id },
    /// Run a job that did not complete again, from its start
    Retry { id: Id },
    /// Delete jobs that ended long ago. Without --confirm it only counts them
    Cleanup {
        /// Such as 30d or 12h
        #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
        older_than: Duration,
        /// Delete them
        #[arg(long)]
        confirm: bool,
    },
}

#[derive(Args)]
pub(crate) struct Submit {
    /// An installed name, then /TOOL unless it is the package's first
    #[arg(value_name = "PACKAGE[/TOOL]", required_unless_present = "script")]
    target: Option<String>,
    #[command(flatten)]
    input: arguments::Input,
    /// A script to run in place of one call, or - for standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["target", "input"])]
    script: Option<PathBuf>,
    /// Hold it to read-only tools, so that it runs again after a crash
    #[arg(long)]
    read_only: bool,
}

#[derive(Args)]
pub(crate) struct Answer {
    id: Id,
    /// The question's number in `mpp job status` [default: the one that is open]
    question: Option<i64>,
}

impl Job {
    pub(super) async fn execute(self, runtime: Runtime) -> Result<()> {
        let jobs = Jobs::new(runtime.clone());
        match self {
            Self::Submit(submit) => submit.execute(&jobs).await,
            Self::List { state, last, json: true } => {
                terminal::json(&jobs.list(state, last).await?)
            }
            Self::List { state, last, .. } => table(&jobs.list(state, last).await?),
            Self::Status { id, json: true } => terminal::json(&jobs.get(&id).await?),
            Self::Status { id, .. } => status(&runtime, &jobs, &id).await,
            Self::Fetch { id, wait } => {
                let envelope = fetch(&jobs, &id, wait).await.unwrap_or_else(Envelope::from);
                terminal::json(&envelope)?;
                envelope.result.map(drop)
            }
            Self::Events { id, follow } => events(&jobs, &id, follow).await,
            Self::Approve(answer) => answer.give(&jobs, true).await,
            Self::Decline(answer) => answer.give(&jobs, false).await,
            Self::Cancel { id } => terminal::data(jobs.cancel(&id).await?.state),
            Self::Retry { id } => terminal::data(jobs.retry(&id).await?.state),
            Self::Cleanup { older_than, confirm } => {
                let count = jobs.clean(older_than, confirm).await?;
                if confirm {
                    return terminal::data(format_args!("Jobs deleted: {count}"));
                }
                terminal::data(format_args!("Jobs that would be deleted: {count}"))?;
                terminal::note(format_args!("hint: {} --confirm", arguments::this_command()));
                Ok(())
            }
        }
    }
}

impl Submit {
    async fn execute(self, jobs: &Jobs) -> Result<()> {
        let work = match self.script {
            Some(path) => Work::script(arguments::script(&path)?),
            None => Work::call(self.target.unwrap_or_default(), self.input.read()?),
        };
        terminal::data(jobs.submit(work.read_only(self.read_only)).await?.id)?;
        warn_if_unattended(jobs).await;
        Ok(())
    }
}

impl Answer {
    async fn give(self, jobs: &Jobs, approved: bool) -> Result<()> {
        let Self { id, question } = self;
        let job = jobs.get(&id).await?;
        let open: Vec<_> = job.open_questions().map(|question| question.number).collect();
        let number = match (question, &open[..]) {
            (Some(number), _) | (None, &[number]) => number,
            (None, []) => {
                return Err(Error::invalid(format!("job {id} is {}, and asks nothing", job.state)));
            }
            (None, _) => {
                return Err(Error::new(
                    Code::USAGE,
                    format!("give one of its questions: {open:?}"),
                )
                .with_hint(format!("mpp job status {id}")));
            }
        };
        terminal::data(jobs.answer(&id, number, approved).await?.state)
    }
}

async fn warn_if_unattended(jobs: &Jobs) {
    if jobs.workers().await.is_ok_and(|workers| workers.is_empty()) {
        terminal::note("No daemon is running, so the job waits.\nhint: mpp daemon start");
    }
}

async fn fetch(jobs: &Jobs, id: &Id, wait: bool) -> Result<Envelope> {
    if wait && jobs.get(id).await?.state == State::Queued {
        warn_if_unattended(jobs).await;
    }
    jobs.fetch(&jobs.watch(id, |job| !wait || job.state.has_ended()).await?).await
}

fn table(jobs: &[mpp_jobs::Job]) -> Result<()> {
    let rows = jobs.iter().map(|job| {
        [
            job.id.to_string(),
            job.state.to_string(),
            job.created.to_string(),
            job.caller.clone().unwrap_or_else(|| "-".into()),
            job.tool.clone().unwrap_or_else(|| "(script)".into()),
        ]
    });
    let heading = ["ID", "STATE", "CREATED", "CALLER", "TOOL"].map(String::from);
    terminal::table(&[heading].into_iter().chain(rows).collect::<Vec<_>>())
}

async fn status(runtime: &Runtime, jobs: &Jobs, id: &Id) -> Result<()> {
    let job = jobs.get(id).await?;
    table(std::slice::from_ref(&job))?;
    if let Some(error) = &job.error {
        terminal::data(format_args!("\n{error} ({})", error.code))?;
        error.hint.iter().for_each(|hint| terminal::note(format_args!("hint: {hint}")));
    }
    for question @ Question { number, tool, .. } in job.open_questions() {
        let input = jobs.input_of(&job, question).await?;
        let wording = match question.subject(runtime) {
            Some((package, tool)) => {
                ApprovalRequest::new(&package, &tool, &input, None).to_string()
            }
            None => {
                format!("{tool} has changed or gone since it asked, so this call will not run.")
            }
        };
        terminal::data(format_args!("\nQuestion {number}: {wording}"))?;
        terminal::note(format_args!("hint: mpp job approve {id} {number}"));
    }
    Ok(())
}

async fn events(jobs: &Jobs, id: &Id, follow: bool) -> Result<()> {
    let (mut job, mut last) = (jobs.get(id).await?, 0);
    loop {
        for entry in jobs.events(&job, last).await? {
            terminal::data(serde_json::json!(entry))?;
            last = entry.number;
        }
        if last < job.events {
            continue;
        }
        if !follow || job.state.has_ended() {
            return Ok(());
        }
        job = jobs.watch(id, |job| job.events > last).await?;
    }
}
