use mpp_dom::{decode_html, decode_text, strip_invisible};
use mpp_sdk::http::{Request, Response};
use mpp_sdk::{Error, Meta, Reply, Result, Url};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::byline::language_tag;
use crate::media_type::essence;
use crate::{Kind, Page, text};

const ACCEPT: &str = "text/html,application/xhtml+xml,text/markdown;q=0.9,*/*;q=0.8";

/// How much of an error page is read, and how much of its text is passed on.
const ERROR_PAGE_BYTES: usize = 256 << 10;
const EXCERPT_BYTES: usize = 400;

/// A request that asks for a page as a browser would.
pub fn page_request(method: &str, url: &str) -> Result<Request> {
    Ok(Request::new(method, url)?.header("accept", ACCEPT))
}

/// Something to read: HTML that the caller has, or a response.
#[derive(Debug)]
pub struct Source(Origin);

#[derive(Debug)]
enum Origin {
    Given { html: String, url: Option<Url> },
    Fetched(Response),
}

/// A source once it is decoded and parsed.
pub enum Body<'a> {
    /// An HTML page.
    Page(&'a Page<'a>),
    /// Plain text, JSON, Markdown and the like, or the text of a PDF.
    Text {
        /// A PDF's title, and otherwise empty.
        title: &'a str,
        /// The whole text.
        text: &'a str,
    },
}

impl Source {
    /// HTML whose relative links start from `url`.
    pub fn html(html: String, url: Option<Url>) -> Self {
        Self(Origin::Given { html, url })
    }

    /// A response, whatever its status.
    pub fn response(response: Response) -> Self {
        Self(Origin::Fetched(response))
    }

    /// A response with a 2xx status. Any other is `http_status`, with the start of its text in `meta.excerpt`.
    pub fn successful(mut response: Response) -> Result<Self> {
        if (200..300).contains(&response.status) {
            return Ok(Self::response(response));
        }
        let error = response.status_error();
        response.body.truncate(ERROR_PAGE_BYTES);
        let excerpt = Self::response(response).open(|body| {
            Ok(match body {
                Body::Page(page) => text::collapse(&page.main_content().text()),
                Body::Text { text, .. } => text::collapse(text),
            })
        });
        Err(match excerpt {
            Ok(Reply { data, .. }) if !data.is_empty() => {
                error.with_meta("excerpt", text::clip(data, EXCERPT_BYTES))
            }
            _ => error,
        })
    }

    /// Decodes and parses the source for `read`. The reply's `meta` has what is known of the source.
    pub fn open<T>(self, read: impl FnOnce(Body<'_>) -> Result<T>) -> Result<Reply<T>> {
        let mut meta = Meta::default();
        let outcome = match self.0 {
            Origin::Given { html, url } => {
                if let Some(url) = &url {
                    meta.set("url", url.as_str());
                }
                meta.set("content_length", html.len());
                open_html(html.strip_prefix('\u{feff}').unwrap_or(&html), url, &mut meta, read)
            }
            Origin::Fetched(response) => open_response(response, &mut meta, read),
        };
        match outcome {
            Ok(data) => Ok(Reply { data, meta }),
            Err(error) => Err(Error { meta, ..error }),
        }
    }

    /// As [`open`](Self::open), for work that needs HTML. Anything else is `unsupported_content`.
    pub fn open_page<T>(self, read: impl FnOnce(&Page<'_>) -> Result<T>) -> Result<Reply<T>> {
        self.open(|body| match body {
            Body::Page(page) => read(page),
            Body::Text { .. } => {
                Err(unsupported("the response is not HTML").with_hint("`read` gives its text"))
            }
        })
    }
}

fn open_response<T>(
    response: Response,
    meta: &mut Meta,
    read: impl FnOnce(Body<'_>) -> Result<T>,
) -> Result<T> {
    let content_type = response.header("content-type");
    let media_type = text::clip(essence(content_type.unwrap_or_default()), 100);
    meta.set("status_code", response.status);
    meta.set("url", response.url.as_str());
    if !media_type.is_empty() {
        meta.set("content_type", media_type.as_str());
    }
    meta.set("content_length", response.body.len());
    meta.set("sha256", hex::encode(Sha256::digest(&response.body)));
    if let Some(language) = response.header("content-language").and_then(language_tag) {
        meta.set("language", language);
    }

    match Kind::of(content_type, &response.body) {
        Kind::Html => open_html(
            &decode_html(&response.body, content_type),
            Some(response.url.clone()),
            meta,
            read,
        ),
        Kind::Text => read(Body::Text {
            title: "",
            text: &strip_invisible(&decode_text(&response.body, content_type)),
        }),
        #[cfg(feature = "pdf")]
        Kind::Pdf => {
            let pdf = crate::pdf::read(response.body)?;
            meta.set("pages", pdf.pages);
            meta.set("pages_without_text", pdf.pages_without_text);
            describe(pdf.byline, meta);
            read(Body::Text { title: &pdf.title, text: &pdf.text })
        }
        _ => {
            let shown = if media_type.is_empty() { "binary data" } else { &media_type };
            Err(unsupported(format!("the response is {shown}, which has no text to read")))
        }
    }
}

fn open_html<T>(
    html: &str,
    url: Option<Url>,
    meta: &mut Meta,
    read: impl FnOnce(Body<'_>) -> Result<T>,
) -> Result<T> {
    let page = Page::parse(html, url)?;
    describe(page.byline(), meta);
    if let Some(target) = page.refresh_url() {
        meta.set("refresh_url", text::clip(target, 2000));
    }
    let signals = page.signals();
    if !signals.is_empty() {
        meta.set("app_shell_suspected", true);
        meta.set("app_shell_reasons", json!(signals));
    }
    read(Body::Page(&page))
}

fn describe(byline: crate::Byline, meta: &mut Meta) {
    for (key, value) in
        [("author", byline.author), ("date", byline.date), ("language", byline.language)]
    {
        if let Some(value) = value {
            meta.set(key, value);
        }
    }
}

pub(crate) fn unsupported(message: impl Into<String>) -> Error {
    Error::new("unsupported_content", message)
}
