//! One module a command, or a family of them.

mod audit;
mod completions;
mod inspect;
mod install;
mod keygen;
mod kv;
mod list;
mod pack;
mod run;
mod secret;
mod serve;
mod trust;
mod verify;

use clap::Subcommand;
use mpp_runtime::{Builder, Code, Error, Result, Runtime};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Call a tool in a new sandbox, and print its envelope
    Run(run::Run),
    /// Offer the installed tools to an agent over MCP
    Serve(Box<serve::Serve>),
    /// Verify a package, show what it may do, and install it
    Install(install::Install),
    /// Remove a package
    Uninstall(install::Uninstall),
    /// List the installed packages
    List(list::List),
    /// Check a package's signature, and that its key is trusted
    Verify(verify::Verify),
    /// Show a package's permissions and tools
    Inspect(inspect::Inspect),
    /// Manage the keys whose packages may be installed
    #[command(subcommand)]
    Trust(trust::Trust),
    /// Manage the secrets that the host adds to a package's requests
    #[command(subcommand)]
    Secret(secret::Secret),
    /// Manage a package's stored data
    #[command(subcommand)]
    Kv(kv::Kv),
    /// Show the record of calls, or check that it is whole
    Audit(audit::Audit),
    /// Print a shell's completion script
    Completions(completions::Completions),
    /// Make a signing key, and print its public half
    Keygen(keygen::Keygen),
    /// Build a project into a .mpp file
    Pack(pack::Pack),
    /// Sign a .mpp file in place
    Sign(pack::Sign),
}

impl Command {
    pub(crate) fn execute(self) -> Result<()> {
        match self {
            Self::Run(command) => block_on(command.execute()),
            Self::Serve(command) => command.execute(),
            Self::Install(command) => block_on(command.execute(&runtime()?)),
            Self::Uninstall(command) => block_on(command.execute(&runtime()?)),
            Self::List(command) => command.execute(&runtime()?),
            Self::Verify(command) => command.execute(&runtime()?),
            Self::Inspect(command) => command.execute(&runtime()?),
            Self::Trust(command) => command.execute(runtime()?.home()?),
            Self::Secret(command) => command.execute(&runtime()?),
            Self::Kv(command) => block_on(command.execute(&runtime()?)),
            Self::Audit(command) => command.execute(runtime()?.home()?),
            Self::Completions(command) => command.execute(),
            Self::Keygen(command) => command.execute(runtime()?.home()?),
            Self::Pack(command) => block_on(command.execute(&runtime()?)),
            Self::Sign(command) => command.execute(runtime()?.home()?),
        }
    }
}

/// The user's runtime, sized for a command that makes one call and exits.
fn runtime() -> Result<Runtime> {
    Ok(Builder::from_env()?
        .concurrency(std::num::NonZeroUsize::MIN, 0)
        .keep_responses(false)
        .build())
}

/// Runs a command on this thread alone, which starts sooner than a pool of them.
fn block_on(command: impl Future<Output = Result<()>>) -> Result<()> {
    let executor = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let executor =
        executor.map_err(|error| Error::new(Code::CRASHED, format!("cannot start: {error}")))?;
    let result = executor.block_on(command);
    // A name lookup that outlived its call cannot be cancelled, and is not worth waiting for.
    executor.shutdown_background();
    result
}
