//! Opens connections: one lookup, the private-address rule, and then the address or the proxy.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::task::{Context, Poll};
use std::{future, io, vec};

use http::{HeaderValue, Uri};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::dns::Name;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use mpp_core::{Code, Destination, Error, NetworkPolicy, Result};
use tokio::net::TcpStream;
use tower_service::Service;
use url::Host;

use super::link::Stream;
use super::network_error;
use super::tls::{Authorities, handshake};

/// HTTP proxies, as `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` give them.
#[derive(Clone, Default)]
pub struct Proxies {
    /// For HTTPS and raw TCP.
    pub https: Option<String>,
    /// For plain HTTP.
    pub http: Option<String>,
    /// Hosts to reach directly, separated by commas.
    pub except: Option<String>,
}

impl Proxies {
    /// The policy's proxy, if it names one, comes before the environment's.
    pub(crate) fn under(&self, policy: &NetworkPolicy) -> Self {
        let choose = |given: &Option<String>| policy.proxy.clone().or_else(|| given.clone());
        Self { https: choose(&self.https), http: choose(&self.http), except: self.except.clone() }
    }
}

/// How the owner's machine reaches the network.
pub(crate) struct Dialer {
    /// A bad proxy fails each connection, and nothing else: traffic must never go around it.
    proxies: Result<Matcher>,
    authorities: Authorities,
    pub(super) user_agent: HeaderValue,
}

impl Dialer {
    pub(crate) fn new(policy: &NetworkPolicy, environment: &Proxies) -> Result<Self> {
        let Proxies { https, http, except } = environment.under(policy);
        let proxies =
            Matcher::builder().https(https.unwrap_or_default()).http(http.unwrap_or_default());
        let user_agent =
            policy.user_agent.as_deref().unwrap_or(concat!("mpp/", env!("CARGO_PKG_VERSION")));
        Ok(Self {
            proxies: proxies.no(except.unwrap_or_default()).build_strict().map_err(|_| bad_proxy()),
            authorities: Authorities::new(&policy.ca_files)?,
            user_agent: user_agent
                .parse()
                .map_err(|_| Error::invalid("user_agent in config.toml cannot be a header"))?,
        })
    }

    pub(crate) fn tls_config(&self) -> Result<rustls::ClientConfig> {
        self.authorities.client_config()
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.proxies.as_ref().map(drop).map_err(Clone::clone)
    }

    /// `scheme` chooses the proxy.
    pub(crate) async fn connect(
        &self,
        destination: &Destination<'_>,
        scheme: &str,
    ) -> Result<TcpStream> {
        let target = format!("{}:{}", destination.host(), destination.port());
        let uri: Uri = format!("{scheme}://{target}")
            .parse()
            .map_err(|_| Error::invalid("that is not a host name"))?;
        let proxy = self.proxies.as_ref().map_err(Clone::clone)?.intercept(&uri);
        let answers = resolve(destination).await;
        if let Some(proxy) = proxy {
            destination.screen_for_proxy(&answers.unwrap_or_default())?;
            return tunnel(&proxy, uri)
                .await
                .map_err(|error| error.about(format_args!("the proxy cannot reach {target}")));
        }
        let unresolved = |error| {
            Error::new(Code::NETWORK, format!("cannot resolve {}: {error}", destination.host()))
        };
        let addresses = destination.screen(&answers.map_err(unresolved)?)?;
        let stream = connector(Screened(addresses)).call(uri).await;
        Ok(stream
            .map_err(|error| {
                network_error(&error).about(format_args!("cannot connect to {target}"))
            })?
            .into_inner())
    }

    pub(crate) async fn start_tls(&self, plain: Stream, host: &Host) -> Result<Stream> {
        Ok(Box::new(handshake(Arc::new(self.tls_config()?), plain, host).await?))
    }
}

pub(crate) async fn resolve(destination: &Destination<'_>) -> io::Result<Vec<IpAddr>> {
    Ok(match destination.host() {
        Host::Domain(name) => {
            tokio::net::lookup_host((name.as_str(), 0)).await?.map(|address| address.ip()).collect()
        }
        Host::Ipv4(address) => vec![(*address).into()],
        Host::Ipv6(address) => vec![(*address).into()],
    })
}

async fn tunnel(proxy: &Intercept, target: Uri) -> Result<TcpStream> {
    if proxy.uri().scheme_str() != Some("http") {
        return Err(bad_proxy());
    }
    let resolver = hyper_util::client::legacy::connect::dns::GaiResolver::new();
    let mut tunnel = Tunnel::new(proxy.uri().clone(), connector(resolver));
    if let Some(credentials) = proxy.basic_auth() {
        tunnel = tunnel.with_auth(credentials.clone());
    }
    Ok(tunnel.call(target).await.map_err(|error| network_error(&error))?.into_inner())
}

/// The address is left out, since it may hold a password.
fn bad_proxy() -> Error {
    Error::new(
        Code::NETWORK,
        "the proxy in config.toml, HTTPS_PROXY or HTTP_PROXY is not of the form http://HOST:PORT",
    )
}

fn connector<R>(resolver: R) -> HttpConnector<R> {
    let mut connector = HttpConnector::new_with_resolver(resolver);
    connector.enforce_http(false);
    connector.set_nodelay(true);
    connector
}

/// Answers the connector's lookup with the addresses that passed, so that there is no second one.
#[derive(Clone)]
struct Screened(Vec<SocketAddr>);

impl Service<Name> for Screened {
    type Response = vec::IntoIter<SocketAddr>;
    type Error = io::Error;
    type Future = future::Ready<io::Result<Self::Response>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, _: Name) -> Self::Future {
        future::ready(Ok(self.0.clone().into_iter()))
    }
}
