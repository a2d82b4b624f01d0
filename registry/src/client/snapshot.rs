//! A static registry, as one verified index describes it.

use std::fs;
use std::path::PathBuf;

use mpp_index::{Index, MAX_SHARD, Release, Shard, Slot};
use mpp_runtime::core::{ByteSize, Digest, MAX_PACKAGE, PackageName};
use mpp_runtime::{Code, Home, Result, Source, Verified, files};

use crate::location::{Location, Place};
use crate::transport::Transport;

pub(super) struct Snapshot {
    /// The registry's name in this home.
    pub(super) name: String,
    pub(super) location: Location,
    pub(super) index: Index,
}

/// Where a home keeps the shards that it last read from a registry.
pub(super) fn kept_shards(home: &Home, id: Digest) -> PathBuf {
    home.path().join(format!("registries/{id:x}"))
}

impl Snapshot {
    pub(super) fn source(&self) -> Source {
        Source::Registry(self.name.clone())
    }

    pub(super) async fn releases(
        &self,
        transport: &Transport,
        name: &PackageName,
    ) -> Result<Vec<Release>> {
        let releases = async { self.shard(transport, Slot::of(name)).await?.releases(name) };
        releases.await.map_err(|error| error.about(self.source()))
    }

    pub(super) async fn shard(&self, transport: &Transport, slot: Slot) -> Result<Shard> {
        let Some(&digest) = self.index.shards.get(&slot) else { return Ok(Shard::default()) };
        let folder = kept_shards(transport.runtime.home()?, self.index.id);
        let kept = folder.join(format!("{}.json", slot.0));
        if let Ok(shard) =
            files::read(&kept, MAX_SHARD).and_then(|bytes| Shard::read(&bytes, digest))
        {
            return Ok(shard);
        }
        let bytes = transport.file(&self.location, &Shard::path(digest), MAX_SHARD, None).await?;
        let shard = Shard::read(&bytes, digest)?;
        if matches!(self.location.0, Place::Web(_)) && files::create_private_dir(&folder).is_ok() {
            // Its digest is checked on each read, so a write that fails or tears costs one download.
            let _ = fs::write(kept, bytes);
        }
        Ok(shard)
    }

    /// The file of a release, if it is the very one that the index names.
    pub(super) async fn package(
        &self,
        transport: &Transport,
        name: &PackageName,
        release: &Release,
    ) -> Result<Verified> {
        let download =
            async {
                MAX_PACKAGE.admit(name, release.size)?;
                let (path, size) = (release.path(name), release.size);
                let package =
                    match transport.file(&self.location, &path, ByteSize(size), Some(name)).await {
                        Err(error) if error.code == Code::TOO_LARGE => {
                            Err(release.mismatch(name, &format!("it is longer than {size} bytes")))
                        }
                        Ok(bytes) if bytes.len() < size => Err(release
                            .mismatch(name, &format!("it has {} of {size} bytes", bytes.len()))),
                        bytes => Verified::new(bytes?).map_err(|error| error.about(&path)),
                    }?;
                release.require_describes(name, &package).map(|()| package)
            };
        download.await.map_err(|error| error.about(self.source()))
    }
}
