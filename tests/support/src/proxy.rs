//! An HTTP proxy on loopback that tunnels only to loopback.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use crate::{Listening, listen};

/// Answers CONNECT by joining the client to that port of 127.0.0.1, whatever the name.
pub struct Proxy {
    heads: Arc<Mutex<Vec<String>>>,
    listening: Listening,
}

impl Proxy {
    /// Starts one.
    pub fn start() -> Self {
        let heads = Arc::<Mutex<Vec<String>>>::default();
        let shared = Arc::clone(&heads);
        let listening = listen(move |client| {
            let heads = Arc::clone(&shared);
            async move { drop(tunnel(client, &heads).await) }
        });
        Self { heads, listening }
    }

    /// `http://127.0.0.1:PORT`.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.listening.port)
    }

    /// The request line and headers of each request so far.
    pub fn requests(&self) -> Vec<String> {
        self.heads.lock().clone()
    }
}

async fn tunnel(client: TcpStream, heads: &Mutex<Vec<String>>) -> std::io::Result<()> {
    let (mut client, mut head) = (BufReader::new(client), String::new());
    while !head.ends_with("\r\n\r\n") && client.read_line(&mut head).await? > 0 {}
    heads.lock().push(head.clone());
    let port =
        head.split(' ').nth(1).and_then(|target| target.rsplit(':').next()?.parse::<u16>().ok());
    let mut server =
        TcpStream::connect(("127.0.0.1", port.ok_or(std::io::ErrorKind::InvalidData)?)).await?;
    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
    tokio::io::copy_bidirectional(&mut client, &mut server).await.map(drop)
}
