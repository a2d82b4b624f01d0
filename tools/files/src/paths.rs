//! From the path that a caller gave to a file, with errors that name it.

use std::fs::File;
use std::io::{self, ErrorKind, Read};

use mpp_sdk::{Error, Result, folders};

pub(crate) const MAX_FILE: usize = 24 << 20;

/// The path from `/`. Its first part must be a folder's name, and the host checks the rest.
pub(crate) fn resolve(path: &str) -> Result<String> {
    let (names, path) = (folders::names()?, path.trim_start_matches('/'));
    if names.iter().any(|name| path.split('/').next() == Some(name)) {
        return Ok(format!("/{path}"));
    }
    Err(Error::new("not_found", format!("/{path} is not in an approved folder"))
        .with_hint(format!("a path starts with one of: /{}", names.join(", /"))))
}

/// That one path, or every folder for `/`.
pub(crate) fn roots(path: Option<&str>) -> Result<Vec<String>> {
    match path.filter(|path| !is_top(path)) {
        Some(path) => {
            let path = resolve(path)?;
            File::open(&path).map_err(failed(&path))?;
            Ok(vec![path])
        }
        None => Ok(folders::names()?.iter().map(|name| format!("/{name}")).collect()),
    }
}

pub(crate) fn is_top(path: &str) -> bool {
    matches!(path, "" | "/" | ".")
}

pub(crate) fn contents(path: &str) -> Result<Vec<u8>> {
    let mut file = File::open(path).map_err(failed(path))?;
    let found = file.metadata().map_err(failed(path))?;
    if found.is_dir() {
        return Err(Error::invalid_input(format!("{path} is a folder")).with_hint("use list"));
    }
    if found.len() > MAX_FILE as u64 {
        let message = format!("{path} is over the limit of {} MB", MAX_FILE >> 20);
        return Err(
            Error::new("file_too_large", message).with_hint("use search, which has no limit")
        );
    }
    let mut bytes = Vec::with_capacity(found.len() as usize);
    file.read_to_end(&mut bytes).map_err(failed(path))?;
    Ok(bytes)
}

fn failed(path: &str) -> impl Fn(io::Error) -> Error {
    move |error| match error.kind() {
        ErrorKind::NotFound => Error::new("not_found", format!("{path} does not exist")),
        _ => Error::new("storage", format!("{path}: {error}")),
    }
}
