//! What MPP adds to Wasmtime's `wasi:filesystem`: a cap on writing, no new links, and no pipes or devices.

use std::sync::Arc;

use bytes::Bytes;
use mpp_core::{Error, Result};
use wasmtime::StoreContextMut;
use wasmtime::component::{Linker, Resource};
use wasmtime_wasi::filesystem::WasiFilesystemView;
use wasmtime_wasi::p2::bindings::filesystem::types::{
    Descriptor, DescriptorFlags, DescriptorType, ErrorCode, HostDescriptor, OpenFlags, PathFlags,
};
use wasmtime_wasi::p2::{
    DynOutputStream, FsResult, OutputStream, Pollable, StreamError, StreamResult,
};

use super::{charge, outside};
use crate::sandbox::{Context, Guest};

/// The version that Wasmtime defines, whose functions are replaced here.
const INTERFACE: &str = "wasi:filesystem/types@0.2.12";
/// What a new file or folder counts as, so that empty ones cannot fill a disk.
pub(super) const ENTRY_COST: usize = 4096;

type File = Resource<Descriptor>;

pub(crate) fn add_to_linker(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    let mut types = linker.allow_shadowing(true).instance(INTERFACE)?;
    macro_rules! replace {
        ($name:literal, |$guest:ident, $($argument:ident: $type:ty),+| $body:expr) => {
            types.func_wrap_async(
                concat!("[method]descriptor.", $name),
                |mut store: StoreContextMut<'_, Guest>, ($($argument,)+): ($($type,)+)| {
                    Box::new(async move {
                        let $guest = store.data_mut();
                        Ok((for_guest(async move { $body }.await)?,))
                    })
                },
            )?
        };
    }
    replace!("open-at", |guest,
                         base: File,
                         follow: PathFlags,
                         path: String,
                         how: OpenFlags,
                         flags: DescriptorFlags| {
        guest.open(base, follow, path, how, flags).await
    });
    replace!("create-directory-at", |guest, base: File, path: String| {
        guest.charge(ENTRY_COST)?;
        guest.filesystem().create_directory_at(base, path).await
    });
    replace!("write", |guest, file: File, bytes: Vec<u8>, offset: u64| {
        guest.charge(bytes.len())?;
        guest.filesystem().write(file, bytes, offset).await
    });
    replace!("set-size", |guest, file: File, size: u64| {
        guest.charge(size.try_into().unwrap_or(usize::MAX))?;
        guest.filesystem().set_size(file, size).await
    });
    replace!("write-via-stream", |guest, file: File, offset: u64| {
        let stream = guest.filesystem().write_via_stream(file, offset)?;
        guest.meter(stream)
    });
    replace!("append-via-stream", |guest, file: File| {
        let stream = guest.filesystem().append_via_stream(file)?;
        guest.meter(stream)
    });
    // The sandbox would not follow a link that leaves the folder, but the owner's other programs would.
    replace!("symlink-at", |guest, _base: File, _target: String, _path: String| {
        FsResult::<()>::Err(
            guest.refuse(Error::denied("a tool may not make symbolic links")).into(),
        )
    });
    linker.allow_shadowing(false);
    Ok(())
}

fn for_guest<T>(result: FsResult<T>) -> wasmtime::Result<Result<T, ErrorCode>> {
    result.map(Ok).or_else(|error| error.downcast().map(Err))
}

impl Guest {
    async fn open(
        &mut self,
        base: File,
        follow: PathFlags,
        path: String,
        how: OpenFlags,
        flags: DescriptorFlags,
    ) -> FsResult<File> {
        use DescriptorType::{Directory, RegularFile, SymbolicLink};
        // Opening a pipe would wait for ever, where no deadline can reach.
        let found =
            self.filesystem().stat_at(Resource::new_borrow(base.rep()), follow, path.clone()).await;
        match found.map(|found| found.type_) {
            Ok(Directory | RegularFile | SymbolicLink) => {}
            Ok(_) => return Err(ErrorCode::Unsupported.into()),
            Err(_) if how.contains(OpenFlags::CREATE) => self.charge(ENTRY_COST)?,
            Err(_) => {}
        }
        let opened = self.filesystem().open_at(base, follow, path.clone(), how, flags).await;
        opened.inspect_err(|error| {
            if error.downcast_ref() == Some(&ErrorCode::NotPermitted) {
                self.refuse(outside(&path));
            }
        })
    }

    fn refuse(&self, error: Error) -> ErrorCode {
        self.context.ledger.note(None, error);
        ErrorCode::NotPermitted
    }

    fn charge(&self, bytes: usize) -> Result<(), ErrorCode> {
        charge(&self.context, bytes).map_err(|error| self.refuse(error))
    }

    fn meter(&mut self, stream: Resource<DynOutputStream>) -> FsResult<Resource<DynOutputStream>> {
        let metered = Metered(self.table.delete(stream)?, Arc::clone(&self.context));
        Ok(self.table.push::<DynOutputStream>(Box::new(metered))?)
    }
}

struct Metered(DynOutputStream, Arc<Context>);

impl Metered {
    fn charge(&self, bytes: &Bytes) -> StreamResult<()> {
        let refuse =
            |error| StreamError::LastOperationFailed(self.1.ledger.note(None, error).into());
        charge(&self.1, bytes.len()).map_err(refuse)
    }
}

#[async_trait::async_trait]
impl OutputStream for Metered {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        self.charge(&bytes)?;
        self.0.write(bytes)
    }

    async fn blocking_write_and_flush(&mut self, bytes: Bytes) -> StreamResult<()> {
        self.charge(&bytes)?;
        self.0.blocking_write_and_flush(bytes).await
    }

    fn flush(&mut self) -> StreamResult<()> {
        self.0.flush()
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        self.0.check_write()
    }

    async fn cancel(&mut self) {
        self.0.cancel().await;
    }
}

#[async_trait::async_trait]
impl Pollable for Metered {
    async fn ready(&mut self) {
        self.0.ready().await;
    }
}
