//! The log's files: `current.jsonl`, the archives that it becomes, and `head`.
//!
//! `head` names a recent record, so that a cut end shows. It is also the lock on the other files.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::PathBuf;

use super::entry::Link;

pub(super) const ARCHIVES: usize = 7;
const MAX_HEAD: usize = 256;

pub(super) struct Folder(pub(super) PathBuf);

impl Folder {
    pub(super) fn head(&self) -> PathBuf {
        self.0.join("head")
    }

    pub(super) fn current(&self) -> PathBuf {
        self.0.join("current.jsonl")
    }

    /// An archive is named after its first record.
    pub(super) fn archive(&self, first: u64) -> PathBuf {
        self.0.join(format!("{first:012}.jsonl"))
    }

    /// The number of each archive's first record, oldest first.
    pub(super) fn archives(&self) -> io::Result<Vec<u64>> {
        let mut archives = Vec::new();
        for entry in fs::read_dir(&self.0)? {
            let path = entry?.path();
            let first = path.file_stem().and_then(|stem| stem.to_str()?.parse().ok());
            archives.extend(first.filter(|&first| self.archive(first) == path));
        }
        archives.sort_unstable();
        Ok(archives)
    }

    /// Makes the current file an archive, and removes the oldest.
    pub(super) fn rotate(&self) -> io::Result<()> {
        let mut line = Vec::new();
        BufReader::new(File::open(self.current())?).read_until(b'\n', &mut line)?;
        let mut archives = self.archives()?;
        // Whatever a damaged file says, it must not replace an archive.
        let unused = archives.last().map_or(1, |newest| newest.saturating_add(1));
        let first = Link::parse(&line).unwrap_or_default().seq.max(unused);
        fs::rename(self.current(), self.archive(first))?;
        archives.push(first);
        let mut expired = archives.iter().rev().skip(ARCHIVES);
        expired.try_for_each(|&first| fs::remove_file(self.archive(first)))
    }
}

/// Opens a file that only its owner may read, making it if need be.
pub(super) fn private() -> fs::OpenOptions {
    let mut options = File::options();
    options.read(true).create(true).mode(0o600);
    options
}

/// What an open `head` says, if anything.
pub(super) fn read_head(head: &File) -> io::Result<Option<Link>> {
    let mut text = [0; MAX_HEAD];
    let length = head.read_at(&mut text, 0)?;
    Ok(text[..length].split(|&byte| byte == b'\n').next().and_then(Link::parse))
}

/// The end of a file.
pub(super) struct Tail {
    /// From its last whole line.
    pub(super) link: Option<Link>,
    /// What follows that line.
    pub(super) unfinished: Vec<u8>,
}

impl Tail {
    pub(super) fn of(file: &File, length: u64) -> io::Result<Self> {
        let mut window = 1024;
        loop {
            let mut bytes = vec![0; length.min(window) as usize];
            file.read_exact_at(&mut bytes, length.saturating_sub(window))?;
            let mut lines = bytes.rsplitn(3, |&byte| byte == b'\n');
            let (unfinished, last) = (lines.next().unwrap_or_default(), lines.next());
            if lines.next().is_some() || window >= length {
                return Ok(Self {
                    link: last.and_then(Link::parse),
                    unfinished: unfinished.into(),
                });
            }
            window *= 8;
        }
    }
}
