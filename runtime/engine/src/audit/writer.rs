//! Appends to the log, in turn with other processes.
//!
//! A record costs four system calls: lock, see that the file is as this process left it, write, unlock.

use std::fs::{DirBuilder, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt};
use std::thread;
use std::time::{Duration, Instant};

use super::CallSummary;
use super::entry::Link;
use super::folder::{self, Folder, Tail, private};

/// How long to wait for the lock, which a suspended process could hold for ever.
pub(super) const PATIENCE: Duration = Duration::from_secs(5);
/// In a burst of calls, the files are opened anew, and the head brought up to date, only this often.
pub(super) const REFRESH: Duration = Duration::from_millis(10);

#[derive(Default)]
pub(super) struct Writer {
    files: Option<Files>,
    /// The last record that this process knows of.
    last: Link,
    /// When the head was last written, and the record that it named.
    head: Option<(Instant, Link)>,
    lost: u64,
    failing: bool,
}

/// Dropping these releases the lock.
struct Files {
    head: File,
    current: File,
    length: u64,
}

impl Writer {
    /// Appends a record, or counts it as lost. Of a run of failures, only the first is an error.
    pub(super) fn append(
        &mut self,
        folder: &Folder,
        file_size: u64,
        call: &CallSummary,
    ) -> io::Result<()> {
        let result = self.try_append(folder, file_size, call);
        let already_reported = std::mem::replace(&mut self.failing, result.is_err());
        if already_reported { Ok(()) } else { result }
    }

    fn try_append(
        &mut self,
        folder: &Folder,
        file_size: u64,
        call: &CallSummary,
    ) -> io::Result<()> {
        let due = self.head.is_none_or(|(written, _)| written.elapsed() >= REFRESH);
        // The owner may have moved the folder aside.
        self.files.take_if(|_| due);
        let written = self.resume(folder, file_size).and_then(|files| self.write(files, call));
        let files = written.inspect_err(|_| self.lost += 1)?;
        if due {
            self.write_head(&files)?;
        }
        files.head.unlock()?;
        self.files = Some(files);
        Ok(())
    }

    fn write(&mut self, mut files: Files, call: &CallSummary) -> io::Result<Files> {
        let (line, link) = self.last.extend(call, self.lost)?;
        if let Err(error) = files.current.write_all(&line) {
            // If this fails too, the next writer removes the piece.
            let _ = files.current.set_len(files.length);
            return Err(error);
        }
        files.length += line.len() as u64;
        (self.last, self.lost) = (link, 0);
        Ok(files)
    }

    fn write_head(&mut self, files: &Files) -> io::Result<()> {
        files.head.write_all_at(self.last.as_head().as_bytes(), 0)?;
        self.head = Some((Instant::now(), self.last));
        Ok(())
    }

    /// Takes the lock, and gives a file with room that ends in `self.last`.
    fn resume(&mut self, folder: &Folder, file_size: u64) -> io::Result<Files> {
        let patience = if self.failing { Duration::ZERO } else { PATIENCE };
        if let Some(files) = self.files.take().filter(|files| files.length < file_size) {
            wait(patience, || files.head.try_lock())?;
            if files.are_unchanged()? {
                return Ok(files);
            }
        }
        let open_head = || private().write(true).open(folder.head());
        let head = open_head().or_else(|_| {
            DirBuilder::new().recursive(true).mode(0o700).create(&folder.0)?;
            open_head()
        })?;
        wait(patience, || head.try_lock())?;
        let (mut current, mut length) = self.open_current(folder, &head)?;
        if length >= file_size {
            folder.rotate()?;
            (current, length) = self.open_current(folder, &head)?;
        }
        Ok(Files { head, current, length })
    }

    /// Finds where the chain ends, and mends what a writer that was killed left there.
    fn open_current(&mut self, folder: &Folder, head: &File) -> io::Result<(File, u64)> {
        let mut current = private().append(true).open(folder.current())?;
        let mut length = current.metadata()?.len();
        let Tail { mut link, unfinished } = Tail::of(&current, length)?;
        if let Some(whole) = Link::parse(&unfinished) {
            current.write_all(b"\n")?;
            (link, length) = (Some(whole), length + 1);
        } else if !unfinished.is_empty() {
            length -= unfinished.len() as u64;
            current.set_len(length)?;
            self.lost += 1;
        }
        if length == 0
            && let Some(&newest) = folder.archives()?.last()
        {
            let archive = File::open(folder.archive(newest))?;
            link = Tail::of(&archive, archive.metadata()?.len())?.link;
        }
        // The head wins unless it is behind, so that new records do not hide a cut or forged end.
        let known = link.into_iter().chain(folder::read_head(head)?);
        self.last = known.max_by_key(|link| link.seq).unwrap_or_default();
        Ok((current, length))
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        if self.head.is_some_and(|(_, named)| named != self.last)
            && let Some(files) = self.files.take()
            && files.head.try_lock().is_ok()
            && files.are_unchanged().unwrap_or(false)
        {
            // A head that is a few records behind is still true.
            let _ = self.write_head(&files);
        }
    }
}

impl Files {
    fn are_unchanged(&self) -> io::Result<bool> {
        let now = self.current.metadata()?;
        Ok(now.len() == self.length && now.nlink() > 0)
    }
}

/// Tries for a lock until it is free, or for so long.
pub(super) fn wait(
    patience: Duration,
    try_lock: impl Fn() -> Result<(), TryLockError>,
) -> io::Result<()> {
    let mut since = None;
    loop {
        match try_lock() {
            Err(TryLockError::WouldBlock) => {}
            done => return Ok(done?),
        }
        let waited = since.get_or_insert_with(Instant::now).elapsed();
        if waited >= patience {
            return Err(io::Error::other("another process keeps the log locked"));
        }
        thread::sleep(waited.min(Duration::from_millis(1)));
    }
}
