//! Replacing a file whole. WASI cannot keep a file's mode, and a guest can be stopped halfway.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};

use cap_std::fs::{Dir, OpenOptions, OpenOptionsExt};
use mpp_core::{Code, Error, Fs, Result};

use super::guard::ENTRY_COST;
use super::{Folder, charge, outside};
use crate::files::failed;
use crate::sandbox::Context;

/// The set-user-id and set-group-id bits are dropped, as an ordinary write drops them.
const KEPT_MODE: u32 = 0o777;

impl Folder {
    /// Gives the file at `path` this content, if it now holds what is `expected`, and says whether it did.
    pub(crate) fn replace(
        &self,
        path: &str,
        expected: Option<&[u8]>,
        content: &[u8],
        context: &Context,
    ) -> Result<bool> {
        let shown = format!("/{}/{path}", self.name);
        if self.access != Fs::ReadWrite {
            return Err(outside(&shown));
        }
        let path = Path::new(path);
        charge(context, content.len() + ENTRY_COST * path.components().count())?;
        self.swap(path, expected, content).map_err(|error| match error.kind() {
            // cap-std's own refusal, as opposed to the system's.
            ErrorKind::PermissionDenied if error.raw_os_error().is_none() => outside(&shown),
            ErrorKind::InvalidInput => {
                Error::new(Code::INVALID_INPUT, error.to_string()).about(&shown)
            }
            _ => failed(shown.as_ref())(error),
        })
    }

    fn swap(&self, path: &Path, expected: Option<&[u8]>, content: &[u8]) -> io::Result<bool> {
        // Held to the end, so that two calls cannot both replace what they both expected.
        let lock = File::open(&self.path)?;
        lock.lock()?;
        let root = Dir::from_std_file(lock);
        let path = destination(&root, path)?;
        let old = existing(&root, &path)?;
        if let Some(expected) = expected {
            let mut current = Vec::new();
            root.open(&path)?.take(expected.len() as u64 + 1).read_to_end(&mut current)?;
            if current != expected {
                return Ok(false);
            }
        }
        let staged = path.with_file_name(format!(".mpp-{:x}.tmp", rand::random::<u64>()));
        let written = stage(&root, &staged, old.as_ref(), content)
            .and_then(|()| root.rename(&staged, &root, &path));
        if written.is_err() {
            let _ = root.remove_file(&staged);
        }
        written.and_then(|()| root.open(path.with_file_name("."))?.sync_all()).map(|()| true)
    }
}

/// Where a link leads, so that it stays a link. A new file gets the folders above it.
fn destination(root: &Dir, path: &Path) -> io::Result<PathBuf> {
    match root.canonicalize(path) {
        Err(error) if error.kind() == ErrorKind::NotFound && root.read_link(path).is_err() => {
            root.create_dir_all(path.parent().unwrap_or(path))?;
            Ok(path.into())
        }
        found => found,
    }
}

fn existing(root: &Dir, path: &Path) -> io::Result<Option<fs::Metadata>> {
    let refuse = |why| Err(io::Error::new(ErrorKind::InvalidInput, why));
    match root.metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
        Ok(found) if !found.is_file() => refuse("it is not a file"),
        // A rename would get past this, which the file's owner surely did not mean.
        Ok(found) if found.permissions().readonly() => refuse("the file is read-only"),
        Ok(_) => root.open(path)?.into_std().metadata().map(Some),
    }
}

fn stage(root: &Dir, path: &Path, old: Option<&fs::Metadata>, content: &[u8]) -> io::Result<()> {
    let mode = old.map_or(0o666, |old| old.mode() & KEPT_MODE);
    let mut file = root
        .open_with(path, OpenOptions::new().write(true).create_new(true).mode(mode))?
        .into_std();
    if let Some(old) = old {
        // Only root may give a file away, so this is as far as anyone else can go.
        let _ = fchown(&file, Some(old.uid()), Some(old.gid()));
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(mode))?;
    }
    file.write_all(content)?;
    file.sync_all()
}
