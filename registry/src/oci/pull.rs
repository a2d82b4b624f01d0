//! Reads a repository.
//!
//! `oci-client` reads manifests, tags, tokens and error pages with no limit on their size. So it does
//! the pushing, and these requests, which every installer makes, go through [`Transport`].

use mpp_runtime::core::{ByteSize, Digest, MAX_PACKAGE};
use mpp_runtime::{Code, Error, Result, Verified, network_error};
use oci_client::manifest::OCI_IMAGE_MEDIA_TYPE;
use oci_client::secrets::RegistryAuth;
use reqwest::header::{ACCEPT, LINK, WWW_AUTHENTICATE};
use reqwest::{RequestBuilder, Response, StatusCode};
use semver::Version;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::Url;

use super::artifact::Artifact;
use super::{Repository, credentials, version_in};
use crate::Rotation;
use crate::location::is_loopback;
use crate::transport::{Transport, may_lead, require_success, send};

const MAX_DOCUMENT: ByteSize = ByteSize::mb(1);
const MAX_TAG_PAGES: usize = 100;

/// A repository, signed in to for reading.
pub(crate) struct Session<'a> {
    transport: &'a Transport,
    repository: &'a Repository,
    /// `/v2/` on its host.
    pub(super) api: Url,
    auth: RegistryAuth,
}

impl<'a> Session<'a> {
    pub(crate) async fn open(transport: &'a Transport, repository: &'a Repository) -> Result<Self> {
        Self::open_for("pull", transport, repository).await
    }

    /// Some registries admit that a repository is missing only to those who may push to it.
    pub(super) async fn open_for(
        actions: &str,
        transport: &'a Transport,
        repository: &'a Repository,
    ) -> Result<Self> {
        let (api, greeting) = greet(transport, repository.reference.resolve_registry()).await?;
        let mut session = Self { transport, repository, api, auth: RegistryAuth::Anonymous };
        if let Some(challenge) = greeting.headers().get(WWW_AUTHENTICATE) {
            session.auth = credentials::of(repository.reference.registry())?;
            if let Some(service) =
                session.token_service(challenge.to_str().unwrap_or_default(), actions)?
            {
                session.auth = RegistryAuth::Bearer(session.token(service).await?);
            }
        }
        Ok(session)
    }

    /// The versions among its tags, lowest first.
    pub(crate) async fn versions(&self) -> Result<Vec<Version>> {
        #[derive(Deserialize)]
        struct Page {
            tags: Option<Vec<String>>,
        }
        let (mut url, mut versions) = (self.url("tags/list")?, Vec::new());
        for _ in 0..MAX_TAG_PAGES {
            let response = self.send(self.transport.get(url)?).await?;
            let next = self.next_page(&response);
            let Page { tags } = self.document(response).await?;
            versions.extend(tags.iter().flatten().filter_map(|tag| version_in(tag)));
            let Some(next) = next else {
                versions.sort();
                return Ok(versions);
            };
            url = next;
        }
        Err(Error::too_large("the list of tags", format_args!("{MAX_TAG_PAGES} pages")))
    }

    /// The package at a tag or digest, if it is the name and version that the address says.
    pub(crate) async fn package(&self, selector: &str) -> Result<(Verified, Vec<Rotation>)> {
        let (name, Artifact { file, size, rotations }) =
            (self.repository.name()?, self.artifact(selector).await?);
        MAX_PACKAGE.admit("the package", size)?;
        let response = self.send(self.transport.get(self.url(&format!("blobs/{file}"))?)?).await?;
        let bytes = self.transport.body(response, ByteSize(size), Some(&name)).await?;
        require_digest("the file", &bytes, file)?;
        let package = Verified::new(bytes)?;
        let info = package.info();
        if *info.name() != name || version_in(selector).is_some_and(|tag| tag != *info.version()) {
            return Err(Error::new(Code::BAD_SIGNATURE, format!("{name}:{selector} holds {info}")));
        }
        Ok((package, rotations))
    }

    pub(super) async fn artifact(&self, selector: &str) -> Result<Artifact> {
        let request = self.transport.get(self.url(&format!("manifests/{selector}"))?)?;
        let response = self.send(request.header(ACCEPT, OCI_IMAGE_MEDIA_TYPE)).await?;
        let manifest = self.transport.body(response, MAX_DOCUMENT, None).await?;
        if selector.contains(':') {
            require_digest("the manifest", &manifest, selector.parse()?)?;
        }
        Artifact::read(&manifest)
    }

