//! A guest's wasi-http request, on its way through the gate and back.

use std::sync::{Arc, LazyLock};

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use futures::{StreamExt, TryStreamExt};
use http::header::{
    ACCEPT_ENCODING, AUTHORIZATION, CONNECTION, CONTENT_LENGTH, RANGE, UPGRADE, USER_AGENT,
};
use http::{HeaderMap, HeaderValue, Method, Request, Response, request};
use http_body::Frame;
use http_body_util::{BodyExt, Full, StreamBody};
use mpp_core::{ByteSize, Code, Error, Result, Secret};
use percent_encoding::percent_decode_str;
use url::{Position, Url};
use wasmtime_wasi_http::{
    DEFAULT_FORBIDDEN_HEADERS, ForbiddenHeaderFilter, RequestOptions, WasiBody, WasiHttpHooks,
};

use super::body::{self, Chunks};
use super::kept::Key;
use super::{client, network_error, parse_url};
use crate::ledger::InFlight;
use crate::sandbox::Context;

type WasiError = wasmtime_wasi_http::Error;
type Background = Box<dyn Future<Output = Result<(), WasiError>> + Send>;

pub(crate) struct HttpGate(pub(crate) Arc<Context>);

impl WasiHttpHooks for HttpGate {
    fn forbidden_header_filter(&mut self) -> ForbiddenHeaderFilter {
        // An upgrade gets as far as the gate, so that it is refused on the record.
        static FILTER: LazyLock<ForbiddenHeaderFilter> = LazyLock::new(|| {
            Arc::new(|name| {
                DEFAULT_FORBIDDEN_HEADERS.contains(name) && name != UPGRADE && name != CONNECTION
            })
        });
        Arc::clone(&FILTER)
    }

    fn is_supported_scheme(&mut self, _: &http::uri::Scheme) -> bool {
        true
    }

    fn set_host_header(&mut self) -> bool {
        false
    }

    fn p2_outgoing_body_chunk_size(&mut self) -> usize {
        ByteSize::kb(64).0
    }

    fn send_request(
        &mut self,
        request: Request<WasiBody>,
        options: Option<RequestOptions>,
        _: Background,
    ) -> Box<dyn Future<Output = Result<(Response<WasiBody>, Background), WasiError>> + Send> {
        let (context, url) = (Arc::clone(&self.0), request.uri().to_string());
        let ledger = Arc::clone(&context.ledger);
        // Decided at once, so that a guest cannot dodge the record by dropping the request.
        let admitted =
            Exchange::admit(context, request, &url).map_err(|error| ledger.note(Some(&url), error));
        Box::new(async move {
            let fail = move |error| wasi_error(ledger.note(Some(&url), error));
            let response = admitted
                .map_err(wasi_error)?
                .send(options.unwrap_or_default())
                .await
                .map_err(&fail)?;
            let response = response.map(|chunks| {
                StreamBody::new(chunks.map_ok(Frame::data).map_err(fail)).boxed_unsync()
            });
            Ok((response, Box::new(async { Ok(()) }) as Background))
        })
    }
}

fn wasi_error(error: Error) -> WasiError {
    match error.code {
        code if code == Code::DENIED => WasiError::HttpRequestDenied,
        _ => WasiError::InternalError(Some(error.message)),
    }
}

/// A request that the grant has admitted.
struct Exchange {
    context: Arc<Context>,
    url: Url,
    head: request::Parts,
    /// Absent for a GET or HEAD that announces none.
    body: Option<WasiBody>,
    in_flight: InFlight,
}

impl Exchange {
    fn admit(context: Arc<Context>, request: Request<WasiBody>, url: &str) -> Result<Self> {
        let (mut head, body) = request.into_parts();
        let url = parse_url(url)?;
        let bodiless = matches!(head.method, Method::GET | Method::HEAD)
            && head.headers.get(CONTENT_LENGTH).is_none_or(|length| length == "0");
        context.grant().admit_request(&head.method, &url, &mut head.headers)?;
        if !bodiless {
            context.grant().admit_body(&head.method)?;
        }
        let in_flight = context.ledger.begin_request()?;
        let headers = head.headers.iter().map(|(name, value)| name.as_str().len() + value.len());
        context.ledger.send(url.as_str().len() + headers.sum::<usize>())?;
        Ok(Self { context, url, head, body: (!bodiless).then_some(body), in_flight })
    }

