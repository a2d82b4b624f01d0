use mpp_dom::{decode_html, decode_text, strip_invisible};
use mpp_sdk::http::{Request, Response, parse_url};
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
pub struct Source {
    origin: Origin,
    pdf: Option<PdfReader>,
}

/// Gives a file's title and text, and adds its facts to `meta`.
type PdfReader = fn(Vec<u8>, &mut Meta) -> Result<(String, String)>;

#[derive(Debug)]
enum Origin {
    Given { html: String, url: Option<Url> },
    Fetched(Response),
}

enum Decoded<'a> {
    Html(&'a str, Option<Url>),
    Text { title: &'a str, text: &'a str },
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
    /// The page that a tool's input names: a `url` to fetch, or `html` and perhaps its `base_url`.
    ///
    /// `offset` says which part of a paged result this serves.
    pub fn load(
        url: Option<String>,
        html: Option<String>,
        base_url: Option<String>,
        offset: u64,
    ) -> Result<Self> {
        match (url, html, base_url.filter(|base| !base.is_empty())) {
            (Some(url), None, None) => {
                Self::successful(page_request("GET", &url)?.for_offset(offset).send()?)
            }
            (None, Some(html), base) => {
                Ok(Self::html(html, base.as_deref().map(parse_url).transpose()?))
            }
            (None, None, _) => Err(Error::invalid_input("give `url` or `html`")),
            (Some(_), Some(_), _) => Err(Error::invalid_input("give `url` or `html`, not both")
                .with_hint("to say where the HTML came from, use `base_url`")),
            (Some(_), None, Some(_)) => {
                Err(Error::invalid_input("`base_url` goes with `html`, not with `url`"))
            }
        }
    }

    /// HTML whose relative links start from `url`.
    pub fn html(html: String, url: Option<Url>) -> Self {
        Self { origin: Origin::Given { html, url }, pdf: None }
    }

    /// A response, whatever its status.
    pub fn response(response: Response) -> Self {
        Self { origin: Origin::Fetched(response), pdf: None }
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

    /// Also reads PDFs, which are otherwise `unsupported_content`.
    ///
    /// Cargo shares features between packages that are built together, so it is this call that
    /// decides whether a component carries the PDF reader.
    #[cfg(feature = "pdf")]
    #[must_use]
    pub fn with_pdf(self) -> Self {
        Self { pdf: Some(crate::pdf::read), ..self }
    }

    /// Decodes and parses the source for `read`. The reply's `meta` has what is known of the source.
    pub fn open<T>(self, read: impl FnOnce(Body<'_>) -> Result<T>) -> Result<Reply<T>> {
        self.open_rewritten(|_, _| Ok(None), read)
    }

    /// As [`open`](Self::open), but `rewrite` sees any HTML and its address first, and may give other HTML to read.
    pub fn open_rewritten<T>(
        self,
        rewrite: impl FnOnce(&str, Option<&Url>) -> Result<Option<String>>,
        read: impl FnOnce(Body<'_>) -> Result<T>,
    ) -> Result<Reply<T>> {
        let mut meta = Meta::default();
        let outcome = self.decode(&mut meta, |decoded, meta| match decoded {
            Decoded::Html(html, url) => {
                let rewritten = rewrite(html, url.as_ref())?;
                let page = Page::parse(rewritten.as_deref().unwrap_or(html), url)?;
                describe(&page, meta);
                read(Body::Page(&page))
            }
            Decoded::Text { title, text } => read(Body::Text { title, text }),
        });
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

    fn decode<T>(
        self,
        meta: &mut Meta,
        then: impl FnOnce(Decoded<'_>, &mut Meta) -> Result<T>,
    ) -> Result<T> {
        let response = match self.origin {
            Origin::Fetched(response) => response,
            Origin::Given { html, url } => {
                if let Some(url) = &url {
                    meta.set("url", url.as_str());
                }
                meta.set("content_length", html.len());
                return then(Decoded::Html(html.trim_start_matches('\u{feff}'), url), meta);
            }
        };
        let content_type = response.header("content-type");
        let media_type = text::clip(essence(content_type.unwrap_or_default()), 100);
        describe_response(&response, &media_type, meta);
        match (Kind::of(content_type, &response.body), self.pdf) {
            (Kind::Html, _) => {
                let html = decode_html(&response.body, content_type);
                then(Decoded::Html(&html, Some(response.url.clone())), meta)
            }
            (Kind::Text, _) => {
                let text = decode_text(&response.body, content_type);
                then(Decoded::Text { title: "", text: &strip_invisible(&text) }, meta)
            }
            (Kind::Pdf, Some(read_pdf)) => {
                let (title, text) = read_pdf(response.body, meta)?;
                then(Decoded::Text { title: &title, text: &text }, meta)
            }
            (Kind::Pdf, None) => {
                Err(unsupported("the response is a PDF")
                    .with_hint("ghost-browser/read gives its text"))
            }
            (Kind::Binary, _) => {
                let shown = if media_type.is_empty() { "binary data" } else { &media_type };
                Err(unsupported(format!("the response is {shown}, which has no text to read")))
            }
        }
    }
}

fn describe_response(response: &Response, media_type: &str, meta: &mut Meta) {
    meta.set("status_code", response.status);
    meta.set("url", response.url.as_str());
    if !media_type.is_empty() {
        meta.set("content_type", media_type);
    }
    meta.set("content_length", response.body.len());
    meta.set("sha256", hex::encode(Sha256::digest(&response.body)));
    if let Some(language) = response.header("content-language").and_then(language_tag) {
        meta.set("language", language);
    }
}

fn describe(page: &Page<'_>, meta: &mut Meta) {
    page.byline().add_to(meta);
    if let Some(target) = page.refresh_url() {
        meta.set("refresh_url", text::clip(target, 2000));
    }
    let signals = page.signals();
    if !signals.is_empty() {
        meta.set("app_shell_suspected", true);
        meta.set("app_shell_reasons", json!(signals));
    }
}

pub(crate) fn unsupported(message: impl Into<String>) -> Error {
    Error::new("unsupported_content", message)
}
