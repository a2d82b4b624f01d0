//! The files of a new project. The SDK is on no package registry, so the binary carries it.

use std::fs;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use include_dir::{Dir, DirEntry, include_dir};
use mpp_runtime::files::failed;
use mpp_runtime::{Error, Result};

static COMMON: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates/common");
static RUST: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates/rust");
static PYTHON: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates/python");
static WIT: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../wit");
static SDK: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../tools/sdk/src");
static SDK_MANIFEST: &str = include_str!("../../../tools/sdk/Cargo.toml");

/// A template with this ending loses it, and has the package's name put in.
const FILLED_IN: &str = "in";

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Language {
    Rust,
    Python,
}

/// Writes a project into a folder that is new or empty.
pub(crate) fn write(folder: &Path, name: &str, language: Language) -> Result<()> {
    fs::create_dir_all(folder).map_err(failed(folder))?;
    if fs::read_dir(folder).map_err(failed(folder))?.next().is_some() {
        return Err(Error::invalid(format!("{} exists, and is not empty", folder.display())));
    }
    let mut files = Vec::new();
    collect(&COMMON, "", &mut files);
    collect(&WIT, "wit", &mut files);
    match language {
        Language::Rust => {
            collect(&RUST, "", &mut files);
            // Two folders down, as in MPP's own tree, so that the SDK finds `../../wit`.
            collect(&SDK, "sdk/rust/src", &mut files);
            files.push(("sdk/rust/Cargo.toml".into(), SDK_MANIFEST));
        }
        Language::Python => collect(&PYTHON, "", &mut files),
    }
    files.into_iter().try_for_each(|(path, text)| {
        let (path, text) = match path.extension() {
            Some(ending) if ending == FILLED_IN => {
                (path.with_extension(""), text.replace("{{name}}", name))
            }
            _ => (path, text.to_owned()),
        };
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| fs::write(&path, text))
            .map_err(failed(&path))
    })
}

/// Every source is text, so anything else is what a tool left in the tree.
fn collect(dir: &'static Dir, under: &str, files: &mut Vec<(PathBuf, &'static str)>) {
    for entry in dir.entries() {
        match entry {
            DirEntry::Dir(dir) => collect(dir, under, files),
            DirEntry::File(file) => {
                files.extend(
                    file.contents_utf8().map(|text| (Path::new(under).join(file.path()), text)),
                );
            }
        }
    }
}
