//! `mpp update`.

use clap::Args;
use mpp_registry::Client;
use mpp_runtime::core::PackageName;
use mpp_runtime::{Result, Runtime, Source};

use super::install::accept_and_commit;
use crate::{downloads, terminal};

#[derive(Args)]
pub(crate) struct Update {
    /// The packages to update [default: all that came from a registry]
    #[arg(value_name = "NAME")]
    names: Vec<PackageName>,
    /// Accept whatever more the new versions ask to do
    #[arg(long, short)]
    yes: bool,
    /// List the newer versions, and install none
    #[arg(long, conflicts_with = "yes")]
    check: bool,
}

impl Update {
    /// Goes on past a failure, so that one broken registry cannot hide another's revocations.
    pub(super) async fn execute(self, runtime: &Runtime) -> Result<()> {
        let (mut client, mut names) = (downloads::client(runtime), self.names.clone());
        let mut failures = Vec::new();
        if names.is_empty() {
            let registries = client.registries()?;
            for (registry, _) in &registries {
                failures.extend(client.sync(registry).await.err());
            }
            let removed = |source: &Source| matches!(source, Source::Registry(from) if registries.iter().all(|(name, _)| name != from));
            for (name, pin) in runtime.home()?.pins()? {
                match pin.installed {
                    Some(_) if removed(&pin.source) => {
                        terminal::note(format_args!(
                            "{name} is from {}, which was removed.",
                            pin.source
                        ));
                    }
                    Some(_) => names.push(name),
                    None => {}
                }
            }
        }
        let mut newer = 0;
        for name in &names {
            match self.update(&mut client, name).await {
                Ok(found) => newer += usize::from(found),
                Err(error) if failures.contains(&error) => {}
                Err(error) => failures.push(error),
            }
        }
        if newer == 0 && failures.is_empty() {
            terminal::note("There is nothing newer.");
        }
        terminal::conclude(failures)
    }

    async fn update(&self, client: &mut Client, name: &PackageName) -> Result<bool> {
        match client.stage_update(name).await? {
            None => return Ok(false),
            Some(staged) if self.check => terminal::data(staged.info())?,
            Some(staged) => accept_and_commit(staged, self.yes).await?,
        }
        Ok(true)
    }
}
