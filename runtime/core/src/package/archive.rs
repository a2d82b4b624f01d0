//! The ZIP layer: three entries, written the same way every time and read within limits.

use std::io::{Cursor, Read, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipArchive, ZipWriter};

use super::block::BLOCK_LEN;
use super::{Digest, MAX_COMPONENT};
use crate::manifest::MAX_MANIFEST;
use crate::{ByteSize, Error, Result};

pub(super) struct Entry {
    pub(super) name: &'static str,
    limit: ByteSize,
}

pub(super) const MANIFEST: Entry = Entry { name: "mpp.toml", limit: MAX_MANIFEST };
pub(super) const COMPONENT: Entry = Entry { name: "component.wasm", limit: MAX_COMPONENT };
pub(super) const TOOLS: Entry = Entry { name: "tools.json", limit: ByteSize::mb(1) };
const ENTRIES: [Entry; 3] = [MANIFEST, COMPONENT, TOOLS];

/// The record that ends a ZIP, before its comment.
const END_RECORD_LEN: usize = 22;

/// `contents` are in the order manifest, component, tools.
pub(super) fn write(contents: [&[u8]; 3], comment: &str) -> Result<Vec<u8>> {
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Deflated)
        .last_modified_time(DateTime::DEFAULT)
        .system(System::Unix)
        .unix_permissions(0o644);
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (entry, content) in ENTRIES.iter().zip(contents) {
        entry.limit.admit(entry.name, content.len())?;
        zip.start_file(entry.name, options).map_err(malformed)?;
        zip.write_all(content).map_err(malformed)?;
    }
    zip.set_comment(comment).map_err(malformed)?;
    Ok(zip.finish().map_err(malformed)?.into_inner())
}

pub(super) struct Archive<'a>(ZipArchive<Cursor<&'a [u8]>>);

impl<'a> Archive<'a> {
    /// Checks the entries' names and declared sizes, and unpacks nothing.
    pub(super) fn open(bytes: &'a [u8]) -> Result<Self> {
        // Pinned before the library looks, so that `unzip` and MPP cannot see different entries.
        let end_record =
            bytes.len().checked_sub(BLOCK_LEN + END_RECORD_LEN).map(|start| &bytes[start..]);
        if !end_record.is_some_and(|record| record.starts_with(b"PK\x05\x06\0\0\0\0\x03\0\x03\0")) {
            return Err(malformed("it does not end in a directory of three entries"));
        }
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(malformed)?;
        if zip.offset() != 0 || zip.len() != ENTRIES.len() || zip.comment().len() != BLOCK_LEN {
            return Err(malformed("it holds more than a package does"));
        }
        for entry in ENTRIES {
            let file =
                zip.by_name(entry.name).map_err(|error| malformed(error).about(entry.name))?;
            entry.limit.admit(entry.name, file.size().try_into().unwrap_or(usize::MAX))?;
        }
        Ok(Self(zip))
    }

    pub(super) fn read(&mut self, entry: &Entry) -> Result<Vec<u8>> {
        let file = self.0.by_name(entry.name).map_err(malformed)?;
        let declared = file.size();
        let mut content = Vec::with_capacity(declared as usize);
        // One byte past the declared size is enough to catch a header that lies.
        file.take(declared + 1)
            .read_to_end(&mut content)
            .map_err(|error| malformed(error).about(entry.name))?;
        if content.len() as u64 != declared {
            return Err(malformed("its size is not the one declared").about(entry.name));
        }
        Ok(content)
    }

    /// Identifies an entry's content without unpacking it.
    pub(super) fn stored_digest(&mut self, entry: &Entry, bytes: &[u8]) -> Result<Digest> {
        let file = self.0.by_name(entry.name).map_err(malformed)?;
        let stored = file
            .data_start()
            .and_then(|start| bytes.get(start as usize..)?.get(..file.compressed_size() as usize));
        let stored = Digest::of(stored.ok_or_else(|| malformed("an entry runs past its end"))?);
        Ok(Digest::of(format!("{stored} {} {}", file.compression(), file.size())))
    }
}

fn malformed(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("the package's archive is malformed: {cause}"))
}
