//! A TCP connection on `mpp:host/tcp`.

use std::io;
use std::time::{Duration, Instant};

use wasip2::io::streams::{InputStream, OutputStream, StreamError};

use super::bindings::mpp::host::tcp;
use super::{Pollable, fault, wait};
use crate::Result;

// The streams come first because a child resource must be dropped before its parent.
#[derive(Debug)]
pub(crate) struct Socket {
    input: InputStream,
    output: OutputStream,
    connection: tcp::Connection,
}

impl Socket {
    pub(crate) fn connect(host: &str, port: u16, timeout: Duration) -> Result<Self> {
        let connection = tcp::connect(host, port, milliseconds(timeout)).map_err(fault)?;
        Ok(Self { input: connection.input(), output: connection.output(), connection })
    }

    pub(crate) fn start_tls(&self, timeout: Duration) -> Result<()> {
        self.connection.start_tls(milliseconds(timeout)).map_err(fault)
    }

    pub(crate) fn read(&self, buffer: &mut [u8], timeout: Duration) -> io::Result<usize> {
        let attempt = || match self.input.read(buffer.len() as u64) {
            Ok(bytes) => Ok(Some(bytes).filter(|bytes| !bytes.is_empty())),
            Err(StreamError::Closed) => Ok(Some(Vec::new())),
            Err(error) => Err(error),
        };
        let bytes = retry(attempt, || self.input.subscribe(), timeout)?;
        buffer[..bytes.len()].copy_from_slice(&bytes);
        Ok(bytes.len())
    }

    pub(crate) fn write(&self, bytes: &[u8], timeout: Duration) -> io::Result<usize> {
        let count = bytes.len().min(self.room(timeout)?);
        self.output.write(&bytes[..count]).map_err(io_error)?;
        Ok(count)
    }

    pub(crate) fn flush(&self, timeout: Duration) -> io::Result<()> {
        self.output.flush().map_err(io_error)?;
        // A stream has no room until its flush has ended.
        self.room(timeout).map(drop)
    }

    fn room(&self, timeout: Duration) -> io::Result<usize> {
        let attempt = || self.output.check_write().map(|room| Some(room).filter(|room| *room > 0));
        Ok(usize::try_from(retry(attempt, || self.output.subscribe(), timeout)?)
            .unwrap_or(usize::MAX))
    }
}

fn retry<T>(
    attempt: impl Fn() -> Result<Option<T>, StreamError>,
    subscribe: impl Fn() -> Pollable,
    timeout: Duration,
) -> io::Result<T> {
    let started = Instant::now();
    loop {
        if let Some(value) = attempt().map_err(io_error)? {
            return Ok(value);
        }
        let left = timeout.checked_sub(started.elapsed()).ok_or(io::ErrorKind::TimedOut)?;
        wait(vec![subscribe()], Some(left));
    }
}

fn io_error(error: StreamError) -> io::Error {
    match error {
        StreamError::Closed => io::ErrorKind::BrokenPipe.into(),
        StreamError::LastOperationFailed(cause) => io::Error::other(cause.to_debug_string()),
    }
}

fn milliseconds(duration: Duration) -> u64 {
    u64::try_from(duration.as_millis()).unwrap_or(u64::MAX)
}
