//! A TCP connection as a pair of WASI streams, whose transport can turn into TLS beneath them.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker, ready};

use bytes::{Buf, Bytes, BytesMut};
use mpp_core::{ByteSize, Code, Error, Result};
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_util::io::poll_read_buf;
use wasmtime_wasi::p2::{InputStream, OutputStream, Pollable, StreamError, StreamResult};

use super::network_error;
use crate::ledger::{InFlight, Ledger};

const BUFFER: ByteSize = ByteSize::kb(64);

pub(crate) trait Duplex: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Duplex for T {}
pub(crate) type Stream = Box<dyn Duplex>;

/// It moves bytes only while the guest waits on it, so that nothing reads ahead of a STARTTLS.
#[derive(Clone)]
pub(crate) struct Link(Arc<Mutex<State>>);

struct State {
    /// Absent during a handshake, and after one that failed.
    stream: Option<Stream>,
    unread: BytesMut,
    received: usize,
    /// How reading ended, once it has.
    read_end: Option<Result<()>>,
    unsent: Bytes,
    write_error: Option<Error>,
    ledger: Arc<Ledger>,
    limit: ByteSize,
    _in_flight: InFlight,
}

impl Link {
    pub(crate) fn new(
        stream: Stream,
        ledger: Arc<Ledger>,
        limit: ByteSize,
        in_flight: InFlight,
    ) -> Self {
        Self(Arc::new(Mutex::new(State {
            stream: Some(stream),
            unread: BytesMut::new(),
            received: 0,
            read_end: None,
            unsent: Bytes::new(),
            write_error: None,
            ledger,
            limit,
            _in_flight: in_flight,
        })))
    }

    pub(crate) fn input(&self) -> Box<dyn InputStream> {
        Box::new(Input(self.clone()))
    }

    pub(crate) fn output(&self) -> Box<dyn OutputStream> {
        Box::new(Output(self.clone()))
    }

    pub(crate) async fn upgrade<F: Future<Output = Result<Stream>>>(
        &self,
        wrap: impl FnOnce(Stream) -> F,
    ) -> Result<()> {
        poll_fn(|cx| self.0.lock().poll_send(cx)).await;
        let plain = {
            let mut state = self.0.lock();
            // Those bytes came in the clear, and must not pass for part of the encrypted stream.
            if !state.unread.is_empty() {
                return Err(Error::new(
                    Code::NETWORK,
                    "the peer sent data that was not read before TLS started",
                ));
            }
            state.stream.take().ok_or_else(closed)?
        };
        let encrypted = wrap(plain).await?;
        self.0.lock().stream = Some(encrypted);
        Ok(())
    }
}

impl State {
    /// Ready when there is something to read, or reading has ended.
    fn poll_receive(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        // A guest may wait for an answer to what it has not flushed.
        let _ = self.poll_send(cx);
        if !self.unread.is_empty() || self.read_end.is_some() {
            return Poll::Ready(());
        }
        self.unread.reserve(BUFFER.0);
        let read = match &mut self.stream {
            Some(stream) => ready!(poll_read_buf(Pin::new(stream), cx, &mut self.unread)),
            None => Err(std::io::Error::other(closed())),
        };
        self.read_end = match read {
            Ok(0) => Some(Ok(())),
            Ok(count) => {
                self.received += count;
                let admitted = self.limit.admit("what the connection received", self.received);
                admitted.err().map(|error| Err(self.ledger.note(None, error)))
            }
            // The protocol above frames its own messages, and many servers close with no TLS alert.
            Err(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => Some(Ok(())),
            Err(error) => Some(Err(network_error(&error))),
        };
        Poll::Ready(())
    }

    /// Ready when everything written has been sent, or sending has failed.
    fn poll_send(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        if self.write_error.is_none() {
            self.write_error = ready!(self.poll_drain(cx)).err().map(|error| network_error(&error));
        }
        Poll::Ready(())
    }

    fn poll_drain(&mut self, cx: &mut Context<'_>) -> Poll<std::io::Result<()>> {
        let stream = self.stream.as_mut().ok_or_else(|| std::io::Error::other(closed()))?;
        while !self.unsent.is_empty() {
            match ready!(Pin::new(&mut *stream).poll_write(cx, &self.unsent))? {
                0 => return Poll::Ready(Err(std::io::ErrorKind::WriteZero.into())),
                count => self.unsent.advance(count),
            }
        }
        Pin::new(stream).poll_flush(cx)
    }
}

struct Input(Link);

impl InputStream for Input {
    fn read(&mut self, size: usize) -> StreamResult<Bytes> {
        let mut state = self.0.0.lock();
        let _ = state.poll_receive(&mut Context::from_waker(Waker::noop()));
        match &state.read_end {
            Some(Err(error)) => Err(failed(error.clone())),
            Some(Ok(())) => Err(StreamError::Closed),
            None => {
                let count = size.min(state.unread.len());
                Ok(state.unread.split_to(count).freeze())
            }
        }
    }
}

#[async_trait::async_trait]
impl Pollable for Input {
    async fn ready(&mut self) {
        poll_fn(|cx| self.0.0.lock().poll_receive(cx)).await;
    }
}

struct Output(Link);

impl OutputStream for Output {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        {
            let mut state = self.0.0.lock();
            if !state.unsent.is_empty() || bytes.len() > BUFFER.0 {
                return Err(StreamError::trap("it wrote more than check-write allowed"));
            }
            state
                .ledger
                .send(bytes.len())
                .map_err(|error| failed(state.ledger.note(None, error)))?;
            state.unsent = bytes;
        }
        self.flush()
    }

    fn flush(&mut self) -> StreamResult<()> {
        self.check_write().map(drop)
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        let mut state = self.0.0.lock();
        let sent = state.poll_send(&mut Context::from_waker(Waker::noop())).is_ready();
        state
            .write_error
            .clone()
            .map_or(Ok(if sent { BUFFER.0 } else { 0 }), |error| Err(failed(error)))
    }
}

#[async_trait::async_trait]
impl Pollable for Output {
    async fn ready(&mut self) {
        poll_fn(|cx| self.0.0.lock().poll_send(cx)).await;
    }
}

fn closed() -> Error {
    Error::new(Code::NETWORK, "the connection is closed")
}

fn failed(error: Error) -> StreamError {
    StreamError::LastOperationFailed(error.into())
}
