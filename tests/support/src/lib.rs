//! Real parts for tests and benchmarks: TLS servers on loopback, guests, and the `mpp` binary.

#![forbid(unsafe_code)]
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

mod authority;
mod guests;
pub mod mcp;
mod mpp;
mod proxy;
mod running;
mod site;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub use authority::Authority;
pub use guests::{guest, manifest};
pub use mpp::{Mpp, Outcome};
pub use proxy::Proxy;
pub use running::{PATIENCE, Running, eventually};
pub use site::{Body, Received, Reply, Site, reply, streamed};

/// The root of the repository.
pub fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}

/// The folder of the running test's or benchmark's profile, such as `target/release`.
pub fn profile_dir() -> PathBuf {
    let program = std::env::current_exe().unwrap();
    program.ancestors().skip(1).find(|folder| !folder.ends_with("deps")).unwrap().into()
}

/// Where the servers run, so that tests need not be async and a busy test does not stall them.
pub fn servers() -> &'static tokio::runtime::Runtime {
    static SERVERS: LazyLock<tokio::runtime::Runtime> = LazyLock::new(|| {
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build().unwrap()
    });
    &SERVERS
}

/// Listens on a free loopback port, and gives each connection to `serve` until the handle is dropped.
pub fn listen<F>(serve: impl Fn(tokio::net::TcpStream) -> F + Send + 'static) -> Listening
where
    F: Future<Output = ()> + Send + 'static,
{
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let port = listener.local_addr().unwrap().port();
    let task = servers().spawn(async move {
        let listener = tokio::net::TcpListener::from_std(listener).unwrap();
        let mut connections = tokio::task::JoinSet::new();
        while let Ok((stream, _)) = listener.accept().await {
            stream.set_nodelay(true).unwrap();
            connections.spawn(serve(stream));
            while connections.try_join_next().is_some() {}
        }
    });
    Listening { port, task }
}

/// A server that stops when this is dropped.
pub struct Listening {
    /// Its port on 127.0.0.1.
    pub port: u16,
    task: tokio::task::JoinHandle<()>,
}

impl Drop for Listening {
    fn drop(&mut self) {
        self.task.abort();
    }
}