    /// Where a `Bearer` challenge says to get a token. Any other challenge takes the password itself.
    fn token_service(&self, challenge: &str, actions: &str) -> Result<Option<Url>> {
        let challenges = http_auth::parse_challenges(challenge).unwrap_or_default();
        let Some(bearer) = challenges.iter().find(|it| it.scheme.eq_ignore_ascii_case("bearer"))
        else {
            return Ok(None);
        };
        let parameter = |wanted: &str| {
            let found = bearer.params.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted));
            found.map(|(_, value)| value.to_unescaped())
        };
        let realm = parameter("realm").and_then(|realm| realm.parse::<Url>().ok());
        let mut realm = realm.filter(|realm| may_lead(&self.api, realm)).ok_or_else(|| {
            Error::new(Code::NETWORK, "the registry's token service is not an HTTPS URL")
        })?;
        let scope = format!("repository:{}:{actions}", self.repository.reference.repository());
        realm
            .query_pairs_mut()
            .append_pair("scope", &scope)
            .extend_pairs(parameter("service").map(|service| ("service", service)));
        Ok(Some(realm))
    }

    async fn token(&self, service: Url) -> Result<String> {
        #[derive(Deserialize)]
        struct Grant {
            token: Option<String>,
            access_token: Option<String>,
        }
        let grant: Grant = self.document(self.send(self.transport.get(service)?).await?).await?;
        let token = grant.token.or(grant.access_token);
        token.ok_or_else(|| Error::new(Code::NETWORK, "the registry's token service gave no token"))
    }

    /// Only on the registry's own origin, since the credentials go with it.
    fn next_page(&self, response: &Response) -> Option<Url> {
        let links = response.headers().get(LINK)?.to_str().ok()?;
        let link = links
            .split('<')
            .filter_map(|link| link.split_once('>'))
            .find(|(_, it)| it.contains("next"));
        response.url().join(link?.0).ok().filter(|url| url.origin() == self.api.origin())
    }

    fn url(&self, path: &str) -> Result<Url> {
        let path = format!("{}/{path}", self.repository.reference.repository());
        self.api.join(&path).map_err(|error| network_error(&error))
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response> {
        let response = send(match &self.auth {
            RegistryAuth::Anonymous => request,
            RegistryAuth::Basic(user, password) => request.basic_auth(user, Some(password)),
            RegistryAuth::Bearer(token) => request.bearer_auth(token),
        })
        .await?;
        if matches!(response.status(), StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
            let host = self.repository.reference.registry();
            return Err(credentials::refused(host, &credentials::of(host)?));
        }
        require_success(response)
    }

    /// The parser's error is left out: it may quote a token.
    async fn document<T: DeserializeOwned>(&self, response: Response) -> Result<T> {
        let body = self.transport.body(response, MAX_DOCUMENT, None).await?;
        serde_json::from_slice(&body)
            .map_err(|_| Error::new(Code::NETWORK, "the server does not answer as an OCI registry"))
    }
}

/// As with Docker, a registry on this machine may speak plain HTTP.
async fn greet(transport: &Transport, host: &str) -> Result<(Url, Response)> {
    let ask = async |scheme: &str| {
        let api: Url =
            format!("{scheme}://{host}/v2/").parse().map_err(|error| network_error(&error))?;
        let response = send(transport.get(api.clone())?).await?;
        Ok::<_, Error>((api, response))
    };
    match ask("https").await {
        Err(error) if format!("http://{host}").parse().is_ok_and(|url| is_loopback(&url)) => {
            // A TLS server answers plain HTTP with 400, and then the first error is the true one.
            ask("http")
                .await
                .ok()
                .filter(|(_, it)| it.status() != StatusCode::BAD_REQUEST)
                .ok_or(error)
        }
        answer => answer,
    }
}

fn require_digest(what: &str, bytes: &[u8], digest: Digest) -> Result<()> {
    if Digest::of(bytes) == digest {
        return Ok(());
    }
    Err(Error::new(Code::BAD_SIGNATURE, format!("{what} does not have the digest {digest}")))
}
