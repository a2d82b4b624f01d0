//! `mpp publish`.

use std::path::{Path, PathBuf};

use clap::Args;
use mpp_registry::{Client, Repository, Rotation};
use mpp_runtime::core::ByteSize;
use mpp_runtime::{Home, Result, Runtime};

use super::registry;
use crate::arguments::{self, SigningKey};
use crate::terminal;

const MAX_ROTATION: ByteSize = ByteSize::kb(64);

#[derive(Args)]
#[command(mut_arg("key", registry::describe_key))]
pub(crate) struct Publish {
    /// The signed .mpp files
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// A registry's folder, or oci://HOST/PATH
    #[arg(long, value_name = "DIR|oci://…")]
    to: String,
    #[command(flatten)]
    key: SigningKey,
    /// A file from `mpp key rotate`, which hands the name to the key that signed this version
    #[arg(long, value_name = "FILE")]
    rotation: Vec<PathBuf>,
}

impl Publish {
    pub(super) async fn execute(self, runtime: &Runtime) -> Result<()> {
        let read = |path: &PathBuf| {
            let rotation = arguments::text_file(path, MAX_ROTATION)?.parse::<Rotation>();
            rotation.map_err(|error| error.about(path.display()))
        };
        let rotations = self.rotation.iter().map(read).collect::<Result<Vec<_>>>()?;
        if Repository::is_address(&self.to) {
            self.push(runtime, &rotations).await
        } else {
            self.add_to_folder(runtime.home()?, rotations)
        }
    }

    async fn push(&self, runtime: &Runtime, rotations: &[Rotation]) -> Result<()> {
        let (client, repository) = (Client::new(runtime), self.to.parse()?);
        for file in &self.files {
            let (package, spinner) = (arguments::package_file(file)?, terminal::spinner());
            terminal::spin(&spinner, format!("uploading {}", package.info()));
            let address = client.push(&repository, &package, rotations).await?;
            drop(spinner);
            let info = package.info();
            terminal::note(format_args!(
                "Published {info}. Install it with: mpp install {address} --trust {}",
                info.key
            ));
            terminal::data(address)?;
        }
        Ok(())
    }

    /// All the files, or none.
    fn add_to_folder(&self, home: &Home, rotations: Vec<Rotation>) -> Result<()> {
        let published = registry::edit(Path::new(&self.to), &self.key, home, |folder| {
            rotations.into_iter().try_for_each(|rotation| folder.record(rotation))?;
            let publish = |file: &PathBuf| {
                let package = arguments::package_file(file)?;
                folder.publish(&package).map(|()| package.info().to_string())
            };
            self.files.iter().map(publish).collect::<Result<Vec<_>>>()
        })?;
        published.iter().try_for_each(|package| terminal::data(format_args!("Published {package}")))
    }
}
