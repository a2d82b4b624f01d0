//! An author's folder: a manifest, and the source of a component.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use mpp_guest_build::GuestBuild;
use mpp_runtime::core::{MAX_COMPONENT, MAX_PACKAGE, Manifest, Unsigned};
use mpp_runtime::{Code, Error, Result, Runtime, files};

use crate::terminal;

pub(crate) const MANIFEST: &str = "mpp.toml";
const PYTHON_MODULE: &str = "tool.py";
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

fn build(folder: &Path) -> Result<PathBuf> {
    if folder.join("Cargo.toml").exists() {
        build_rust(folder)
    } else if folder.join(PYTHON_MODULE).exists() {
        build_python(folder)
    } else {
        Err(Error::new(Code::NOT_FOUND, format!("{} has no project to build", folder.display()))
            .with_hint(format!("add a Cargo.toml or a {PYTHON_MODULE}, {GIVEN_INSTEAD}")))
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

fn build_python(folder: &Path) -> Result<PathBuf> {
    let component = Path::new("build/component.wasm");
    fs::create_dir_all(folder.join("build")).map_err(files::failed(folder))?;
    let status = Command::new("componentize-py")
        .current_dir(folder)
        .args(["--quiet", "--world", "mpp:python/guest"])
        .args(["tool", "host", "python"].map(|package| format!("--wit-path=wit/{package}")))
        .args(["componentize", "mpp_component", "--python-path=.", "--python-path=sdk/python"])
        .arg("--output")
        .arg(component)
        .stdin(Stdio::null())
        // Standard output is for the envelope.
        .stdout(io::stderr())
        .status()
        .map_err(|error| {
            Error::new(Code::NOT_FOUND, format!("cannot run componentize-py: {error}"))
                .with_hint("pip install -r requirements.txt")
        })?;
    if !status.success() {
        return Err(Error::invalid(format!("the build failed: componentize-py failed ({status})")));
    }
    Ok(folder.join(component))
}
