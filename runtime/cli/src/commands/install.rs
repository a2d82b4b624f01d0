//! `mpp install` and `mpp uninstall`.

use std::path::{Path, PathBuf};

use clap::Args;
use mpp_registry::{Lock, Request, Target};
use mpp_runtime::{Error, InstallOptions, PublicKey, Result, Runtime, Staged};

use super::lock::LOCK_FILE;
use crate::{arguments, downloads, terminal};

#[derive(Args)]
pub(crate) struct Install {
    /// A .mpp file, a name with a version or a range such as ^1.2, or oci://HOST/PATH[:TAG]
    #[arg(value_name = "FILE|NAME[@VERSION]", required_unless_present = "locked")]
    package: Option<String>,
    /// Accept what it asks to do. This never trusts a key
    #[arg(long, short)]
    yes: bool,
    /// Trust this public key (or the one in this file) for this package's name
    #[arg(long, value_name = "KEY", value_parser = arguments::public_key)]
    trust: Option<PublicKey>,
    /// Let a file take a built-in's name
    #[arg(long)]
    replace: bool,
    /// Look for the name in this registry alone
    #[arg(long, value_name = "NAME")]
    registry: Option<String>,
    /// Install the packages of a lock file, trusting the key that it gives for each new name
    #[arg(
        long,
        value_name = "FILE",
        num_args = 0..=1,
        default_missing_value = LOCK_FILE,
        conflicts_with_all = ["package", "trust", "registry"]
    )]
    locked: Option<PathBuf>,
}

impl Install {
    pub(super) async fn execute(self, runtime: &Runtime) -> Result<()> {
        let package = self.package.as_deref().unwrap_or_default();
        match (&self.locked, arguments::as_path(package)) {
            (Some(lock), _) => self.locked(runtime, &Lock::read(lock)?).await,
            (None, Some(path)) => self.file(runtime, path).await,
            (None, None) => self.request(runtime, &package.parse()?).await,
        }
    }

    async fn file(&self, runtime: &Runtime, path: &Path) -> Result<()> {
        let options =
            InstallOptions { trust: self.trust, replace: self.replace, ..Default::default() };
        accept_and_commit(runtime.stage(arguments::package_file(path)?, options)?, self.yes).await
    }

    async fn request(&self, runtime: &Runtime, request: &Request) -> Result<()> {
        if self.registry.is_some() && matches!(request.target, Target::Oci(_)) {
            return Err(Error::invalid("--registry goes with a name, not with an OCI address"));
        }
        let mut client = downloads::client(runtime);
        let staged = client.stage(request, self.registry.as_deref(), self.trust).await?;
        let name = staged.info().name().clone();
        accept_and_commit(staged, self.yes).await?;
        client.hold(&name, &request.wanted)
    }

    async fn locked(&self, runtime: &Runtime, lock: &Lock) -> Result<()> {
        let all = downloads::client(runtime).stage_locked(lock, self.replace).await?;
        all.iter().try_for_each(|staged| accept(staged, self.yes))?;
        for staged in all {
            commit(staged).await?;
        }
        for listing in runtime.packages()?.iter() {
            if !lock.names().any(|name| *name == listing.name) {
                terminal::note(format_args!("{} is installed, but not in the lock.", listing.name));
            }
        }
        Ok(())
    }
}

pub(super) async fn accept_and_commit(staged: Staged, yes: bool) -> Result<()> {
    accept(&staged, yes)?;
    commit(staged).await
}

/// Shows what the package may do, and gets a yes for whatever is new.
fn accept(staged: &Staged, yes: bool) -> Result<()> {
    let package = staged.info();
    let all = package.access().in_words();
    if !Runtime::is_builtin(package.name()) {
        terminal::note(format_args!("{package} is signed by {}.", package.key));
    }
    terminal::note(format_args!("{package} asks for {}.", package.manifest.permissions));
    terminal::note(super::inspect::access_in_words(&all));
    super::inspect::folder_advice(package).inspect(|advice| terminal::note(advice));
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
    Ok(())
}

async fn commit(staged: Staged) -> Result<()> {
    let (package, spinner) = (staged.info().clone(), terminal::spinner());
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
