//! One module a command, or a family of them.

mod audit;
mod completions;
mod connect;
mod daemon;
mod doctor;
mod exec;
mod inspect;
mod install;
mod job;
mod key;
mod keygen;
mod kv;
mod list;
mod lock;
mod new;
mod pack;
mod publish;
mod registry;
mod run;
mod search;
mod secret;
mod serve;
mod trust;
mod update;
mod verify;
mod withdraw;

use clap::Subcommand;
use mpp_runtime::{Builder, Result, Runtime};

use crate::process::{block_on, block_on_pool};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Call a tool in a new sandbox, and print its envelope
    Run(run::Run),
    /// Run a script that calls tools
    Exec(exec::Exec),
    /// Offer the installed tools to an agent over MCP
    Serve(Box<serve::Serve>),
    /// Run calls and scripts as durable jobs
    #[command(subcommand)]
    Job(job::Job),
    /// Start, stop or look at the process that runs jobs
    #[command(subcommand)]
    Daemon(daemon::Daemon),
    /// Verify a package, show what it may do, and install it
    Install(install::Install),
    /// Install newer versions, and learn what registries have revoked
    Update(update::Update),
    /// Remove a package
    Uninstall(install::Uninstall),
    /// Find packages in your registries
    Search(search::Search),
    /// Write mpp.lock, which pins the installed packages for a team
    Lock(lock::Lock),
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
    /// Add the MCP server to a client's configuration
    Connect(connect::Connect),
    /// Check the home, keys, policy, cache and sandbox, and say how to fix what is wrong
    Doctor,
    /// Print a shell's completion script
    Completions(completions::Completions),
    /// Start a project for a new tool
    New(new::New),
    /// Make a signing key, and print its public half
    Keygen(keygen::Keygen),
    /// Build a project into a .mpp file
    Pack(pack::Pack),
    /// Add signed packages to a registry
    Publish(publish::Publish),
    /// Keep new installs off a published version
    Yank(withdraw::Yank),
    /// Stop a published version, or all that a key signed, from running
    Revoke(withdraw::Revoke),
    /// Move from one signing key to another
    #[command(subcommand)]
    Key(key::Key),
    /// Add registries to install from, or run one
    #[command(subcommand)]
    Registry(registry::Registry),
    /// Sign a .mpp file in place
    Sign(pack::Sign),
}

impl Command {
    pub(crate) fn execute(self) -> Result<()> {
        match self {
            Self::Run(command) => block_on(command.execute()),
            Self::Exec(command) => block_on_pool(command.execute()),
            Self::Serve(command) => block_on_pool(command.execute()),
            Self::Job(command) => block_on(command.execute(runtime()?)),
            Self::Daemon(command) => command.execute(runtime()?),
            Self::Install(command) => block_on(command.execute(&runtime()?)),
            Self::Update(command) => block_on(command.execute(&runtime()?)),
            Self::Search(command) => block_on(command.execute(&runtime()?)),
            Self::Lock(command) => command.execute(&runtime()?),
            Self::Uninstall(command) => block_on(command.execute(&runtime()?)),
            Self::List(command) => command.execute(&runtime()?),
            Self::Verify(command) => command.execute(&runtime()?),
            Self::Inspect(command) => command.execute(&runtime()?),
            Self::Trust(command) => command.execute(runtime()?.home()?),
            Self::Secret(command) => command.execute(&runtime()?),
            Self::Kv(command) => block_on(command.execute(&runtime()?)),
            Self::Audit(command) => command.execute(runtime()?.home()?),
            Self::Connect(command) => command.execute(),
            Self::Doctor => block_on(doctor::execute(&runtime()?)),
            Self::Completions(command) => command.execute(),
            Self::Keygen(command) => command.execute(runtime()?.home()?),
            Self::New(command) => command.execute(),
            Self::Publish(command) => block_on(command.execute(&runtime()?)),
            Self::Yank(command) => command.execute(runtime()?.home()?),
            Self::Revoke(command) => command.execute(runtime()?.home()?),
            Self::Key(command) => command.execute(runtime()?.home()?),
            Self::Registry(command) => block_on(command.execute(&runtime()?)),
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
