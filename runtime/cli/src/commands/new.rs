//! `mpp new`.

use std::path::PathBuf;

use clap::Args;
use mpp_runtime::core::PackageName;
use mpp_runtime::{Error, Result, Runtime};

use crate::scaffold::{self, Language};
use crate::terminal;

#[derive(Args)]
pub(crate) struct New {
    /// The folder to make, whose last part is the package's name
    #[arg(value_name = "NAME")]
    folder: PathBuf,
    /// The language to write it in
    #[arg(long, value_enum, default_value = "rust", ignore_case = true)]
    lang: Language,
}

impl New {
    pub(super) fn execute(self) -> Result<()> {
        let last = self.folder.file_name().unwrap_or(self.folder.as_os_str());
        let name: PackageName = last.to_string_lossy().parse()?;
        if Runtime::is_builtin(&name) {
            return Err(Error::invalid(format!("{name} is the name of a built-in package")));
        }
        scaffold::write(&self.folder, &name, self.lang)?;
        let path = PathBuf::from(".").join(&self.folder).display().to_string();
        terminal::note(format_args!(
            "Made {name}. Try it with: mpp run {} --input '{{\"text\": \"high and low\"}}'",
            shlex::try_quote(&path).unwrap_or_default()
        ));
        terminal::data(self.folder.display())
    }
}
