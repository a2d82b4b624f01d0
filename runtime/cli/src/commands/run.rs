//! `mpp run`.

use std::path::Path;

use clap::Args;
use mpp_runtime::{Call, Envelope, Progress, Result, Runtime, Verdict};

use crate::{arguments, project, terminal};

#[derive(Args)]
pub(crate) struct Run {
    /// An installed name, a .mpp file or a ./project, then /TOOL unless it is the package's first
    #[arg(value_name = "PACKAGE[/TOOL]")]
    target: String,
    #[command(flatten)]
    input: arguments::Input,
}

impl Run {
    pub(super) async fn execute(self) -> Result<()> {
        let envelope = self.call().await.unwrap_or_else(Envelope::from);
        terminal::json(&envelope)?;
        envelope.result.map(drop)
    }

    async fn call(self) -> Result<Envelope> {
        let input = self.input.read()?;
        let runtime = super::runtime()?;
        let target = load(&runtime, self.target).await?;
        let spinner = terminal::spinner();
        let show = move |Progress { done, total, message, .. }| {
            let count = total.map(|total| format!("{done}/{total} ")).unwrap_or_default();
            terminal::spin(&spinner, count + &message.unwrap_or_default());
        };
        // Running a tool is the owner's own act, so there is nobody else to ask.
        let envelope = runtime
            .call(Call::new(target, input).approver(Verdict::Approved).on_progress(show))
            .await;
        // The process is about to end, which frees the pool sooner than unmapping it would.
        std::mem::forget(runtime);
        Ok(envelope)
    }
}

/// Loads the package if the target is a path, and gives the name to call it by.
async fn load(runtime: &Runtime, target: String) -> Result<String> {
    let is_package = |path: &Path| path.is_file() || path.join(project::MANIFEST).exists();
    let with_tool =
        target.rsplit_once('/').and_then(|(path, tool)| Some((arguments::as_path(path)?, tool)));
    let (path, tool) = match (arguments::as_path(&target), with_tool) {
        (Some(path), _) if is_package(path) => (path, None),
        (_, Some((path, tool))) if is_package(path) => (path, Some(tool)),
        (Some(path), _) => (path, None),
        (None, _) => return Ok(target),
    };
    let package = if path.is_dir() {
        runtime.load_project(project::pack_to_try(runtime, path).await?)?
    } else {
        runtime.load_trusted(arguments::package_file(path)?)?
    };
    Ok(tool.map_or_else(|| package.name().to_string(), |tool| format!("{}/{tool}", package.name())))
}
