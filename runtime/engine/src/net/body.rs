//! The stages that a response's body streams through: receive, decompress, count, redact.

use std::io;
use std::pin::Pin;
use std::time::Duration;

use async_compression::tokio::bufread::{BrotliDecoder, GzipDecoder, ZlibDecoder, ZstdDecoder};
use bytes::Bytes;
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt, future};
use http::HeaderMap;
use http::header::{CONTENT_ENCODING, CONTENT_LENGTH};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use mpp_core::{ByteSize, Code, Error, Redactor, Result};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncRead};
use tokio_util::io::{ReaderStream, StreamReader};

use super::network_error;
use crate::ledger::InFlight;

pub(super) type Chunks = BoxStream<'static, Result<Bytes>>;
type Reader = Pin<Box<dyn AsyncBufRead + Send>>;
type Decoder = fn(Reader) -> Pin<Box<dyn AsyncRead + Send>>;

const CHUNK: ByteSize = ByteSize::kb(64);
/// Each coding costs a window of memory, and no real server stacks more.
const MAX_CODINGS: usize = 2;

/// The guest chose this wait, so running out of it is a network failure and not the host's `timeout`.
pub(super) async fn within<T>(wait: Option<Duration>, work: impl Future<Output = T>) -> Result<T> {
    let Some(wait) = wait else { return Ok(work.await) };
    let silent = |_| {
        Error::new(Code::NETWORK, format!("the server sent nothing for {} ms", wait.as_millis()))
    };
    tokio::time::timeout(wait, work).await.map_err(silent)
}

/// The body's bytes as they arrive. Trailers are dropped.
pub(super) fn receive(body: Incoming, between_bytes: Option<Duration>) -> Chunks {
    let next = move |mut body: http_body_util::BodyDataStream<Incoming>| async move {
        let chunk = within(between_bytes, body.next())
            .await?
            .transpose()
            .map_err(|error| network_error(&error))?;
        Ok(chunk.map(|chunk| (chunk, body)))
    };
    stream::try_unfold(body.into_data_stream(), next).boxed()
}

/// Undoes the content codings. A body under one that is not known passes as it came, with its header.
pub(super) fn decompress(headers: &mut HeaderMap, chunks: Chunks) -> Result<Chunks> {
    let codings = headers
        .get_all(CONTENT_ENCODING)
        .iter()
        .flat_map(|value| value.as_bytes().split(|&byte| byte == b','));
    let codings = codings.map(|coding| coding.trim_ascii().to_ascii_lowercase());
    let decoders: Option<Vec<_>> = codings
        .filter(|coding| !matches!(&**coding, b"" | b"identity"))
        .map(|coding| decoder(&coding))
        .collect();
    let Some(decoders) = decoders.filter(|decoders| !decoders.is_empty()) else {
        return Ok(chunks);
    };
    if decoders.len() > MAX_CODINGS {
        return Err(Error::too_large("the number of content codings", MAX_CODINGS));
    }
    headers.remove(CONTENT_ENCODING);
    headers.remove(CONTENT_LENGTH);
    Ok(decoders.into_iter().rev().fold(chunks, decode))
}

fn decoder(coding: &[u8]) -> Option<Decoder> {
    Some(match coding {
        b"gzip" | b"x-gzip" => |reader| {
            let mut decoder = GzipDecoder::new(reader);
            decoder.multiple_members(true);
            Box::pin(decoder)
        },
        b"deflate" => |reader| Box::pin(ZlibDecoder::new(reader)),
        b"br" => |reader| Box::pin(BrotliDecoder::new(reader)),
        b"zstd" => |reader| {
            let mut decoder = ZstdDecoder::new_for_http(reader);
            decoder.multiple_members(true);
            Box::pin(decoder)
        },
        _ => return None,
    })
}

fn decode(chunks: Chunks, decoder: Decoder) -> Chunks {
    let mut reader: Reader = Box::pin(StreamReader::new(chunks.map_err(io::Error::other)));
    let decoded = stream::once(async move {
        // Redirects and 304s often name a coding and send nothing, which no decoder accepts.
        let empty = reader.fill_buf().await?.is_empty();
        let reader = if empty { Box::pin(tokio::io::empty()) } else { decoder(reader) };
        io::Result::Ok(ReaderStream::with_capacity(reader, CHUNK.0))
    });
    // The yield keeps a body that inflates to nothing, in a second coding, from holding the thread.
    let decoded = decoded.try_flatten().and_then(|chunk| async {
        tokio::task::coop::consume_budget().await;
        Ok(chunk)
    });
    decoded.map_err(|error| network_error(&error).about("the response's body")).boxed()
}

/// Cuts the body off past `limit`. The request is in flight until the body ends or is dropped.
pub(super) fn limit(chunks: Chunks, limit: ByteSize, in_flight: InFlight) -> Chunks {
    let next = move |(mut chunks, total, in_flight): (Chunks, usize, InFlight)| async move {
        let Some(chunk) = chunks.try_next().await? else { return Ok(None) };
        let total = total + chunk.len();
        let advice =
            |error: Error| error.with_hint("the limit is response under [limits] in config.toml");
        limit.admit("the response", total).map_err(advice)?;
        Ok(Some((chunk, (chunks, total, in_flight))))
    };
    stream::try_unfold((chunks, 0, in_flight), next)
        .try_filter(|chunk| future::ready(!chunk.is_empty()))
        .boxed()
}

pub(super) fn redact(chunks: Chunks, redactor: Redactor) -> Chunks {
    let next = |state: Option<(Chunks, Redactor)>| async move {
        let Some((mut chunks, mut redactor)) = state else { return Ok(None) };
        Ok(Some(match chunks.try_next().await? {
            Some(chunk) => (Bytes::from(redactor.push(&chunk)), Some((chunks, redactor))),
            None => (redactor.finish().into(), None),
        }))
    };
    stream::try_unfold(Some((chunks, redactor)), next)
        .try_filter(|chunk| future::ready(!chunk.is_empty()))
        .boxed()
}
