//! An OAuth 2.1 resource server: it takes the signed access tokens that one issuer made for it.

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Validation, decode, decode_header};
use mpp_runtime::{Error, Result, Runtime};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use url::Url;

use super::access::{Caller, Rejection};
use super::issuer::{Issuer, require_secure, well_known};

pub(super) const METADATA: &str = "oauth-protected-resource";
/// Seconds by which the issuer's clock may differ.
const LEEWAY: u64 = 5;

/// Whose access tokens a server takes.
#[derive(Clone, Debug)]
pub struct OAuth {
    /// The issuer's URL, exactly as its tokens spell it.
    pub issuer: String,
    /// The subjects that may call. An issuer signs tokens for all of its users, so there is no default.
    pub owners: Vec<String>,
    /// What a token's `aud` must have, if not the server's public URL.
    pub audience: Option<String>,
    /// The scopes that a token must have.
    pub scopes: Vec<String>,
}

pub(super) struct ResourceServer {
    pub(super) issuer: Issuer,
    /// The protected-resource metadata of RFC 9728.
    pub(super) metadata: Value,
    /// What `WWW-Authenticate` tells a client that has yet to sign in.
    pub(super) challenge: String,
    validation: Validation,
    owners: Vec<String>,
    scopes: Vec<String>,
}

#[derive(Deserialize)]
struct Claims {
    sub: Option<String>,
    #[serde(default)]
    scope: Value,
    /// Some issuers' name for `scope`.
    #[serde(default)]
    scp: Value,
    /// Binds the token to a key of the client's, which a bearer does not prove to hold.
    cnf: Option<IgnoredAny>,
}

impl ResourceServer {
    pub(super) async fn new(settings: OAuth, resource: &Url, runtime: &Runtime) -> Result<Self> {
        let OAuth { issuer, owners, audience, scopes } = settings;
        require_secure(resource).map_err(|error| {
            error.with_hint("put TLS before the server, and give its address with --public-url")
        })?;
        if let Some(scope) = scopes.iter().find(|scope| !is_scope(scope)) {
            return Err(Error::invalid(format!("{scope:?} cannot be an OAuth scope")));
        }
        // Clients name a server at the root of its host without the slash.
        let name = match resource.path() {
            "/" => resource.origin().ascii_serialization(),
            _ => resource.to_string(),
        };
        let mut metadata = json!({
            "resource": name,
            "authorization_servers": [issuer],
            "bearer_methods_supported": ["header"],
        });
        let mut challenge = format!(r#", resource_metadata="{}""#, well_known(resource, METADATA));
        if !scopes.is_empty() {
            metadata["scopes_supported"] = json!(scopes);
            challenge += &format!(r#", scope="{}""#, scopes.join(" "));
        }

        let mut validation = Validation::default();
        validation.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
        validation.set_issuer(&[&issuer]);
        validation
            .set_audience(&audience.map_or(vec![name, resource.to_string()], |aud| vec![aud]));
        (validation.validate_nbf, validation.leeway) = (true, LEEWAY);
        let issuer = Issuer::discover(&issuer, runtime).await?;
        Ok(Self { issuer, metadata, challenge, validation, owners, scopes })
    }

    pub(super) async fn check(&self, token: &str) -> Result<Caller, Rejection> {
        let header = decode_header(token).ok().filter(|header| header.crit.is_none());
        let header = header.ok_or(Rejection::Invalid("the token is not a signed JWT"))?;
        let key = self.issuer.key_for(&header).await?;
        let validation = Validation { algorithms: vec![header.alg], ..self.validation.clone() };
        let claims = decode::<Claims>(token, &key, &validation).map_err(explain)?.claims;
        if claims.cnf.is_some() {
            return Err(Rejection::Invalid("the token is bound to a key, and is no bearer token"));
        }
        let owner = claims.sub.as_ref().filter(|subject| self.owners.contains(subject));
        let owner = owner.ok_or(Rejection::NotOwner)?;
        if !self.scopes.iter().all(|scope| claims.grants(scope)) {
            return Err(Rejection::LacksScope);
        }
        Ok(Caller(format!("oauth:{owner}").into()))
    }
}

impl Claims {
    fn grants(&self, wanted: &str) -> bool {
        [&self.scope, &self.scp].into_iter().any(|scopes| match scopes {
            Value::String(scopes) => scopes.split(' ').any(|scope| scope == wanted),
            Value::Array(scopes) => scopes.iter().any(|scope| scope == wanted),
            _ => false,
        })
    }
}

fn is_scope(text: &str) -> bool {
    !text.is_empty()
        && text.bytes().all(|byte| byte.is_ascii_graphic() && !br#""\"#.contains(&byte))
}

fn explain(error: jsonwebtoken::errors::Error) -> Rejection {
    Rejection::Invalid(match error.kind() {
        ErrorKind::ExpiredSignature => "the token has expired",
        ErrorKind::ImmatureSignature => "the token is not valid yet",
        ErrorKind::InvalidIssuer => "the token is from another issuer",
        ErrorKind::InvalidAudience => "the token is for another audience",
        ErrorKind::MissingRequiredClaim(_) => "the token lacks one of exp, iss, aud and sub",
        ErrorKind::InvalidSignature => "the token's signature is wrong",
        _ => "the token is malformed",
    })
}
