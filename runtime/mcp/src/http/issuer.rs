//! An OAuth issuer's public keys, found through its metadata and kept up to date.

use std::time::{Duration, Instant};

use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{Algorithm, AlgorithmFamily, DecodingKey, Header};
use mpp_runtime::core::ByteSize;
use mpp_runtime::{Code, Error, Result, Runtime};
use parking_lot::RwLock;
use reqwest::Client;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::access::Rejection;
use super::origin::is_loopback;

/// A key that the issuer withdraws is refused within this time.
const REFRESH: Duration = Duration::from_mins(5);
/// Anyone can send a token that names an unknown key, and that asks the issuer no more often than this.
const GAP: Duration = Duration::from_secs(10);
/// How long the keys outlast an issuer that cannot be reached.
const LIFETIME: Duration = Duration::from_hours(12);
const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_DOCUMENT: ByteSize = ByteSize::mb(1);

pub(super) struct Issuer {
    client: Client,
    location: Url,
    keys: RwLock<Keys>,
    /// When an unknown key last made it ask. Held while it asks, so that other requests wait for that answer.
    asked: tokio::sync::Mutex<Option<Instant>>,
}

struct Keys {
    all: Vec<Key>,
    fetched: Instant,
}

struct Key {
    id: Option<String>,
    algorithm: Option<Algorithm>,
    public: DecodingKey,
}

#[derive(Deserialize)]
struct Metadata {
    issuer: String,
    jwks_uri: Url,
}

impl Issuer {
    pub(super) async fn discover(name: &str, runtime: &Runtime) -> Result<Self> {
        let discover = async {
            let url = parse_url(name)?;
            let client = client(runtime)?;
            let Metadata { issuer, jwks_uri } = metadata(&client, &url).await?;
            if issuer != name {
                return Err(Error::invalid(format!("it calls itself {issuer:?}"))
                    .with_hint("give the issuer exactly as it spells its own name"));
            }
            let keys = Keys::fetch(&client, &jwks_uri).await?;
            if keys.all.is_empty() {
                return Err(Error::invalid("it publishes no RSA, EC or Ed25519 signing key"));
            }
            Ok(Self { client, location: jwks_uri, keys: keys.into(), asked: None.into() })
        };
        discover.await.map_err(|error| error.about(format_args!("the issuer {name}")))
    }

    /// The key that a token's header names. Nothing else that the header offers, such as a key of its own, counts.
    pub(super) async fn key_for(&self, header: &Header) -> Result<DecodingKey, Rejection> {
        if let Ok(key) = self.find(header) {
            return Ok(key);
        }
        let mut asked = self.asked.lock().await;
        if asked.is_none_or(|asked| asked.elapsed() >= GAP) {
            *asked = Some(Instant::now());
            self.refresh().await;
        }
        self.find(header)
    }

    pub(super) async fn keep_keys_fresh(&self) {
        loop {
            tokio::time::sleep(REFRESH).await;
            self.refresh().await;
        }
    }

    async fn refresh(&self) {
        match Keys::fetch(&self.client, &self.location).await {
            Ok(keys) => *self.keys.write() = keys,
            Err(error) => tracing::warn!("cannot refresh the issuer's keys: {error}"),
        }
    }

    fn find(&self, header: &Header) -> Result<DecodingKey, Rejection> {
        let keys = self.keys.read();
        if keys.fetched.elapsed() > LIFETIME {
            return Err(Rejection::CannotCheck);
        }
        let key = keys.all.iter().find(|key| {
            (header.kid.is_none() || key.id == header.kid)
                && key.public.family() == header.alg.family()
                && key.algorithm.is_none_or(|algorithm| algorithm == header.alg)
        });
        let unknown = Rejection::Invalid("the token is not signed with a key of the issuer's");
        key.map(|key| key.public.clone()).ok_or(unknown)
    }
}

impl Keys {
    async fn fetch(client: &Client, location: &Url) -> Result<Self> {
        #[derive(Deserialize)]
        struct Set {
            keys: Vec<Value>,
        }
        let Set { keys } = get(client, location).await?;
        Ok(Self { all: keys.iter().filter_map(Key::read).collect(), fetched: Instant::now() })
    }
}

impl Key {
    /// Leaves out a key that is not understood, is not for signing, or is symmetric and so no secret once published.
    fn read(json: &Value) -> Option<Self> {
        let jwk = Jwk::deserialize(json).ok()?;
        let public = DecodingKey::from_jwk(&jwk).ok()?;
        let algorithm = json["alg"].as_str().map(str::parse).transpose().ok()?;
        let signs = matches!(jwk.common.public_key_use, None | Some(PublicKeyUse::Signature));
        let usable = signs && public.family() != AlgorithmFamily::Hmac;
        usable.then_some(Self { id: jwk.common.key_id, algorithm, public })
    }
}

/// From the first of the places that MCP's clients look in.
async fn metadata(client: &Client, issuer: &Url) -> Result<Metadata> {
    let places = [
        well_known(issuer, "oauth-authorization-server"),
        well_known(issuer, "openid-configuration"),
        format!("{}/.well-known/openid-configuration", issuer.as_str().trim_end_matches('/')),
    ];
    let mut outcome = Err(Error::invalid("it has no metadata"));
    for place in places {
        outcome = get(client, &parse_url(&place)?).await;
        if outcome.is_ok() {
            break;
        }
    }
    outcome
}

fn client(runtime: &Runtime) -> Result<Client> {
    let proxies = runtime.proxies()?;
    let mut client = Client::builder()
        .tls_backend_preconfigured(runtime.tls_config()?)
        .redirect(reqwest::redirect::Policy::none())
        .timeout(TIMEOUT)
        .no_proxy();
    if let Some(proxy) = proxies.https {
        let except = proxies.except.as_deref().and_then(reqwest::NoProxy::from_string);
        client = client.proxy(reqwest::Proxy::https(proxy).map_err(failed)?.no_proxy(except));
    }
    client.build().map_err(failed)
}

async fn get<T: DeserializeOwned>(client: &Client, url: &Url) -> Result<T> {
    require_secure(url)?;
    let download = async {
        let mut response = client.get(url.clone()).send().await.map_err(failed)?;
        if !response.status().is_success() {
            return Err(Error::new(Code::NETWORK, format!("it answered {}", response.status())));
        }
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(failed)? {
            MAX_DOCUMENT.admit("the document", body.len() + chunk.len())?;
            body.extend(chunk);
        }
        serde_json::from_slice(&body).map_err(|error| Error::invalid(error.to_string()))
    };
    download.await.map_err(|error| error.about(url))
}

fn failed(error: reqwest::Error) -> Error {
    let error: &dyn std::error::Error = &error.without_url();
    let cause = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
    Error::new(Code::NETWORK, cause.to_string())
}

/// Where a document about this URL is published: the name goes between its host and its path.
pub(super) fn well_known(url: &Url, name: &str) -> String {
    let (origin, path) = (url.origin().ascii_serialization(), url.path().trim_end_matches('/'));
    format!("{origin}/.well-known/{name}{path}")
}

pub(super) fn parse_url(text: &str) -> Result<Url> {
    text.parse().map_err(|error| Error::invalid(format!("{text:?} is not a URL: {error}")))
}

pub(super) fn require_secure(url: &Url) -> Result<()> {
    match url.scheme() {
        "https" => Ok(()),
        "http" if url.host().is_some_and(|host| is_loopback(&host)) => Ok(()),
        _ => {
            Err(Error::invalid(format!("OAuth needs HTTPS except on loopback, and {url} has none")))
        }
    }
}
