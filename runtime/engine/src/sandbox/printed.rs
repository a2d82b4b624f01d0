//! A guest's standard output and error, which go to the log and nowhere else.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use bytes::Bytes;
use mpp_core::{ByteSize, PackageName, text};
use parking_lot::Mutex;
use tokio::io::AsyncWrite;
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};
use wasmtime_wasi::p2::{OutputStream, Pollable, StreamResult};

/// What one call may log. The rest is dropped, and the guest carries on.
const MAX_PRINTED: ByteSize = ByteSize::kb(64);
const MAX_LINES: usize = 1000;

#[derive(Clone)]
pub(super) struct Printed(Arc<Transcript>);

struct Transcript {
    package: PackageName,
    bytes: Mutex<Vec<u8>>,
}

impl Printed {
    pub(super) fn new(package: PackageName) -> Self {
        Self(Arc::new(Transcript { package, bytes: Mutex::default() }))
    }

    fn append(&self, more: &[u8]) {
        let mut bytes = self.0.bytes.lock();
        let room = MAX_PRINTED.0 - bytes.len();
        bytes.extend(&more[..more.len().min(room)]);
    }
}

impl Drop for Transcript {
    fn drop(&mut self) {
        for line in String::from_utf8_lossy(self.bytes.get_mut())
            .lines()
            .filter(|line| !line.is_empty())
            .take(MAX_LINES)
        {
            tracing::info!("{} printed: {}", self.package, text::printable(line));
        }
    }
}

impl IsTerminal for Printed {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for Printed {
    fn async_stream(&self) -> Box<dyn AsyncWrite + Send + Sync> {
        Box::new(self.clone())
    }

    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(self.clone())
    }
}

impl OutputStream for Printed {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        self.append(&bytes);
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(MAX_PRINTED.0)
    }
}

#[async_trait::async_trait]
impl Pollable for Printed {
    async fn ready(&mut self) {}
}

impl AsyncWrite for Printed {
    fn poll_write(
        self: Pin<&mut Self>,
        _: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.append(bytes);
        Poll::Ready(Ok(bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
