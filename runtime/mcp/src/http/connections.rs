//! Accepts connections, and lets go of them without losing a request.

use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

/// Any more wait in the system's queue, which is as long again.
const MAX_CONNECTIONS: u32 = 4096;
const MAX_HEAD: usize = 64 << 10;
/// For a request's head to arrive. It is longer than proxies keep an idle connection, so that they close first.
const IDLE: Duration = Duration::from_secs(75);
/// Closing an idle connection would lose a request that is already on its way, so it is given this long.
const LINGER: Duration = Duration::from_millis(500);
const AFTER_FAILURE: Duration = Duration::from_millis(50);

pub(super) fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(MAX_CONNECTIONS)
}

pub(super) async fn serve(listener: TcpListener, router: Router, stop: impl Future<Output = ()>) {
    let (connections, closing) = (TaskTracker::new(), CancellationToken::new());
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS as usize));
    let accept = async {
        while let Ok(place) = Arc::clone(&places).acquire_owned().await {
            match listener.accept().await {
                Ok((stream, _)) => {
                    let conversation = converse(stream, router.clone(), closing.clone());
                    connections.spawn(async move { (conversation.await, place) });
                }
                // Most likely out of file descriptors, until a connection ends.
                Err(error) => {
                    tracing::warn!("cannot accept a connection: {error}");
                    sleep(AFTER_FAILURE).await;
                }
            }
        }
    };
    tokio::select! { () = accept => {}, () = stop => {} }

    for stream in close(listener) {
        connections.spawn(converse(stream, router.clone(), closing.clone()));
    }
    connections.close();
    if tokio::time::timeout(LINGER, connections.wait()).await.is_err() {
        closing.cancel();
        connections.wait().await;
    }
}

/// Closes the port, and gives the connections in its queue, which would otherwise be reset.
fn close(listener: TcpListener) -> Vec<TcpStream> {
    let Ok(listener) = listener.into_std() else { return Vec::new() };
    let queued: Vec<_> =
        listener.incoming().map_while(Result::ok).take(MAX_CONNECTIONS as usize).collect();
    drop(listener);
    let adopt = |stream: std::net::TcpStream| {
        stream.set_nonblocking(true)?;
        TcpStream::from_std(stream)
    };
    queued.into_iter().flat_map(adopt).collect()
}

/// A connection's failure is its client's to report.
async fn converse(stream: TcpStream, router: Router, closing: CancellationToken) {
    let _ = stream.set_nodelay(true);
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(IDLE)
        .max_header_size(MAX_HEAD)
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router));
    let mut connection = pin!(connection);
    if closing.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    }
}
