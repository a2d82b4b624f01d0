//! TCP by name, with TLS done by the host. Needs `network = "sockets"` and a tool that is not read-only.

use std::io::{self, Read, Write};
use std::time::{Duration, Instant};

use crate::{Result, sys};

/// An open connection. A read or write that outlasts its time fails with [`io::ErrorKind::TimedOut`].
#[derive(Debug)]
pub struct Connection {
    socket: sys::Socket,
    timeout: Duration,
    deadline: Option<Instant>,
}

impl Connection {
    /// Connects within `timeout`, which then also bounds each read, write and handshake.
    pub fn connect(host: &str, port: u16, timeout: Duration) -> Result<Self> {
        Ok(Self { socket: sys::Socket::connect(host, port, timeout)?, timeout, deadline: None })
    }

    /// Starts TLS, checked against the name that was connected to. Fails if the peer sent bytes that are still unread.
    pub fn start_tls(&mut self) -> Result<()> {
        self.socket.start_tls(self.patience())
    }

    /// Sets how long each read, write or handshake may wait.
    pub fn set_timeout(&mut self, timeout: Duration) {
        self.timeout = timeout;
    }

    /// Sets when all waiting ends, so that a peer that drips bytes cannot hold the connection.
    pub fn set_deadline(&mut self, deadline: Option<Instant>) {
        self.deadline = deadline;
    }

    fn patience(&self) -> Duration {
        self.deadline.map_or(self.timeout, |end| {
            self.timeout.min(end.saturating_duration_since(Instant::now()))
        })
    }
}

impl Read for Connection {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if buffer.is_empty() { Ok(0) } else { self.socket.read(buffer, self.patience()) }
    }
}

impl Write for Connection {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.socket.write(bytes, self.patience())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.socket.flush(self.patience())
    }
}
