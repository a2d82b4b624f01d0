//! Compiled code on disk, keyed by the component's content and the engine's settings.

use std::fs::{self, File, Metadata};
use std::hash::{Hash, Hasher};
use std::io::{self, BufReader, Read};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use mpp_core::{ByteSize, Digest, Error, Result};
use wasmtime::Engine;
use wasmtime::component::Component;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use crate::files::{self, Readers, failed};

/// An entry is Wasmtime's image followed by its XXH3-128.
const CHECKSUM_LEN: u64 = 16;
const EXTENSION: &str = "code1";
const MAX_CACHE: ByteSize = ByteSize::mb(2048);

/// Loads the component's code, or compiles and stores it if its entry is missing or damaged.
pub(super) fn load_or(
    folder: &Path,
    engine: &Engine,
    id: Digest,
    compile: impl FnOnce() -> Result<Component>,
) -> Result<Component> {
    let mut settings = Xxh3Default::new();
    engine.precompile_compatibility_hash().hash(&mut settings);
    let path = folder.join(format!("{id:x}-{:016x}.{EXTENSION}", settings.finish()));

    if let Err(error) = files::create_private_dir(folder) {
        tracing::warn!("compiled code cannot be kept: {error}");
        return compile();
    }
    if !is_private(&fs::metadata(folder).map_err(failed(folder))?) {
        return Err(Error::denied(format!(
            "others can write to {}, which holds native code",
            folder.display()
        ))
        .with_hint("remove that folder, or set MPP_CACHE to one of your own"));
    }
    match load(&path, engine) {
        Ok(component) => return Ok(component),
        Err(error) => {
            tracing::debug!("compiling, since {} cannot be used: {error}", path.display())
        }
    }
    let component = compile()?;
    match store(&path, &component) {
        Ok(()) => prune(folder),
        Err(error) => tracing::warn!("compiled code cannot be kept: {error:#}"),
    }
    Ok(component)
}

fn is_private(file: &Metadata) -> bool {
    file.uid() == rustix::process::geteuid().as_raw() && file.mode() & 0o022 == 0
}

#[expect(unsafe_code, reason = "loading native code is the point of the cache")]
fn load(path: &Path, engine: &Engine) -> wasmtime::Result<Component> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    wasmtime::ensure!(is_private(&metadata), "others can write to it");
    // Read through a small buffer: hashing the mapping would make all of it resident.
    let mut image =
        BufReader::with_capacity(64 << 10, &file).take(metadata.len().saturating_sub(CHECKSUM_LEN));
    let (mut actual, mut recorded) = (Xxh3Default::new(), [0; CHECKSUM_LEN as usize]);
    io::copy(&mut image, &mut actual)?;
    image.into_inner().read_exact(&mut recorded)?;
    wasmtime::ensure!(actual.digest128() == u128::from_le_bytes(recorded), "it is damaged");
    // SAFETY: only this user can write the folder and the file, the checksum shows the file to be what
    // `store` wrote, and entries are only ever replaced whole, by rename, so the mapped one never changes.
    unsafe { Component::deserialize_file(engine, path) }
}

fn store(path: &Path, component: &Component) -> wasmtime::Result<()> {
    let mut image = component.serialize()?;
    image.extend(xxh3_128(&image).to_le_bytes());
    Ok(files::write(path, &image, Readers::Owner)?)
}

/// Removes the entries read longest ago, past the cache's size. Any that stay cost only space.
fn prune(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let entries =
        entries.filter(|path| path.extension().is_some_and(|extension| extension == EXTENSION));
    let mut entries: Vec<_> =
        entries.filter_map(|path| Some((path.metadata().ok()?, path))).collect();
    entries.sort_by_key(|(file, _)| std::cmp::Reverse(file.atime()));
    let mut total = 0;
    for (file, path) in entries {
        total += file.len();
        if total > MAX_CACHE.0 as u64 {
            let _ = fs::remove_file(path);
        }
    }
}
