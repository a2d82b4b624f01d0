//! Where a secret goes, and that it never comes back.

use http::{HeaderMap, Method};
use mpp_core::{Redactor, Result, Secret, SecretUse};
use proptest::prelude::*;

use crate::{allowed, seeded};

const ORIGIN: &str = "https://a.example";

fn secret(origin: &str, value: &str) -> Result<Secret> {
    let usage = SecretUse { header: "Authorization".into(), scheme: Some("Basic".into()) };
    Secret::new(&usage, &origin.parse().unwrap(), value)
}

fn attach(method: Method, url: &str, headers: &mut HeaderMap) -> Result<Option<Redactor>> {
    Secret::attach(&[secret(ORIGIN, "me:word")?], &method, &url.parse().unwrap(), headers)
}

fn redactor() -> Redactor {
    attach(Method::GET, ORIGIN, &mut HeaderMap::new()).unwrap().unwrap()
}

#[test]
fn only_what_could_begin_a_secret_is_held_back_and_one_that_starts_another_hides_both() {
    let (usage, origin) =
        (SecretUse { header: "X-Key".into(), scheme: None }, ORIGIN.parse().unwrap());
    let secrets = ["tide", "tidemark"].map(|value| Secret::new(&usage, &origin, value).unwrap());
    let attached = Secret::attach(&secrets, &Method::GET, &origin, &mut HeaderMap::new());
    let mut redactor = attached.unwrap().unwrap();
    assert_eq!(redactor.push(b"a tidemar"), b"a ");
    assert_eq!([redactor.push(b"k"), redactor.finish()].concat(), b"[redacted]");
}

#[test]
fn a_secret_goes_to_its_origin_alone() {
    for (url, expected) in [
        ("https://A.example:443/path", Some("Basic bWU6d29yZA==")),
        ("http://a.example", None),
        ("https://a.example:8443", None),
        ("https://b.a.example", None),
    ] {
        let mut headers = HeaderMap::new();
        attach(Method::GET, url, &mut headers).unwrap();
        assert_eq!(headers.get("authorization").map(|value| value.to_str().unwrap()), expected);
    }
}

#[test]
fn a_secret_that_could_not_be_kept_safe_is_refused() {
    for (origin, value) in [("http://a.example", "word"), (ORIGIN, "abc"), (ORIGIN, "two\nlines")] {
        assert!(secret(origin, value).is_err(), "{origin} {value}");
    }
}

#[test]
fn trace_and_range_are_refused_there() {
    assert!(!allowed(attach(Method::TRACE, ORIGIN, &mut HeaderMap::new())));
    let mut range = HeaderMap::from_iter([(http::header::RANGE, "bytes=0-1".parse().unwrap())]);
    assert!(!allowed(attach(Method::GET, ORIGIN, &mut range)));
    assert!(allowed(attach(Method::GET, "https://b.example", &mut range)));
}

#[test]
fn headers_are_redacted() {
    let echoed = [("location".parse().unwrap(), "/?a=bWU6d29yZA==&b".parse().unwrap())];
    assert_eq!(redactor().headers(&echoed.into_iter().collect())["location"], "/?a=[redacted]&b");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_body_is_redacted_wherever_its_chunks_end(
        body in "(me:word|Basic bWU6d29yZA==|bWU6d29yZA==|me:wo|Basic |x){0,8}",
        size in 1_usize..24,
    ) {
        let mut redactor = redactor();
        let mut seen: Vec<_> = body.as_bytes().chunks(size).flat_map(|chunk| redactor.push(chunk)).collect();
        seen.extend(redactor.finish());
        let forms = ["Basic bWU6d29yZA==", "bWU6d29yZA==", "me:word"];
        let expected = forms.iter().fold(body, |body, form| body.replace(form, "[redacted]"));
        prop_assert_eq!(String::from_utf8(seen).unwrap(), expected);
    }
}
