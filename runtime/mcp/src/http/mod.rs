//! Streamable HTTP. A request carries all that the server needs, so any replica can answer it.

mod access;
mod connections;
mod issuer;
mod oauth;
mod origin;
mod routes;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use mpp_runtime::{Code, Error, Result};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use url::Url;

use self::access::Access;
pub(crate) use self::access::Caller;
pub use self::oauth::OAuth;
use self::oauth::ResourceServer;
use self::origin::Origins;
use crate::handler::{Handler, Transport};
use crate::metrics::Metrics;
use crate::{Secret, Server};

/// How a [`Server`] is reached over HTTP. Replicas that are given the same settings are interchangeable.
#[non_exhaustive]
pub struct HttpSettings {
    /// Opens `/metrics`, and `/mcp` unless there is [`oauth`](Self::oauth).
    pub token: Secret,
    /// Seals approvals.
    pub approval_key: Secret,
    /// The endpoint as clients know it, if a proxy stands before it.
    pub public_url: Option<Url>,
    /// Names or addresses that `Host` may have, beside loopback, the bound address and the public URL's.
    pub hosts: Vec<url::Host>,
    /// Web pages that may call the server from a browser.
    pub origins: Vec<url::Origin>,
    /// Takes an issuer's access tokens in place of the token.
    pub oauth: Option<OAuth>,
    /// How long to go on accepting connections once told to stop, for a load balancer to see `/healthz` fail.
    pub stop_delay: Duration,
}

impl HttpSettings {
    /// For direct clients that hold the token.
    pub fn new(token: Secret, approval_key: Secret) -> Self {
        Self {
            token,
            approval_key,
            public_url: None,
            hosts: Vec::new(),
            origins: Vec::new(),
            oauth: None,
            stop_delay: Duration::ZERO,
        }
    }
}

/// A server whose port is open.
pub struct Listening {
    listener: TcpListener,
    address: SocketAddr,
    router: axum::Router,
    access: Arc<Access>,
    stop_delay: Duration,
    stopping: CancellationToken,
}

impl Server {
    /// Opens the port, and gets the OAuth issuer's keys if there is one.
    pub async fn listen(self, address: SocketAddr, settings: HttpSettings) -> Result<Listening> {
        let cannot_listen = |error| {
            Error::new(Code::NETWORK, format!("cannot listen on {address}: {error}"))
                .with_hint("choose another address or port")
        };
        let listener = connections::bind(address).map_err(cannot_listen)?;
        let address = listener.local_addr().map_err(cannot_listen)?;

        let HttpSettings { token, approval_key, public_url, mut hosts, origins, oauth, stop_delay } =
            settings;
        let resource = public_url.map_or_else(|| issuer::parse_url(&endpoint(address)), Ok)?;
        hosts.extend(resource.host().map(|host| host.to_owned()));
        let oauth = match oauth {
            Some(oauth) => Some(ResourceServer::new(oauth, &resource, &self.runtime).await?),
            None => None,
        };
        let access = Arc::new(Access { token, oauth });

        let (metrics, stopping) = (Arc::new(Metrics::new(self.build)), CancellationToken::new());
        let transport = Transport::Http(Arc::clone(&metrics));
        let handler = Handler::new(self, transport, &approval_key, stopping.clone());
        let origins = Origins { address: address.ip(), hosts, pages: origins };
        let router = routes::router(handler, origins, &access, metrics, &stopping);
        Ok(Listening { listener, address, router, access, stop_delay, stopping })
    }
}

impl Listening {
    /// The MCP endpoint at the bound address.
    pub fn url(&self) -> String {
        endpoint(self.address)
    }

    /// Serves until `stop` resolves, and then until every request that was taken has its answer.
    pub async fn serve(self, stop: impl Future<Output = ()>) {
        let stop = async {
            stop.await;
            self.stopping.cancel();
            tokio::time::sleep(self.stop_delay).await;
        };
        let refresh = async {
            if let Some(oauth) = &self.access.oauth {
                self.stopping.run_until_cancelled(oauth.issuer.keep_keys_fresh()).await;
            }
        };
        tokio::join!(connections::serve(self.listener, self.router, stop), refresh);
    }
}

fn endpoint(address: SocketAddr) -> String {
    format!("http://{address}{}", routes::MCP)
}
