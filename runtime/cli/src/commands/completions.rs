//! `mpp completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;
use mpp_runtime::Result;

use crate::{Cli, terminal};

#[derive(Args)]
pub(crate) struct Completions {
    /// The shell that will load the script
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub(super) fn execute(self) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "mpp", &mut script);
        terminal::data(String::from_utf8_lossy(&script).trim_end())
    }
}
