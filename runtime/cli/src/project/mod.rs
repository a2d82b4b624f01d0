//! An author's folder: a manifest, and the source of a component.

mod python;

use std::path::{Path, PathBuf};

use mpp_guest_build::GuestBuild;
use mpp_runtime::core::{MAX_COMPONENT, MAX_PACKAGE, Manifest, Unsigned};
use mpp_runtime::{Code, Error, Result, Runtime, files};

use crate::terminal;

pub(crate) const MANIFEST: &str = "mpp.toml";
const GIVEN_INSTEAD: &str = "or give a built one: mpp pack --component FILE";

/// Packs the project in `folder`, building its component unless one is given.
pub(crate) async fn pack(
    runtime: &Runtime,
    folder: &Path,
    component: Option<&Path>,
) -> Result<Unsigned> {
    let path = folder.join(MANIFEST);
    let manifest = files::read(&path, MAX_PACKAGE)?;
    let name =
        Manifest::parse(&manifest).map_err(|error| error.about(path.display()))?.package.name;
    let component = files::read(
        &component.map_or_else(|| build(folder), |given| Ok(given.into()))?,
        MAX_COMPONENT,
    )?;
    let spinner = terminal::spinner();
    terminal::spin(&spinner, format!("compiling {name}"));
    runtime.pack(&manifest, &component).await
}

/// As [`pack`], for a trial run, which may use the last build if the project has not changed since.
pub(crate) async fn pack_to_try(runtime: &Runtime, folder: &Path) -> Result<Unsigned> {
    pack(runtime, folder, python::last_build(folder).as_deref()).await
}

fn build(folder: &Path) -> Result<PathBuf> {
    if folder.join("Cargo.toml").exists() {
        build_rust(folder)
    } else if folder.join(python::MODULE).exists() {
        python::build(folder)
    } else {
        Err(Error::new(Code::NOT_FOUND, format!("{} has no project to build", folder.display()))
            .with_hint(format!("add a Cargo.toml or a {}, {GIVEN_INSTEAD}", python::MODULE)))
    }
}

fn build_rust(folder: &Path) -> Result<PathBuf> {
    let built = GuestBuild::new(folder)
        .run()
        .map_err(|error| Error::invalid(format!("the build failed: {error}")))?;
    let count = built.len();
    <[_; 1]>::try_from(built).map(|[component]| component).map_err(|_| {
        Error::invalid(format!("the build made {count} components, and a package has one"))
            .with_hint(format!("set crate-type = [\"cdylib\"] in just one crate, {GIVEN_INSTEAD}"))
    })
}
