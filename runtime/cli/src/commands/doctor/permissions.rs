//! Whether a file or folder is the user's own.

use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use mpp_runtime::files::failed;
use mpp_runtime::{Code, Error, Result};
use rustix::fs::{Access, access};

/// What other users must not be able to do.
#[derive(Clone, Copy)]
pub(super) enum Others {
    MayNotWrite,
    MayNotRead,
}

/// Passes a path that does not exist yet.
pub(super) fn private(path: &Path, others: Others) -> Result<()> {
    let file = match path.metadata() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(());
        }
        file => file.map_err(failed(path))?,
    };
    let (mask, verb, removed) = match others {
        Others::MayNotWrite => (0o022, "change", "go-w"),
        Others::MayNotRead => (0o077, "open", "go-rwx"),
    };
    if ![0, rustix::process::geteuid().as_raw()].contains(&file.uid()) {
        return Err(fault(path, "belongs to another user", "sudo chown -R \"$USER\""));
    }
    if file.mode() & mask != 0 {
        let cause = format!("is one that other users can {verb}");
        return Err(fault(path, &cause, &format!("chmod {removed}")));
    }
    Ok(())
}

/// Whether files can be made in this folder, or it can be made itself.
pub(super) fn writable(folder: &Path) -> Result<()> {
    let nearest = folder.ancestors().find(|path| path.exists()).unwrap_or(folder);
    if !nearest.is_dir() {
        return Err(Error::new(Code::STORAGE, format!("{} is not a folder", nearest.display()))
            .with_hint("move it aside"));
    }
    access(nearest, Access::WRITE_OK | Access::EXEC_OK)
        .map_err(|_| fault(nearest, "cannot be written", "chmod u+rwx"))?;
    if rustix::fs::statvfs(nearest).is_ok_and(|disk| disk.f_blocks > 0 && disk.f_bavail == 0) {
        return Err(fault(nearest, "is on a full disk", "free some space; see df -h"));
    }
    Ok(())
}

fn fault(path: &Path, cause: &str, command: &str) -> Error {
    let path = path.to_string_lossy();
    Error::new(Code::STORAGE, format!("{path} {cause}"))
        .with_hint(format!("{command} {}", shlex::try_quote(&path).unwrap_or_default()))
}
