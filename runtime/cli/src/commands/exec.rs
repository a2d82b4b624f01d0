//! `mpp exec`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use mpp_jobs::Work;
use mpp_runtime::{
    ApprovalRequest, Approver, Builder, Code, Envelope, Output, Result, Verdict, async_trait,
};
use tokio::sync::Mutex;

use crate::{arguments, terminal};

/// As many as one script may have under way.
const CALLS: NonZeroUsize = NonZeroUsize::new(16).unwrap();

#[derive(Args)]
pub(crate) struct Exec {
    /// JavaScript with top-level await, or - for standard input
    #[arg(value_name = "FILE")]
    script: PathBuf,
    /// Refuse every call of a tool that is not read-only
    #[arg(long)]
    read_only: bool,
    /// Approve every call that the policy says to ask about
    #[arg(long, short)]
    yes: bool,
    /// Print one envelope at the end, with the output in its meta
    #[arg(long)]
    json: bool,
}

impl Exec {
    pub(super) async fn execute(self) -> Result<()> {
        let envelope = self.call().await.unwrap_or_else(Envelope::from);
        if self.json {
            terminal::json(&envelope)?;
        }
        envelope.result.map(drop).map_err(|error| {
            let nobody_to_ask = error.code == Code::DENIED && error.message.contains("cannot ask");
            if nobody_to_ask {
                error.with_hint(format!("{} --yes", arguments::this_command()))
            } else {
                error
            }
        })
    }

    async fn call(&self) -> Result<Envelope> {
        let script = Work::script(arguments::script(&self.script)?).read_only(self.read_only);
        let mut call = script.into_call();
        if self.yes {
            call = call.approver(Verdict::Approved);
        } else if terminal::is_interactive() {
            call = call.approver(AtTerminal::default());
        }
        if !self.json {
            // A script may have effects, so it goes on even when nobody reads its output.
            call = call.on_output(|output| drop(print(&output)));
        }
        let runtime = Builder::from_env()?.concurrency(CALLS, CALLS.get()).build();
        let envelope = runtime.call(call).await;
        // The process is about to end, which frees the pool sooner than unmapping it would.
        std::mem::forget(runtime);
        Ok(envelope)
    }
}

fn print(output: &Output) -> Result<()> {
    match output {
        Output::Text { text } => terminal::data(text),
        Output::Image { data, mime_type } => {
            terminal::data(format_args!("data:{mime_type};base64,{data}"))
        }
    }
}

/// Asks one question at a time, though a script's calls may overlap.
#[derive(Default)]
struct AtTerminal(Mutex<()>);

#[async_trait]
impl Approver for AtTerminal {
    async fn approve(&self, request: ApprovalRequest<'_>) -> Verdict {
        let _turn = self.0.lock().await;
        let question = request.to_string();
        let asking = tokio::task::spawn_blocking(move || {
            terminal::note(question);
            terminal::confirm("Allow it?")
        });
        if asking.await.unwrap_or(false) { Verdict::Approved } else { Verdict::Declined }
    }
}
