//! The paths that the server answers, and the guards before each.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::extract::{Request, State};
use axum::http::header::{CONNECTION, CONTENT_TYPE};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::{from_fn_with_state, map_response};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use axum::{Json, Router};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use mpp_runtime::Error;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio_util::sync::CancellationToken;

use super::access::{self, Access};
use super::oauth::METADATA;
use super::origin::{self, Origins};
use crate::handler::Handler;
use crate::metrics::Metrics;
use crate::server::MAX_MESSAGE;

pub(super) const MCP: &str = "/mcp";
/// For a request's body to arrive.
const PATIENCE: Duration = Duration::from_secs(60);
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Protocol = Arc<StreamableHttpService<Arc<Handler>, NeverSessionManager>>;

pub(super) fn router(
    handler: Handler,
    origins: Origins,
    access: &Arc<Access>,
    metrics: Arc<Metrics>,
    stopping: &CancellationToken,
) -> Router {
    let mcp = any(answer).with_state(protocol(handler));
    let mcp = mcp.layer(from_fn_with_state(Arc::clone(access), access::guard_mcp));
    let mut for_clients = Router::new().route(MCP, mcp);
    if let Some(oauth) = &access.oauth {
        let metadata = Json(oauth.metadata.clone());
        let metadata = get(async move || metadata);
        // A proxy may give the endpoint any path, and this is the only resource here.
        for_clients = for_clients
            .route(&format!("/.well-known/{METADATA}"), metadata.clone())
            .route(&format!("/.well-known/{METADATA}/{{*path}}"), metadata);
    }
    let scrape = get(scrape).with_state(Arc::clone(&metrics));
    let for_operators =
        Router::new().route("/healthz", get(health).with_state(stopping.clone())).route(
            "/metrics",
            scrape.layer(from_fn_with_state(Arc::clone(access), access::guard_metrics)),
        );

    let stopping = stopping.clone();
    let finish = move |mut response: Response| {
        metrics.count_response(response.status());
        if stopping.is_cancelled() {
            response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
        }
        std::future::ready(response)
    };
    // Probes and scrapers reach each replica by an address of its own, so their `Host` is not checked.
    for_clients
        .route_layer(from_fn_with_state(Arc::new(origins), origin::guard))
        .merge(for_operators)
        .fallback((StatusCode::NOT_FOUND, "the MCP endpoint is /mcp\n"))
        .layer(map_response(finish))
}

fn protocol(handler: Handler) -> Protocol {
    // `origin::guard` does the checks, since they must come before the credential's.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(MAX_MESSAGE.0);
    let handler = Arc::new(handler);
    StreamableHttpService::new(move || Ok(Arc::clone(&handler)), Arc::default(), config).into()
}

async fn answer(State(protocol): State<Protocol>, request: Request) -> Response {
    let too_large = || {
        let error = Error::too_large("the request", MAX_MESSAGE);
        (StatusCode::PAYLOAD_TOO_LARGE, format!("{error}\n")).into_response()
    };
    let (head, body) = request.into_parts();
    if body.size_hint().lower() > MAX_MESSAGE.0 as u64 {
        return too_large();
    }
    match tokio::time::timeout(PATIENCE, Limited::new(body, MAX_MESSAGE.0).collect()).await {
        Ok(Ok(body)) => protocol.handle(Request::from_parts(head, body)).await.map(Body::new),
        Ok(Err(error)) if error.is::<LengthLimitError>() => too_large(),
        Ok(Err(_)) => StatusCode::BAD_REQUEST.into_response(),
        Err(_) => StatusCode::REQUEST_TIMEOUT.into_response(),
    }
}

async fn health(State(stopping): State<CancellationToken>) -> impl IntoResponse {
    if stopping.is_cancelled() {
        (StatusCode::SERVICE_UNAVAILABLE, "stopping\n")
    } else {
        (StatusCode::OK, "ok\n")
    }
}

async fn scrape(State(metrics): State<Arc<Metrics>>) -> impl IntoResponse {
    ([(CONTENT_TYPE, OPEN_METRICS)], metrics.text())
}
