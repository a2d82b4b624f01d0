//! Who is calling. No request reaches the protocol or the metrics without a credential.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::oauth::ResourceServer;
use super::origin::single;
use crate::Secret;

pub(super) struct Access {
    pub(super) token: Secret,
    pub(super) oauth: Option<ResourceServer>,
}

/// Put among a request's extensions once its credential has been checked.
#[derive(Clone)]
pub(crate) struct Caller(pub(crate) Arc<str>);

/// Why a request is turned away. The words are the server's own, so they are safe in a header.
pub(super) enum Rejection {
    Missing,
    Invalid(&'static str),
    LacksScope,
    NotOwner,
    CannotCheck,
}

impl Access {
    fn check_token(&self, headers: &HeaderMap) -> Result<Caller, Rejection> {
        let matches = self.token.matches(bearer(headers)?);
        matches.then(|| Caller("token".into())).ok_or(Rejection::Invalid("the token is wrong"))
    }
}

pub(super) async fn guard_mcp(
    State(access): State<Arc<Access>>,
    mut request: Request,
    next: Next,
) -> Response {
    let headers = request.headers();
    let caller = match &access.oauth {
        None => access.check_token(headers),
        Some(oauth) => async { oauth.check(bearer(headers)?).await }.await,
    };
    match caller {
        Ok(caller) => {
            request.headers_mut().remove(AUTHORIZATION);
            request.extensions_mut().insert(caller);
            next.run(request).await
        }
        Err(rejection) => {
            rejection.response(access.oauth.as_ref().map_or("", |oauth| &oauth.challenge))
        }
    }
}

pub(super) async fn guard_metrics(
    State(access): State<Arc<Access>>,
    request: Request,
    next: Next,
) -> Response {
    match access.check_token(request.headers()) {
        Ok(_) => next.run(request).await,
        Err(rejection) => rejection.response(""),
    }
}

fn bearer(headers: &HeaderMap) -> Result<&str, Rejection> {
    match single(headers, AUTHORIZATION).and_then(|value| value.split_once(' ')) {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => Ok(token.trim()),
        _ => Err(Rejection::Missing),
    }
}

impl Rejection {
    /// As RFC 6750 has it. `parameters` end the challenge, each after a comma.
    fn response(self, parameters: &str) -> Response {
        let (status, code, cause) = match self {
            Self::Missing => {
                (StatusCode::UNAUTHORIZED, None, "send one header: Authorization: Bearer TOKEN")
            }
            Self::Invalid(cause) => (StatusCode::UNAUTHORIZED, Some("invalid_token"), cause),
            Self::LacksScope => {
                (StatusCode::FORBIDDEN, Some("insufficient_scope"), "the token lacks a scope")
            }
            // No new token would help with these two, so they have no challenge.
            Self::NotOwner => {
                let cause = "the token's subject is not one that --oauth-owner names\n";
                return (StatusCode::FORBIDDEN, cause).into_response();
            }
            Self::CannotCheck => {
                let cause = "the issuer's keys are out of date, and it cannot be reached\n";
                return (StatusCode::SERVICE_UNAVAILABLE, cause).into_response();
            }
        };
        let error = code.map(|code| format!(r#", error="{code}", error_description="{cause}""#));
        let challenge = format!(r#"Bearer realm="mpp"{}{parameters}"#, error.unwrap_or_default());
        (status, [(WWW_AUTHENTICATE, challenge)], format!("{cause}\n")).into_response()
    }
}
