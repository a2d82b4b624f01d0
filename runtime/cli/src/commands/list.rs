//! `mpp list`.

use clap::Args;
use mpp_runtime::{Listing, PackageInfo, Result, Runtime};
use serde_json::json;

use crate::terminal;

#[derive(Args)]
pub(crate) struct List {
    /// Also list the built-in packages that are not installed
    #[arg(long)]
    all: bool,
    /// Print the installed packages as JSON
    #[arg(long, conflicts_with = "all")]
    json: bool,
}

impl List {
    pub(super) fn execute(self, runtime: &Runtime) -> Result<()> {
        let installed = runtime.packages()?;
        if self.json {
            return terminal::json(&installed.iter().map(as_json).collect::<Vec<_>>());
        }
        let mut rows: Vec<_> = installed
            .iter()
            .map(|Listing { name, source, package, .. }| match package {
                Ok(package) => row(package, &source.to_string()),
                Err(error) => [
                    name.to_string(),
                    "-".into(),
                    source.to_string(),
                    format!("{}: {error}", error.code),
                ],
            })
            .collect();
        for builtin in Runtime::builtins().take_while(|_| self.all) {
            let builtin = builtin?;
            if !installed.iter().any(|listing| listing.name == *builtin.info().name()) {
                rows.push(row(builtin.info(), "not installed"));
            }
        }
        terminal::table(&rows)
    }
}

fn row(package: &PackageInfo, source: &str) -> [String; 4] {
    let tools: Vec<_> = package.tools.iter().map(|tool| &*tool.name).collect();
    [package.name().to_string(), package.version().to_string(), source.into(), tools.join(", ")]
}

fn as_json(Listing { name, source, package, .. }: &Listing) -> serde_json::Value {
    match package {
        Ok(package) => json!({
            "name": name, "version": package.version(), "source": source.to_string(),
            "digest": package.digest, "key": package.key, "access": package.access(),
        }),
        Err(error) => json!({ "name": name, "source": source.to_string(), "error": error }),
    }
}
