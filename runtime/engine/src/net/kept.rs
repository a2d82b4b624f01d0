//! Responses kept for five minutes, so that the next part of a long page needs no download.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use http::header::CACHE_CONTROL;
use http::{HeaderMap, Response, StatusCode, response};
use mpp_core::{ByteSize, Digest};
use parking_lot::Mutex;
use url::Url;

use super::body::Chunks;
use crate::ledger::Ledger;
use crate::sandbox::Context;

const LIFETIME: Duration = Duration::from_mins(5);
/// For the responses of calls that said more parts follow.
const PAGED: ByteSize = ByteSize::mb(64);
/// For the rest, which are seldom asked for again.
const RECENT: ByteSize = ByteSize::mb(2);
const PER_CALL: ByteSize = ByteSize::mb(33);
/// Charged for each response, for what it costs beside its text.
const OVERHEAD: usize = 1024;

/// A response serves only the same request, from the same caller and package.
#[derive(PartialEq)]
pub(super) struct Key {
    caller: Option<Arc<str>>,
    package: Digest,
    url: Url,
    headers: HeaderMap,
}

pub(crate) struct KeptResponse {
    key: Key,
    status: StatusCode,
    headers: HeaderMap,
    body: Bytes,
    received: Instant,
}

#[derive(Default)]
pub(crate) struct KeptResponses {
    paged: Mutex<Shelf>,
    recent: Mutex<Shelf>,
}

/// Oldest first.
#[derive(Default)]
struct Shelf {
    responses: VecDeque<KeptResponse>,
    size: usize,
}

impl Key {
    pub(super) fn new(context: &Context, url: &Url, headers: &HeaderMap) -> Self {
        let mut headers = headers.clone();
        headers.remove(CACHE_CONTROL);
        Self {
            caller: context.options.caller.clone(),
            package: context.grant().package().digest,
            url: url.clone(),
            headers,
        }
    }

    /// Passes a body through, and offers the response to the ledger if the guest reads all of it.
    pub(super) fn record(
        self,
        head: &response::Parts,
        chunks: Chunks,
        ledger: Arc<Ledger>,
    ) -> Chunks {
        // Copied, since a parsed header would keep the connection's whole read buffer alive.
        let copy = |(name, value): (&http::HeaderName, &http::HeaderValue)| {
            Some((name.clone(), value.as_bytes().try_into().ok()?))
        };
        let headers = head.headers.iter().filter_map(copy).collect();
        let response = KeptResponse {
            key: self,
            status: head.status,
            headers,
            body: Bytes::new(),
            received: Instant::now(),
        };
        if head.status.is_redirection() {
            // Nobody reads a redirect's body, and the page behind it is what is wanted again.
            let mut response = response;
            response.headers.remove(http::header::CONTENT_LENGTH);
            ledger.offer_response(response);
            return chunks;
        }
        if !head.status.is_success() {
            return chunks;
        }
        let next = |(mut chunks, mut copy, response, ledger): (
            Chunks,
            Option<Vec<u8>>,
            KeptResponse,
            Arc<Ledger>,
        )| async move {
            let Some(chunk) = chunks.try_next().await? else {
                if let Some(body) = copy {
                    ledger.offer_response(KeptResponse {
                        body: body.into_boxed_slice().into(),
                        ..response
                    });
                }
                return Ok(None);
            };
            copy = copy.filter(|_| ledger.hold(chunk.len()) <= PER_CALL.0);
            copy.iter_mut().for_each(|body| body.extend(&chunk));
            Ok(Some((chunk, (chunks, copy, response, ledger))))
        };
        stream::try_unfold((chunks, Some(Vec::new()), response, ledger), next).boxed()
    }
}

impl KeptResponse {
    fn size(&self) -> usize {
        let headers = self
            .headers
            .iter()
            .chain(&self.key.headers)
            .map(|(name, value)| name.as_str().len() + value.len());
        OVERHEAD + self.key.url.as_str().len() + headers.sum::<usize>() + self.body.len()
    }
}

impl KeptResponses {
    /// The kept response, but only for a request marked `Cache-Control: max-stale`.
    pub(super) fn reuse(&self, key: &Key, request: &HeaderMap) -> Option<Response<Chunks>> {
        let mut directives = request
            .get_all(CACHE_CONTROL)
            .iter()
            .flat_map(|value| value.to_str())
            .flat_map(|list| list.split(','));
        directives.find(|directive| directive.trim().eq_ignore_ascii_case("max-stale"))?;
        [&self.paged, &self.recent].into_iter().find_map(|shelf| {
            let shelf = shelf.lock();
            let kept = shelf
                .responses
                .iter()
                .rfind(|kept| kept.key == *key && kept.received.elapsed() < LIFETIME)?;
            let mut response = Response::new(stream::iter([Ok(kept.body.clone())]).boxed());
            (*response.status_mut(), *response.headers_mut()) = (kept.status, kept.headers.clone());
            Some(response)
        })
    }

    /// Keeps a finished call's responses, in place of older ones to the same requests.
    pub(crate) fn keep(&self, responses: Vec<KeptResponse>, more_parts_follow: bool) {
        for response in responses {
            let (mut paged, mut recent) = (self.paged.lock(), self.recent.lock());
            paged.forget(&response.key);
            recent.forget(&response.key);
            if more_parts_follow {
                paged.push(response, PAGED)
            } else {
                recent.push(response, RECENT)
            }
        }
    }
}

impl Shelf {
    /// Removes the response to this request, and any that have expired.
    fn forget(&mut self, key: &Key) {
        let now = Instant::now();
        self.responses.retain(|kept| {
            let stays = kept.key != *key && now - kept.received < LIFETIME;
            if !stays {
                self.size -= kept.size();
            }
            stays
        });
    }

    fn push(&mut self, response: KeptResponse, capacity: ByteSize) {
        self.size += response.size();
        self.responses.push_back(response);
        while self.size > capacity.0
            && let Some(oldest) = self.responses.pop_front()
        {
            self.size -= oldest.size();
        }
    }
}
