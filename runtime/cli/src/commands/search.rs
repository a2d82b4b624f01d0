//! `mpp search`.

use clap::Args;
use mpp_registry::{Client, Hit};
use mpp_runtime::{Result, Runtime};

use crate::terminal;

#[derive(Args)]
pub(crate) struct Search {
    /// Words that the name or the description must have [default: list every package]
    words: Vec<String>,
    /// Print JSON, with each package's permissions
    #[arg(long)]
    json: bool,
}

impl Search {
    pub(super) async fn execute(self, runtime: &Runtime) -> Result<()> {
        let (hits, failures) = Client::new(runtime).search(&self.words.join(" ")).await?;
        if self.json {
            terminal::json(&hits)?;
        } else if hits.is_empty() {
            terminal::note("No package matches.");
        } else {
            terminal::table(&hits.iter().map(row).collect::<Vec<_>>())?;
        }
        terminal::conclude(failures)
    }
}

/// A registry chooses how long these are, so they are cut.
fn row(Hit { name, version, registry, description, .. }: &Hit) -> [String; 4] {
    [name, &*version.to_string(), registry.as_deref().unwrap_or("built-in"), description]
        .map(|cell| format!("{cell:.100}"))
}
