//! Builds a Python project with componentize-py.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;
use std::{fs, io};

use mpp_runtime::{Code, Error, Result, files};

pub(super) const MODULE: &str = "tool.py";
const BUILD: &str = "build";
const COMPONENT: &str = "build/component.wasm";

pub(super) fn build(folder: &Path) -> Result<PathBuf> {
    fs::create_dir_all(folder.join(BUILD)).map_err(files::failed(folder))?;
    let status = Command::new("componentize-py")
        .current_dir(folder)
        .args(["--quiet", "--world", "mpp:python/guest"])
        .args(["tool", "host", "python"].map(|package| format!("--wit-path=wit/{package}")))
        .args(["componentize", "mpp_component", "--python-path=.", "--python-path=sdk/python"])
        .args(["--output", COMPONENT])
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
    Ok(folder.join(COMPONENT))
}

/// The component, if no file of the project is newer. No two builds are alike, so each must be compiled anew.
pub(super) fn last_build(folder: &Path) -> Option<PathBuf> {
    let component = folder.join(COMPONENT);
    let built = component.metadata().ok()?.modified().ok()?;
    (folder.join(MODULE).exists() && last_change(folder).ok()? < built).then_some(component)
}

fn last_change(folder: &Path) -> io::Result<SystemTime> {
    let mut last = SystemTime::UNIX_EPOCH;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().display().to_string();
        let no_source = [BUILD, super::MANIFEST, "__pycache__"].contains(&&*name);
        if no_source || name.starts_with('.') || name.ends_with(".mpp") {
            continue;
        }
        last = last.max(match entry.file_type()?.is_dir() {
            true => last_change(&entry.path())?,
            false => entry.path().metadata()?.modified()?,
        });
    }
    Ok(last)
}
