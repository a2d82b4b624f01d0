//! A web site on loopback that records what it gets.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;

use bytes::Bytes;
use futures::future::BoxFuture;
use futures::{FutureExt, Stream, StreamExt};
use http::{HeaderMap, Method, Request, Response, Version};
use http_body::Frame;
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full, StreamBody};
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite};

use crate::{Authority, Listening, listen};

/// A response's body.
pub type Body = UnsyncBoxBody<Bytes, Infallible>;
/// A response.
pub type Reply = Response<Body>;
type Handler = Arc<dyn Fn(Received) -> BoxFuture<'static, Reply> + Send + Sync>;

/// A request that a site got.
#[derive(Clone, Debug)]
pub struct Received {
    /// Its method.
    pub method: Method,
    /// Its path and query.
    pub path: String,
    /// Its HTTP version.
    pub version: Version,
    /// Its headers.
    pub headers: HeaderMap,
    /// Its body.
    pub body: Bytes,
}

#[derive(Default)]
struct State {
    routes: HashMap<String, Handler>,
    requests: Vec<Received>,
    connections: usize,
}

/// A site at `localhost` on a free port. A path with no route gets 404.
pub struct Site {
    scheme: &'static str,
    state: Arc<Mutex<State>>,
    listening: Listening,
}

/// A response with a whole body.
pub fn reply(status: u16, headers: &[(&str, &str)], body: impl Into<Bytes>) -> Reply {
    let head = headers
        .iter()
        .fold(Response::builder().status(status), |head, &(name, value)| head.header(name, value));
    head.body(Full::new(body.into()).boxed_unsync()).unwrap()
}

/// A 200 whose body comes in these chunks.
pub fn streamed(
    headers: &[(&str, &str)],
    chunks: impl Stream<Item = Bytes> + Send + 'static,
) -> Reply {
    reply(200, headers, "")
        .map(|_| StreamBody::new(chunks.map(|chunk| Ok(Frame::data(chunk)))).boxed_unsync())
}

impl Site {
    /// HTTPS, with HTTP/1.1.
    pub fn https() -> Self {
        Self::start(Some("http/1.1"))
    }

    /// HTTPS, with HTTP/2.
    pub fn http2() -> Self {
        Self::start(Some("h2"))
    }

    /// Plain HTTP.
    pub fn plain() -> Self {
        Self::start(None)
    }

    fn start(protocol: Option<&str>) -> Self {
        let state = Arc::<Mutex<State>>::default();
        let (tls, shared) = (
            protocol.map(|protocol| Authority::shared().acceptor(&[protocol])),
            Arc::clone(&state),
        );
        let listening = listen(move |tcp| {
            let (tls, state) = (tls.clone(), Arc::clone(&shared));
            state.lock().connections += 1;
            async move {
                match tls {
                    None => serve(tcp, state).await,
                    Some(tls) => {
                        if let Ok(stream) = tls.accept(tcp).await {
                            serve(stream, state).await;
                        }
                    }
                }
            }
        });
        Self { scheme: if protocol.is_some() { "https" } else { "http" }, state, listening }
    }

    /// `localhost:PORT`.
    pub fn host(&self) -> String {
        format!("localhost:{}", self.port())
    }

    /// Its port.
    pub fn port(&self) -> u16 {
        self.listening.port
    }

    /// The URL of a path.
    pub fn url(&self, path: &str) -> String {
        format!("{}://{}{path}", self.scheme, self.host())
    }

    /// Answers a path, whatever its query, and gives its URL.
    pub fn route(
        &self,
        path: &str,
        answer: impl Fn(Received) -> Reply + Send + Sync + 'static,
    ) -> String {
        self.route_async(path, move |request| std::future::ready(answer(request)))
    }

    /// As [`Site::route`], for an answer that takes time.
    pub fn route_async<F>(
        &self,
        path: &str,
        answer: impl Fn(Received) -> F + Send + Sync + 'static,
    ) -> String
    where
        F: Future<Output = Reply> + Send + 'static,
    {
        self.state
            .lock()
            .routes
            .insert(path.into(), Arc::new(move |request| answer(request).boxed()));
        self.url(path)
    }

    /// Serves an HTML page, and gives its URL.
    pub fn page(&self, path: &str, html: impl Into<Bytes>) -> String {
        let html = html.into();
        self.route(path, move |_| {
            reply(200, &[("content-type", "text/html; charset=utf-8")], html.clone())
        })
    }

    /// Serves a redirect, and gives its URL.
    pub fn redirect(&self, path: &str, status: u16, location: &str) -> String {
        let location = location.to_owned();
        self.route(path, move |_| reply(status, &[("location", &location)], ""))
    }

    /// The requests so far.
    pub fn requests(&self) -> Vec<Received> {
        self.state.lock().requests.clone()
    }

    /// How many connections it has accepted.
    pub fn connections(&self) -> usize {
        self.state.lock().connections
    }
}

async fn serve(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    state: Arc<Mutex<State>>,
) {
    let service = service_fn(move |request| answer(request, Arc::clone(&state)));
    // Clients hang up on purpose in many tests.
    let _ = auto::Builder::new(TokioExecutor::new())
        .serve_connection(TokioIo::new(stream), service)
        .await;
}

async fn answer(request: Request<Incoming>, state: Arc<Mutex<State>>) -> hyper::Result<Reply> {
    let (head, body) = request.into_parts();
    let path = head.uri.path_and_query().map(ToString::to_string).unwrap_or_default();
    let body = body.collect().await?.to_bytes();
    let received =
        Received { method: head.method, path, version: head.version, headers: head.headers, body };
    let route = {
        let mut state = state.lock();
        state.requests.push(received.clone());
        state.routes.get(head.uri.path()).cloned()
    };
    Ok(match route {
        Some(route) => route(received).await,
        None => reply(404, &[("content-type", "text/html")], "<h1>Not found</h1>"),
    })
}
