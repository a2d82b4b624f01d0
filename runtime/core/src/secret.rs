//! Secrets that the host adds to requests, and keeps out of responses.

use aho_corasick::{AhoCorasick, MatchKind};
use base64::prelude::{BASE64_STANDARD, Engine};
use http::header::RANGE;
use http::{HeaderMap, HeaderName, HeaderValue, Method};
use url::{Origin, Url};
use zeroize::Zeroizing;

use crate::{Error, Result, SecretUse};

const MARK: &[u8] = b"[redacted]";
/// A shorter value would be redacted all over ordinary text, and could be guessed from where.
const LENGTHS: std::ops::RangeInclusive<usize> = 4..=8192;

/// A secret in the form that is sent, bound to the one origin that may receive it.
pub struct Secret {
    origin: Origin,
    name: HeaderName,
    header: HeaderValue,
    /// The value as the owner gave it, and as it is sent.
    forms: Vec<Zeroizing<String>>,
}

impl Secret {
    /// Binds `value` to an HTTPS origin. Under the Basic scheme, `user:password` is encoded as that
    /// scheme asks; a value with no colon is taken to be encoded already.
    pub fn new(usage: &SecretUse, origin: &Url, value: &str) -> Result<Self> {
        if origin.scheme() != "https" {
            return Err(Error::invalid(
                "a secret goes only over HTTPS, so its origin must start with https://",
            ));
        }
        if !LENGTHS.contains(&value.len()) {
            return Err(Error::invalid(format!(
                "a secret has {} to {} bytes",
                LENGTHS.start(),
                LENGTHS.end()
            )));
        }
        let basic =
            usage.scheme.as_ref().is_some_and(|scheme| scheme.eq_ignore_ascii_case("basic"));
        let token = Zeroizing::new(if basic && value.contains(':') {
            BASE64_STANDARD.encode(value)
        } else {
            value.into()
        });
        let line = usage
            .scheme
            .as_ref()
            .map_or_else(|| token.clone(), |scheme| format!("{scheme} {}", *token).into());
        let mut header = HeaderValue::from_str(&line).map_err(|_| {
            Error::invalid(
                "the secret has a line break or another character that no header can carry",
            )
        })?;
        header.set_sensitive(true);
        let forms = vec![value.to_owned().into(), token, line];
        Ok(Self { origin: origin.origin(), name: usage.header_name()?, header, forms })
    }

    /// Adds the secrets that are bound to `url`'s origin, and gives the filter for the response.
    pub fn attach(
        secrets: &[Self],
        method: &Method,
        url: &Url,
        headers: &mut HeaderMap,
    ) -> Result<Option<Redactor>> {
        let bound: Vec<_> = secrets.iter().filter(|secret| secret.origin == url.origin()).collect();
        if bound.is_empty() {
            return Ok(None);
        }
        // TRACE echoes the request, and ranges could fetch an echo in pieces too small to recognise.
        if ["TRACE", "TRACK"].contains(&&*method.as_str().to_ascii_uppercase())
            || headers.contains_key(RANGE)
        {
            return Err(Error::denied(
                "TRACE and Range are refused on an origin that receives a secret",
            )
            .with_hint("send a plain request for the whole resource"));
        }
        for secret in &bound {
            headers.insert(&secret.name, secret.header.clone());
        }
        let forms = bound.iter().flat_map(|secret| &secret.forms).map(|form| form.as_bytes());
        // Header names reach the tool in lower case, so letter case cannot be relied on.
        let finder = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .ascii_case_insensitive(true)
            .build(forms);
        let finder =
            finder.map_err(|_| Error::invalid("the secrets are too large to search for"))?;
        Ok(Some(Redactor { finder, held: Vec::new() }))
    }
}

/// Removes secrets from one response, wherever its chunks happen to end.
pub struct Redactor {
    finder: AhoCorasick,
    /// The end of the last chunk, in which a secret may have begun.
    held: Vec<u8>,
}

impl Redactor {
    /// Redacts header values, and drops a header whose name holds a secret.
    pub fn headers(&self, headers: &HeaderMap) -> HeaderMap {
        let marks = vec![MARK; self.finder.patterns_len()];
        headers
            .iter()
            .filter(|(name, _)| !self.finder.is_match(name.as_str()))
            .filter_map(|(name, value)| {
                Some((
                    name.clone(),
                    self.finder.replace_all_bytes(value.as_bytes(), &marks).try_into().ok()?,
                ))
            })
            .collect()
    }

    /// Takes the next chunk of the body, and gives the bytes that are now known to be safe.
    pub fn push(&mut self, chunk: &[u8]) -> Vec<u8> {
        self.held.extend(chunk);
        self.release(self.held.len().saturating_sub(self.finder.max_pattern_len() - 1))
    }

    /// Gives the rest, once the body has ended.
    pub fn finish(&mut self) -> Vec<u8> {
        self.release(self.held.len())
    }

    /// Any secret that starts before `settled` is whole in `held`.
    fn release(&mut self, settled: usize) -> Vec<u8> {
        let mut safe = Vec::with_capacity(settled);
        let mut done = 0;
        for found in self.finder.find_iter(&self.held).take_while(|found| found.start() < settled) {
            safe.extend(&self.held[done..found.start()]);
            safe.extend(MARK);
            done = found.end();
        }
        let end = settled.max(done);
        safe.extend(&self.held[done..end]);
        self.held.drain(..end);
        safe
    }
}
