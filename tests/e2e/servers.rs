//! Servers that compress, stall, drip or never stop.

use std::time::Duration;

use async_compression::Level::Fastest;
use async_compression::tokio::bufread::{BrotliEncoder, GzipEncoder, ZlibEncoder, ZstdEncoder};
use bytes::Bytes;
use futures::{StreamExt, stream};
use mpp_test_support::{Mpp, Site, reply, servers, streamed};
use serde_json::json;
use tokio::io::{AsyncRead, AsyncReadExt};

use crate::gate::{fetcher, get};

const CODINGS: [&str; 5] = ["gzip", "deflate", "br", "zstd", "GZIP, br"];

fn compress(codings: &str, body: Vec<u8>) -> Bytes {
    let apply = |body: Vec<u8>, coding: &str| {
        let mut encoder: Box<dyn AsyncRead + Unpin> = match &*coding.to_lowercase() {
            "gzip" => Box::new(GzipEncoder::with_quality(&body[..], Fastest)),
            "deflate" => Box::new(ZlibEncoder::with_quality(&body[..], Fastest)),
            "br" => Box::new(BrotliEncoder::with_quality(&body[..], Fastest)),
            _ => Box::new(ZstdEncoder::with_quality(&body[..], Fastest)),
        };
        let mut compressed = Vec::new();
        servers().block_on(encoder.read_to_end(&mut compressed)).unwrap();
        compressed
    };
    codings.split(", ").fold(body, apply).into()
}

fn serve(site: &Site, coding: &'static str, body: Bytes) -> String {
    site.route("/", move |_| reply(200, &[("content-encoding", coding)], body.clone()))
}

#[test]
fn compressed_bodies_arrive_plain_and_damaged_ones_fail() {
    let site = Site::https();
    let mpp = fetcher(&[&site]);
    for coding in CODINGS {
        let body = compress(coding, "tide ".repeat(100).into());
        let data = get(&mpp, &serve(&site, coding, body.clone())).data();
        assert_eq!(data["body"], "tide ".repeat(100), "{coding}");
        assert!(data["headers"].get("content-encoding").is_none());
        get(&mpp, &serve(&site, coding, body.slice(..body.len() / 2))).error(1, "request_failed");
        assert_eq!(get(&mpp, &serve(&site, coding, Bytes::new())).data()["length"], 0);
    }
}

#[test]
fn a_compression_bomb_is_counted_after_it_inflates() {
    let site = Site::https();
    let mpp = fetcher(&[&site]);
    for coding in CODINGS {
        let bomb = compress(coding, vec![0; (32 << 20) + 1]);
        get(&mpp, &serve(&site, coding, bomb)).error(5, "too_large");
    }
    let largest = serve(&site, "zstd", compress("zstd", vec![0; 32 << 20]));
    assert_eq!(get(&mpp, &largest).data()["length"], 32 << 20);
    get(&mpp, &serve(&site, "gzip, gzip, gzip", Bytes::new())).error(5, "too_large");
}

#[test]
fn an_endless_body_is_cut_off_at_the_owners_limit() {
    let site = Site::http2();
    let url = site.route("/", |_| streamed(&[], stream::repeat(Bytes::from_static(&[b'a'; 4096]))));
    let error =
        get(fetcher(&[&site]).configure("[limits]\nresponse = '1MB'"), &url).error(5, "too_large");
    assert_eq!(error["message"], "the response is over the limit of 1MB");
}

#[test]
fn one_deadline_covers_a_server_that_stalls_or_drips() {
    let site = Site::https();
    let mpp = fetcher(&[&site]);
    mpp.configure("[limits]\ntimeout = '500ms'");
    let drop = |byte| async move {
        tokio::time::sleep(Duration::from_millis(20)).await;
        byte
    };
    for url in [
        site.route_async("/silent", |_| std::future::pending()),
        site.route("/stalls", |_| streamed(&[], stream::pending())),
        site.route("/drips", move |_| streamed(&[], stream::repeat(Bytes::from("a")).then(drop))),
    ] {
        get(&mpp, &url).error(5, "timeout");
    }
}

#[test]
fn a_redirect_loop_ends() {
    let site = Site::https();
    let url = site.redirect("/", 302, "/");
    let outcome = Mpp::reaching(&[&site]).run("ghost-browser", json!({ "url": url }));
    outcome.fails(1, "redirect");
    assert!(site.requests().len() <= 21);
}
