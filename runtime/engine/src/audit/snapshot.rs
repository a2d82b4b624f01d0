//! The log as it stood at one moment, to be read while others go on writing.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;

use super::AuditEntry;
use super::entry::Link;
use super::folder::{self, ARCHIVES, Folder};
use super::writer::{PATIENCE, wait};

pub(super) struct Snapshot {
    /// Oldest first.
    pub(super) parts: Vec<Part>,
    pub(super) head: Option<Link>,
    /// How many records rotation has removed.
    pub(super) expired: u64,
}

pub(super) struct Part {
    pub(super) path: PathBuf,
    file: File,
    length: u64,
}

impl Snapshot {
    /// Holds the lock only while it opens the files, which then stay readable whatever rotation does.
    pub(super) fn of(folder: &Folder) -> io::Result<Self> {
        let head = optional(File::open(folder.head()))?;
        if let Some(head) = &head {
            wait(PATIENCE, || head.try_lock_shared())?;
        }
        let archives = optional(folder.archives())?.unwrap_or_default();
        let mut parts = Vec::new();
        for path in archives.iter().map(|&first| folder.archive(first)).chain([folder.current()]) {
            if let Some(file) = optional(File::open(&path))? {
                parts.push(Part { length: file.metadata()?.len(), file, path });
            }
        }
        // With fewer archives than rotation leaves, it has removed none.
        let oldest = archives.first().filter(|_| archives.len() >= ARCHIVES);
        Ok(Self {
            parts,
            head: head.as_ref().map(folder::read_head).transpose()?.flatten(),
            expired: oldest.map_or(0, |first| first.saturating_sub(1)),
        })
    }

    pub(super) fn last(&self, count: usize) -> io::Result<Vec<AuditEntry>> {
        let mut entries = Vec::new();
        for part in self.parts.iter().rev() {
            let wanted = count - entries.len();
            if wanted == 0 {
                break;
            }
            let lines = part.lines().collect::<io::Result<Vec<_>>>()?;
            entries
                .extend(lines.iter().rev().flat_map(|line| AuditEntry::parse(line)).take(wanted));
        }
        entries.reverse();
        Ok(entries)
    }
}

impl Part {
    /// Each with its line feed, if it has one.
    pub(super) fn lines(&self) -> impl Iterator<Item = io::Result<Vec<u8>>> {
        let mut reader = BufReader::with_capacity(64 << 10, (&self.file).take(self.length));
        std::iter::from_fn(move || {
            let mut line = Vec::new();
            let read = reader.read_until(b'\n', &mut line);
            read.map(|length| (length > 0).then_some(line)).transpose()
        })
    }
}

fn optional<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}
