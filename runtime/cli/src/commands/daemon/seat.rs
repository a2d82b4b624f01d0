//! The file that a running daemon holds locked.
//!
//! The kernel names a lock's holder and drops the lock when that process dies, so no stale process id is ever
//! signalled. The file has the holder's id as a worker, so that its successor can take over its jobs at once.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use mpp_jobs::Id;
use mpp_runtime::{Code, Error, Home, Result, files};
use rustix::fs::{FlockOperation, fcntl_lock};
use rustix::io::Errno;
use rustix::process::{FlockType, Pid, fcntl_getlk};

pub(super) struct Seat {
    path: PathBuf,
    file: File,
}

impl Seat {
    pub(super) fn open(home: &Home, name: &str) -> Result<Self> {
        let folder = home.path().join("daemon");
        files::create_private_dir(&folder)?;
        let path = folder.join(format!("{name}.lock"));
        let file = File::options().read(true).write(true).create(true).truncate(false).open(&path);
        Ok(Self { file: file.map_err(files::failed(&path))?, path })
    }

    pub(super) fn log_path(&self) -> PathBuf {
        self.path.with_extension("log")
    }

    pub(super) fn holder(&self) -> Result<Option<Pid>> {
        let lock = fcntl_getlk(&self.file, &FlockType::WriteLock.into());
        Ok(lock.map_err(|error| self.failed(error))?.and_then(|lock| lock.pid))
    }

    /// Holds it until this process ends, and gives the worker that held it last.
    pub(super) fn take(&self) -> Result<Option<Id>> {
        fcntl_lock(&self.file, FlockOperation::NonBlockingLockExclusive).map_err(|error| {
            match error {
                Errno::AGAIN | Errno::ACCESS => {
                    Error::new(Code::BUSY, "a daemon of that name is already running")
                        .with_hint("mpp daemon status")
                }
                error => self.failed(error),
            }
        })?;
        Ok(io::read_to_string(&self.file).ok().and_then(|id| id.parse().ok()))
    }

    pub(super) fn sign(&self, worker: &Id) -> Result<()> {
        self.file.write_all_at(worker.as_str().as_bytes(), 0).map_err(|error| self.failed(error))
    }

    pub(super) fn wait_until_free(&self) -> Result<()> {
        fcntl_lock(&self.file, FlockOperation::LockShared).map_err(|error| self.failed(error))
    }

    fn failed(&self, error: impl Into<io::Error>) -> Error {
        files::failed(&self.path)(error.into())
    }
}
