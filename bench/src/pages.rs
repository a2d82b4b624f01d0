//! The whole sandboxed call that reads a page.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use mpp_runtime::Call;
use mpp_test_support::repository;
use serde_json::{Map, Value, json};

use crate::{Result, homeless, median, time};

#[derive(Args)]
pub(crate) struct Pages {
    folder: PathBuf,
    /// A build of ghost-browser to time in place of the built-in
    #[arg(long)]
    component: Option<PathBuf>,
    #[arg(long, default_value = "body_text")]
    extract: String,
    #[arg(long, default_value_t = 3)]
    rounds: usize,
}

pub(crate) fn read(page: &Path, mode: &str) -> Result<Call> {
    let input = json!({ "html": fs::read_to_string(page)?, "extract": [mode] });
    Ok(Call::new("ghost-browser/read", input.to_string()))
}

impl Pages {
    /// Each file's median time, by name. A round goes through all of them, so no page is read twice in a row.
    pub(crate) async fn time(self) -> Result<Value> {
        let runtime = homeless()?.build();
        if let Some(component) = &self.component {
            let manifest = fs::read(repository().join("tools/ghost-browser/mpp.toml"))?;
            runtime.load_project(runtime.pack(&manifest, &fs::read(component)?).await?)?;
        }
        let mut pages = Vec::new();
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            let name = entry.file_name().display().to_string();
            pages.push((name, read(&entry.path(), &self.extract)?, Vec::new()));
        }
        time(&runtime, &pages.first().ok_or("the folder is empty")?.1, 1).await?;
        for _ in 0..self.rounds {
            for (_, call, times) in &mut pages {
                times.push(time(&runtime, call, 1).await?);
            }
        }
        let times = pages.into_iter().map(|(name, _, times)| (name, median(times).into()));
        Ok(times.collect::<Map<_, _>>().into())
    }
}
