//! One grant's pool of HTTP/1.1 and HTTP/2 connections.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use futures::future::BoxFuture;
use http::Uri;
use http_body_util::Full;
use hyper_util::client::legacy::connect::{Connected, Connection};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use mpp_core::{ByteSize, Error, Grant, Result};
use rustls::ClientConfig;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio_rustls::client::TlsStream;
use tokio_util::either::Either;

use super::tls::handshake;
use super::{Dialer, parse_url};

pub(crate) type Client = hyper_util::client::legacy::Client<Connector, Full<Bytes>>;

const MAX_RESPONSE_HEADERS: ByteSize = ByteSize::kb(64);

pub(super) fn new(grant: &Arc<Grant>, dialer: &Arc<Dialer>) -> Result<Client> {
    let mut tls = dialer.tls_config()?;
    tls.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
    let connector =
        Connector { grant: Arc::clone(grant), dialer: Arc::clone(dialer), tls: tls.into() };
    Ok(hyper_util::client::legacy::Client::builder(TokioExecutor::new())
        .pool_timer(TokioTimer::new())
        .pool_idle_timeout(Duration::from_secs(30))
        .pool_max_idle_per_host(32)
        .http2_max_header_list_size(MAX_RESPONSE_HEADERS.0 as u32)
        .build(connector))
}

/// Every new connection passes through here, and so through the grant.
#[derive(Clone)]
pub(crate) struct Connector {
    grant: Arc<Grant>,
    dialer: Arc<Dialer>,
    tls: Arc<ClientConfig>,
}

impl tower_service::Service<Uri> for Connector {
    type Response = TokioIo<Transport>;
    type Error = Error;
    type Future = BoxFuture<'static, Result<Self::Response>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, origin: Uri) -> Self::Future {
        let Self { grant, dialer, tls } = self.clone();
        Box::pin(async move {
            let origin = parse_url(&origin.to_string())?;
            let destination = grant.destination(&origin)?;
            let tcp = dialer.connect(&destination, origin.scheme()).await?;
            Ok(TokioIo::new(Transport(match origin.scheme() {
                "http" => Either::Left(tcp),
                _ => Either::Right(Box::new(handshake(tls, tcp, destination.host()).await?)),
            })))
        })
    }
}

pub(crate) struct Transport(Either<TcpStream, Box<TlsStream<TcpStream>>>);

impl Connection for Transport {
    fn connected(&self) -> Connected {
        match &self.0 {
            Either::Right(tls) if tls.get_ref().1.alpn_protocol() == Some(b"h2") => {
                Connected::new().negotiated_h2()
            }
            _ => Connected::new(),
        }
    }
}

impl AsyncRead for Transport {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        // Many servers end a body by closing with no TLS alert, as browsers allow. HTTP's own framing
        // still catches a body that is shorter than it was said to be.
        match Pin::new(&mut self.0).poll_read(cx, buffer) {
            Poll::Ready(Err(error)) if error.kind() == io::ErrorKind::UnexpectedEof => {
                Poll::Ready(Ok(()))
            }
            read => read,
        }
    }
}

impl AsyncWrite for Transport {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.0).poll_write(cx, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_shutdown(cx)
    }
}
