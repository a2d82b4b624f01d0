//! `mpp install` and `mpp uninstall`.

use clap::Args;
use mpp_runtime::{Code, Error, InstallOptions, PublicKey, Result, Runtime, Staged};

use crate::{arguments, terminal};

#[derive(Args)]
pub(crate) struct Install {
    /// A .mpp file, or the name of a built-in package
    #[arg(value_name = "FILE|NAME[@VERSION]")]
    package: String,
    /// Accept what it asks to do. This never trusts a key
    #[arg(long, short)]
    yes: bool,
    /// Trust this public key (or the one in this file) for this package's name
    #[arg(long, value_name = "KEY", value_parser = arguments::public_key)]
    trust: Option<PublicKey>,
    /// Let a file take a built-in's name
    #[arg(long)]
    replace: bool,
}

impl Install {
    pub(super) async fn execute(self, runtime: &Runtime) -> Result<()> {
        let staged = match arguments::as_path(&self.package) {
            Some(path) => {
                let options = InstallOptions {
                    trust: self.trust,
                    replace: self.replace,
                    ..Default::default()
                };
                runtime.stage(arguments::package_file(path)?, options)?
            }
            None => builtin(runtime, &self.package)?,
        };
        accept_and_commit(staged, self.yes).await
    }
}

fn builtin(runtime: &Runtime, argument: &str) -> Result<Staged> {
    let (name, wanted) =
        argument.split_once('@').map_or((argument, None), |(name, version)| (name, Some(version)));
    let staged = runtime.stage_builtin(name)?;
    match wanted {
        Some(wanted) if wanted != staged.info().version().to_string() => Err(Error::new(
            Code::NOT_FOUND,
            format!("this mpp has {}, not {wanted}", staged.info()),
        )
        .with_hint(format!("mpp install {name}"))),
        _ => Ok(staged),
    }
}

/// Shows what the package may do, gets a yes for whatever is new, and installs it.
pub(super) async fn accept_and_commit(staged: Staged, yes: bool) -> Result<()> {
    let package = staged.info().clone();
    let all = package.access().in_words();
    terminal::note(format_args!("{package} asks for {}.", package.manifest.permissions));
    terminal::note(super::inspect::access_in_words(&all));
    super::inspect::folder_advice(&package).inspect(|advice| terminal::note(advice));
    if !staged.asks().is_empty() && staged.asks() != all {
        terminal::note(format_args!(
            "Beyond what you accepted before, it asks to:\n  - {}",
            staged.asks().join("\n  - ")
        ));
    }
    if !(staged.asks().is_empty() || yes || terminal::confirm("Install it?")) {
        return Err(Error::denied(format!(
            "{package} was not installed, because its permissions were not accepted"
        ))
        .with_hint(format!("to accept them: {} --yes", arguments::this_command())));
    }
    let spinner = terminal::spinner();
    terminal::spin(&spinner, format!("compiling {package}"));
    staged.commit().await?;
    drop(spinner);
    terminal::data(format_args!("Installed {package}"))
}

#[derive(Args)]
pub(crate) struct Uninstall {
    /// The package's name
    name: String,
    /// Also delete its secrets and data, and free the name from its key
    #[arg(long)]
    purge: bool,
}

impl Uninstall {
    pub(super) async fn execute(self, runtime: &Runtime) -> Result<()> {
        runtime.uninstall(&self.name, self.purge).await?;
        terminal::data(format_args!("Uninstalled {}", self.name))
    }
}
