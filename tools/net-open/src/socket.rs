//! What the tools on TCP share: a peer's address, one deadline, and errors.

use std::net::Ipv6Addr;
use std::time::{Duration, Instant};
use std::{fmt, io};

use mpp_sdk::tcp::Connection;
use mpp_sdk::{Error, Result, Url, context};
use url::Host;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
/// What is kept of the call's time for replying.
const WRAP_UP: Duration = Duration::from_millis(250);
/// How much is read from a peer unless the caller says otherwise.
pub(crate) const DEFAULT_MAX_BYTES: usize = 1 << 20;

/// A host and port, and whether TLS starts at once. It displays as a URL.
pub(crate) struct Peer {
    host: Host,
    port: u16,
    tls: bool,
}

impl Peer {
    pub(crate) fn new(host: &str, port: u16, tls: bool) -> Result<Self> {
        let parsed = host.parse::<Ipv6Addr>().map(Host::Ipv6).or_else(|_| Host::parse(host));
        let invalid = |_| {
            Error::invalid_input(format!("`{host:.200}` is not a host name or an IP address"))
                .with_hint("leave out any scheme or path")
        };
        Ok(Self { host: parsed.map_err(invalid)?, port, tls })
    }

    /// From `host` or `host:port`.
    pub(crate) fn parse(address: &str, usual_port: u16, tls: bool) -> Result<Self> {
        let split = address.rsplit_once(':').filter(|_| address.parse::<Ipv6Addr>().is_err());
        let (host, port) = split
            .and_then(|(host, port)| Some((host, port.parse().ok()?)))
            .unwrap_or((address, usual_port));
        Self::new(host, port, tls)
    }

    /// The server of an `http:`, `https:`, `ws:` or `wss:` URL.
    pub(crate) fn of_url(url: &Url, tls: bool) -> Result<Self> {
        Self::new(url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or(0), tls)
    }

    /// Every wait on the connection ends at `deadline`.
    pub(crate) fn connect(&self, deadline: Instant) -> Result<Connection> {
        let time = deadline.saturating_duration_since(Instant::now());
        let mut connection = Connection::connect(&self.host.to_string(), self.port, time)?;
        connection.set_deadline(Some(deadline));
        if self.tls {
            connection.start_tls()?;
        }
        Ok(connection)
    }
}

impl fmt::Display for Peer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}:{}", if self.tls { "tls" } else { "tcp" }, self.host, self.port)
    }
}

/// When the caller's time is up, or just before the call's is.
pub(crate) fn deadline(timeout_ms: Option<u64>) -> Instant {
    let left = context::time_left();
    let wanted = timeout_ms.map_or(DEFAULT_TIMEOUT, Duration::from_millis);
    Instant::now() + wanted.min(left - WRAP_UP.min(left / 2))
}

/// Why reading or writing failed.
pub(crate) fn failure(cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::TimedOut => Error::new("request_timeout", "the peer took too long"),
        io::ErrorKind::UnexpectedEof => {
            Error::new("network", "the peer closed the connection early")
        }
        _ => Error::new("network", cause.to_string()),
    }
}
