//! Downloads: through the owner's proxy and authorities, and never past a size or a deadline.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use mpp_runtime::core::ByteSize;
use mpp_runtime::{Code, Error, Proxies, Result, Runtime, files, network_error};
use reqwest::header::CACHE_CONTROL;
use reqwest::redirect::{Attempt, Policy};
use reqwest::{NoProxy, Proxy, RequestBuilder, Response, StatusCode};
use url::Url;

use crate::location::{Location, Place, is_loopback};

pub(crate) const USER_AGENT: &str = concat!("mpp/", env!("CARGO_PKG_VERSION"));
/// The longest that a server may stay silent.
pub(crate) const SILENCE: Duration = Duration::from_secs(30);
/// The longest that one download may take, however it trickles.
pub(crate) const DEADLINE: Duration = Duration::from_mins(15);
const MAX_REDIRECTS: usize = 5;

/// How far a package's download has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Download<'a> {
    /// The package's name.
    pub name: &'a str,
    /// Bytes so far.
    pub done: usize,
    /// Bytes in all.
    pub total: usize,
}

pub(crate) type Listener = Arc<dyn Fn(Download<'_>) + Send + Sync>;

pub(crate) struct Transport {
    pub(crate) runtime: Runtime,
    pub(crate) listener: Listener,
    /// Made on first use, which a registry in a folder never comes to.
    http: OnceLock<Result<reqwest::Client>>,
}

impl Transport {
    pub(crate) fn new(runtime: &Runtime) -> Self {
        Self { runtime: runtime.clone(), listener: Arc::new(|_| {}), http: OnceLock::new() }
    }

    /// One file of a static registry. `progress` names the package that it is, if it is one.
    pub(crate) async fn file(
        &self,
        registry: &Location,
        path: &str,
        limit: ByteSize,
        progress: Option<&str>,
    ) -> Result<Vec<u8>> {
        let base = match &registry.0 {
            Place::Folder(root) => return files::read(&root.join(path), limit),
            Place::Web(base) => base,
        };
        // Some object stores read a plus sign as a space.
        let url = base.join(&path.replace('+', "%2B")).map_err(|error| network_error(&error))?;
        let mut request = self.get(url)?;
        if path == mpp_index::FILE {
            request = request.header(CACHE_CONTROL, "no-cache");
        }
        self.body(require_success(send(request).await?)?, limit, progress).await
    }

    pub(crate) fn get(&self, url: Url) -> Result<RequestBuilder> {
        Ok(self.http.get_or_init(|| self.http_client()).as_ref().map_err(Clone::clone)?.get(url))
    }

    /// A package's size is known beforehand, so with `progress` the limit is also the total.
    pub(crate) async fn body(
        &self,
        mut response: Response,
        limit: ByteSize,
        progress: Option<&str>,
    ) -> Result<Vec<u8>> {
        let (url, mut body) = (shown(response.url()), Vec::new());
        let declared = response.content_length().unwrap_or_default();
        limit.admit(&url, declared.try_into().unwrap_or(usize::MAX))?;
        while let Some(chunk) = response.chunk().await.map_err(failed)? {
            limit.admit(&url, body.len() + chunk.len())?;
            body.extend_from_slice(&chunk);
            if let Some(name) = progress {
                (self.listener)(Download { name, done: body.len(), total: limit.0 });
            }
        }
        Ok(body)
    }

    fn http_client(&self) -> Result<reqwest::Client> {
        let mut tls = self.runtime.tls_config()?;
        tls.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
        let policy = self.runtime.policy()?;
        let mut builder = reqwest::Client::builder()
            .tls_backend_preconfigured(tls)
            .user_agent(policy.network.user_agent.as_deref().unwrap_or(USER_AGENT))
            .connect_timeout(SILENCE)
            .read_timeout(SILENCE)
            .timeout(DEADLINE)
            .redirect(Policy::custom(follow))
            .referer(false)
            .no_proxy();
        let Proxies { https, http, except } = self.runtime.proxies()?;
        for proxy in https.map(Proxy::https).into_iter().chain(http.map(Proxy::http)) {
            // The library's error would quote the address, with its password.
            let proxy = proxy.map_err(|_| Error::invalid("the proxy's address is not a URL"))?;
            builder =
                builder.proxy(proxy.no_proxy(except.as_deref().and_then(NoProxy::from_string)));
        }
        builder.build().map_err(failed)
    }
}

/// Whether a server at `from` may send its client on to `to`: never from TLS to plain HTTP.
pub(crate) fn may_lead(from: &Url, to: &Url) -> bool {
    to.scheme() == "https" || (from.scheme() == "http" && to.scheme() == "http" && is_loopback(to))
}

fn follow(attempt: Attempt<'_>) -> reqwest::redirect::Action {
    if attempt.previous().len() > MAX_REDIRECTS {
        attempt.error("too many redirects")
    } else if attempt.previous().last().is_some_and(|from| may_lead(from, attempt.url())) {
        attempt.follow()
    } else {
        attempt.error("it leads away from HTTPS")
    }
}

pub(crate) async fn send(request: RequestBuilder) -> Result<Response> {
    request.send().await.map_err(failed)
}

pub(crate) fn require_success(response: Response) -> Result<Response> {
    let code = match response.status() {
        StatusCode::OK => return Ok(response),
        StatusCode::NOT_FOUND => Code::NOT_FOUND,
        _ => Code::NETWORK,
    };
    Err(Error::new(code, format!("{} answered {}", shown(response.url()), response.status())))
}

fn failed(error: reqwest::Error) -> Error {
    let url = error.url().map(shown);
    let mut error = network_error(&error.without_url());
    if error.message.contains("UnknownIssuer") {
        error =
            error.with_hint("a private authority goes in ca_files, under [network] in config.toml");
    }
    url.into_iter().fold(error, Error::about)
}

/// Without the query, where a redirect may have put a token.
fn shown(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}
