//! The home folder: what the owner installed, trusts and keeps secret.

mod keys;
mod record;
mod revocation;
mod secrets;
mod trust;

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use mpp_core::{ByteSize, Code, Error, Policy, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(crate) use self::record::{Installed, Publisher, Record};
pub use self::record::{Pin, Source};
pub use self::revocation::Revocation;
pub(crate) use self::trust::Trust;
pub use self::trust::TrustedKey;
use crate::AuditLog;
use crate::files::{self, Readers, failed};

/// The version of every JSON file in the home.
const FORMAT: u32 = 1;
const MAX_FILE: ByteSize = ByteSize::mb(64);

/// A user's MPP folder. Its files change by atomic rename under a lock, so readers need none.
#[derive(Clone, Debug)]
pub struct Home {
    root: PathBuf,
}

/// Differs after any change to the packages, the trust or the policy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stamp {
    changes: u64,
    policy: Option<(u64, u64, i64, i64)>,
}

/// Reads a home's [`Stamp`] with two system calls, which every tool call can afford.
pub(crate) struct Watch {
    lock: PathBuf,
    policy: PathBuf,
}

impl Watch {
    pub(crate) fn stamp(&self) -> Stamp {
        Stamp {
            changes: fs::metadata(&self.lock).map_or(0, |lock| lock.len()),
            policy: fs::metadata(&self.policy)
                .ok()
                .map(|file| (file.ino(), file.len(), file.ctime(), file.ctime_nsec())),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u32,
    #[serde(flatten)]
    content: T,
}

impl Home {
    /// The home in this folder, which is made when something is first stored.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into() }
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        &self.root
    }

    /// The owner's `config.toml`.
    pub fn policy_path(&self) -> PathBuf {
        self.root.join("config.toml")
    }

    /// The owner's policy. Relative `ca_files` start from the home.
    pub fn policy(&self) -> Result<Policy> {
        let path = self.policy_path();
        let bytes = files::read_optional(&path, MAX_FILE)?.unwrap_or_default();
        let mut policy = Policy::parse(&bytes).map_err(|error| error.about(path.display()))?;
        for file in &mut policy.network.ca_files {
            *file = self.root.join(&*file);
        }
        Ok(policy)
    }

    /// The log of the calls made with this home.
    pub fn audit_log(&self) -> AuditLog {
        AuditLog::new(self.root.join("audit"))
    }

    /// Runs `edit` while no other process changes the home, and tells running runtimes to look again.
    pub fn change<T>(&self, edit: impl FnOnce() -> Result<T>) -> Result<T> {
        files::create_private_dir(&self.root)?;
        let path = self.lock_path();
        let lock = File::options().create(true).append(true).open(&path).map_err(failed(&path))?;
        lock.lock().map_err(failed(&path))?;
        // The lock's length counts changes. It grows before the edit too, in case this process is killed.
        let announce = || lock.set_len(lock.metadata()?.len() + 1);
        announce().map_err(failed(&path))?;
        let result = edit();
        announce().map_err(failed(&path))?;
        result
    }

    /// Reads one of the home's versioned JSON files, by its path within the home.
    pub fn load<T: DeserializeOwned>(&self, file: impl AsRef<Path>) -> Result<Option<T>> {
        let path = self.root.join(file);
        let Some(bytes) = files::read_optional(&path, MAX_FILE)? else { return Ok(None) };
        let unreadable = |cause: String| Error::new(Code::STORAGE, cause).about(path.display());
        let damaged =
            |error: serde_json::Error| unreadable(format!("the file is damaged: {error}"));
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        match serde_json::from_slice::<Header>(&bytes).map_err(damaged)?.format {
            FORMAT => {
                Ok(Some(serde_json::from_slice::<Versioned<T>>(&bytes).map_err(damaged)?.content))
            }
            other => Err(unreadable(format!("this mpp does not know format {other}"))
                .with_hint("upgrade mpp")),
        }
    }

    /// Writes a struct as one of the home's versioned JSON files. Call it inside [`Home::change`].
    pub fn store<T: Serialize>(&self, file: impl AsRef<Path>, content: &T) -> Result<()> {
        let path = self.root.join(file);
        let json = serde_json::to_vec_pretty(&Versioned { format: FORMAT, content });
        let json = zeroize::Zeroizing::new(json.map_err(|error| failed(&path)(error.into()))?);
        // A file that could not be loaded again would stop every package.
        MAX_FILE.admit(path.display(), json.len())?;
        files::create_private_dir(path.parent().unwrap_or(&self.root))?;
        files::write(&path, &json, Readers::Owner)
    }

    pub(crate) fn watch(&self) -> Watch {
        Watch { lock: self.lock_path(), policy: self.policy_path() }
    }

    fn lock_path(&self) -> PathBuf {
        self.root.join("lock")
    }
}