    async fn send(mut self, options: RequestOptions) -> Result<Response<Chunks>> {
        let context = Arc::clone(&self.context);
        let kept = context
            .runtime
            .0
            .kept
            .as_ref()
            .filter(|_| self.head.method == Method::GET && self.body.is_none());
        let key = kept.map(|_| Key::new(&context, &self.url, &self.head.headers));
        if let Some(response) =
            kept.zip(key.as_ref()).and_then(|(kept, key)| kept.reuse(key, &self.head.headers))
        {
            return Ok(response);
        }

        let redactor = Secret::attach(
            &context.callable.loaded.secrets,
            &self.head.method,
            &self.url,
            &mut self.head.headers,
        )?;
        let request = self.outgoing().await?;
        let (mut head, incoming) = self.transmit(request, options).await?.into_parts();
        context.grant().admit_response(head.status, &mut head.headers)?;
        head.headers.remove(CONNECTION);

        let mut chunks = body::receive(incoming, options.between_bytes_timeout);
        if self.head.method != Method::HEAD {
            chunks = body::decompress(&mut head.headers, chunks)?;
        }
        chunks = body::limit(chunks, context.grant().limits().response, self.in_flight);
        if let Some(redactor) = redactor {
            head.headers = redactor.headers(&head.headers);
            head.headers.remove(CONTENT_LENGTH);
            chunks = body::redact(chunks, redactor);
        }
        if let Some(key) = key {
            chunks = key.record(&head, chunks, Arc::clone(&context.ledger));
        }
        Ok(Response::from_parts(head, chunks))
    }

    /// The body is read whole first, so that the host alone frames it and no trailer gets past the gate.
    async fn outgoing(&mut self) -> Result<Request<Full<Bytes>>> {
        let mut headers = std::mem::take(&mut self.head.headers);
        let mut content = Vec::new();
        if let Some(body) = self.body.take() {
            let mut chunks = body.into_data_stream();
            while let Some(chunk) = chunks.next().await {
                let chunk =
                    chunk.map_err(|error| network_error(&error).about("the request's body"))?;
                self.context.ledger.send(chunk.len())?;
                content.extend(chunk);
            }
            headers.insert(CONTENT_LENGTH, content.len().into());
        }
        headers
            .entry(USER_AGENT)
            .or_insert_with(|| self.context.callable.loaded.dialer.user_agent.clone());
        // Part of a compressed body could not be decompressed.
        let codings = if headers.contains_key(RANGE) { "identity" } else { "gzip, br, zstd" };
        headers.insert(ACCEPT_ENCODING, HeaderValue::from_static(codings));
        move_userinfo(&self.url, &mut headers);

        let uri = format!(
            "{}://{}",
            self.url.scheme(),
            &self.url[Position::BeforeHost..Position::AfterQuery]
        );
        let request = Request::builder().method(&self.head.method).uri(uri).body(content.into());
        let mut request =
            request.map_err(|error| Error::invalid(format!("that URL cannot be sent: {error}")))?;
        *request.headers_mut() = headers;
        Ok(request)
    }

    async fn transmit(
        &mut self,
        request: Request<Full<Bytes>>,
        options: RequestOptions,
    ) -> Result<Response<hyper::body::Incoming>> {
        let Context { callable, ledger, .. } = &*self.context;
        let client = callable
            .state()
            .client
            .get_or_init(|| client::new(callable.grant(), &callable.loaded.dialer));
        // Noted first, since a request that is cancelled on its way may have arrived.
        let origin = self.url.origin().ascii_serialization();
        ledger.reach(origin.clone());
        let wait = options
            .first_byte_timeout
            .map(|wait| wait.saturating_add(options.connect_timeout.unwrap_or_default()));
        let response =
            body::within(wait, client.as_ref().map_err(Clone::clone)?.request(request)).await?;
        response.map_err(|error| network_error(&error)).inspect_err(|error| {
            if error.code == Code::DENIED {
                ledger.not_reached(&origin);
            }
        })
    }
}

/// A URL's user name and password, where the grant allows them, travel as Basic authentication.
fn move_userinfo(url: &Url, headers: &mut HeaderMap) {
    if url.username().is_empty() && url.password().is_none() {
        return;
    }
    let pair: Vec<u8> =
        percent_decode_str(&format!("{}:{}", url.username(), url.password().unwrap_or_default()))
            .collect();
    if let Ok(value) = format!("Basic {}", BASE64_STANDARD.encode(pair)).try_into() {
        headers.entry(AUTHORIZATION).or_insert(value);
    }
}
