//! Bounded reads, and writes that leave the old file or the new one, whole.

use std::fs::{DirBuilder, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::Path;

use mpp_core::{ByteSize, Code, Error, Result};
use tempfile::NamedTempFile;

/// Who may read a new file.
#[derive(Clone, Copy, Debug)]
pub enum Readers {
    /// Its owner alone.
    Owner,
    /// Whoever the user's umask allows.
    Anyone,
}

/// Turns an I/O error into one that names the file.
pub fn failed(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| {
        let code =
            if error.kind() == io::ErrorKind::NotFound { Code::NOT_FOUND } else { Code::STORAGE };
        Error::new(code, error.to_string()).about(path.display())
    }
}

/// Reads a whole file, and refuses one past `limit` without reading it all.
pub fn read(path: &Path, limit: ByteSize) -> Result<Vec<u8>> {
    let file = File::open(path).map_err(failed(path))?;
    let size = file.metadata().map_err(failed(path))?.len().try_into().unwrap_or(usize::MAX);
    limit.admit(path.display(), size)?;
    // A pipe reports no size, so the limit holds while reading too.
    read_into(Vec::with_capacity(size), file, path, limit)
}

/// As [`read`], from a stream that errors call `name`.
pub fn read_from(stream: impl Read, name: &Path, limit: ByteSize) -> Result<Vec<u8>> {
    read_into(Vec::new(), stream, name, limit)
}

fn read_into(
    mut bytes: Vec<u8>,
    stream: impl Read,
    name: &Path,
    limit: ByteSize,
) -> Result<Vec<u8>> {
    stream.take(limit.0 as u64 + 1).read_to_end(&mut bytes).map_err(failed(name))?;
    limit.admit(name.display(), bytes.len())?;
    Ok(bytes)
}

/// As [`read`], for a file that need not exist.
pub fn read_optional(path: &Path, limit: ByteSize) -> Result<Option<Vec<u8>>> {
    match read(path, limit) {
        Err(error) if error.code == Code::NOT_FOUND => Ok(None),
        result => result.map(Some),
    }
}

/// Replaces a file by atomic rename, durably.
pub fn write(path: &Path, bytes: &[u8], readers: Readers) -> Result<()> {
    stage(path, bytes, readers, |file| file.persist(path))
}

/// As [`write()`], but fails if the file exists.
pub fn write_new(path: &Path, bytes: &[u8], readers: Readers) -> Result<()> {
    stage(path, bytes, readers, |file| file.persist_noclobber(path))
}

/// Makes a folder, and any missing above it, for its owner alone.
pub fn create_private_dir(path: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path).map_err(failed(path))
}

fn stage(
    path: &Path,
    bytes: &[u8],
    readers: Readers,
    publish: impl FnOnce(NamedTempFile) -> Result<File, tempfile::PersistError>,
) -> Result<()> {
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mode = match readers {
        Readers::Owner => 0o600,
        Readers::Anyone => 0o666,
    };
    let steps = || {
        let mut file = tempfile::Builder::new()
            .permissions(Permissions::from_mode(mode))
            .tempfile_in(folder)?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        publish(file)?;
        File::open(folder)?.sync_all()
    };
    steps().map_err(failed(path))
}
