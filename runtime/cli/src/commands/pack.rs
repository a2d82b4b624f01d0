//! `mpp pack` and `mpp sign`.

use std::path::{Path, PathBuf};

use clap::Args;
use mpp_runtime::core::{MAX_PACKAGE, SecretKey, Unsigned};
use mpp_runtime::files::{self, Readers};
use mpp_runtime::{Home, Result, Runtime};

use crate::arguments::SigningKey;
use crate::{project, terminal};

#[derive(Args)]
pub(crate) struct Pack {
    /// The folder that holds mpp.toml
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Pack this component, and build nothing
    #[arg(long, value_name = "FILE")]
    component: Option<PathBuf>,
    /// Sign the package. Giving --key does so too
    #[arg(long)]
    sign: bool,
    #[command(flatten)]
    key: SigningKey,
    /// Where to write it [default: NAME-VERSION.mpp]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Pack {
    pub(super) async fn execute(self, runtime: &Runtime) -> Result<()> {
        let key = (self.sign || self.key.key.is_some())
            .then(|| self.key.load(runtime.home()?))
            .transpose()?;
        let package = project::pack(runtime, &self.dir, self.component.as_deref()).await?;
        let about = &package.manifest().package;
        let out =
            self.out.unwrap_or_else(|| format!("{}-{}.mpp", about.name, about.version).into());
        match key {
            Some(key) => write_signed(package, &key, &out),
            None => {
                files::write(&out, package.bytes(), Readers::Anyone)?;
                terminal::note(
                    "It is not signed, so it will not install. Sign it with: mpp sign FILE --key KEY",
                );
                terminal::data(out.display())
            }
        }
    }
}

#[derive(Args)]
pub(crate) struct Sign {
    /// The .mpp file
    file: PathBuf,
    #[command(flatten)]
    key: SigningKey,
    /// Write the signed package here, and leave FILE as it is
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Sign {
    pub(super) fn execute(self, home: &Home) -> Result<()> {
        let package = Unsigned::open(files::read(&self.file, MAX_PACKAGE)?)
            .map_err(|error| error.about(self.file.display()))?;
        write_signed(package, &self.key.load(home)?, self.out.as_ref().unwrap_or(&self.file))
    }
}

fn write_signed(package: Unsigned, key: &SecretKey, out: &Path) -> Result<()> {
    let package = package.sign(key)?;
    files::write(out, package.bytes(), Readers::Anyone)?;
    terminal::note(format_args!("Signed {} with {}", package.info(), key.public()));
    terminal::data(out.display())
}
