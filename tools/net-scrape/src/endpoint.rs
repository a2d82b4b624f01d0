//! The owner's endpoint, and the two protocols that it may speak.

use std::time::Duration;

use mpp_sdk::http::Request;
use mpp_sdk::{Result, Url, context};
use serde::{Deserialize, Deserializer};
use serde_json::json;

use crate::fallback::{Fallback, Reason};

/// With the time to start a call, this keeps the answer about a dead endpoint under four seconds.
pub(crate) const HEALTH_TIMEOUT: Duration = Duration::from_secs(3);

const HOW_TO_SET: &str = "the owner sets it in config.toml, under [packages.net-scrape.settings]: \
                          endpoint = \"http://localhost:8191/v1\" for FlareSolverr, or /scrape for TRAWL";

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Api {
    /// FlareSolverr's `/v1`, which TRAWL serves too.
    V1,
    /// TRAWL's own `/scrape`.
    Scrape,
}

impl Api {
    pub(crate) fn route(self) -> &'static str {
        if self == Self::V1 { "flaresolverr" } else { "trawl" }
    }

    fn path(self) -> &'static str {
        if self == Self::V1 { "/v1" } else { "/scrape" }
    }
}

pub(crate) struct Endpoint {
    /// Without a closing slash.
    base: String,
    /// Absent if the setting names only the server.
    pub(crate) api: Option<Api>,
}

/// What to ask the endpoint for.
#[derive(Clone, Copy)]
pub(crate) struct Order<'a> {
    pub(crate) render: bool,
    pub(crate) ready_selector: Option<&'a str>,
}

impl Endpoint {
    pub(crate) fn from_setting() -> Result<Self, Fallback> {
        let unset = || {
            Fallback::new(
                Reason::TrawlNotConfigured,
                &format!("there is no endpoint: {HOW_TO_SET}"),
            )
        };
        let setting = context::setting("endpoint")
            .filter(|text| !text.trim().is_empty())
            .ok_or_else(unset)?;
        let is_plain = |url: &Url| {
            matches!(url.scheme(), "http" | "https")
                && !url.authority().contains('@')
                && url.query().or(url.fragment()).is_none()
        };
        // The setting is not quoted, since it may hold a password.
        let url = Url::parse(&setting).ok().filter(is_plain).ok_or_else(|| {
            let detail =
                format!("the endpoint must be a URL with no password or query: {HOW_TO_SET}");
            Fallback::new(Reason::TrawlMisconfigured, &detail)
        })?;
        let url = url.as_str().trim_end_matches('/');
        let has_path =
            |api: &Api| url.strip_suffix(api.path()).is_some_and(|base| !base.ends_with('/'));
        let api = [Api::V1, Api::Scrape].into_iter().find(has_path);
        Ok(Self { base: url[..url.len() - api.map_or(0, |api| api.path().len())].to_owned(), api })
    }

    /// Both servers answer this at once, whereas a page can take a minute.
    pub(crate) fn health(&self) -> Result<Request> {
        Ok(Request::get(&format!("{}/health", self.base))?.max_redirects(0).max_bytes(64 << 10))
    }

    /// The endpoint is told to give up a little sooner, so that its own account arrives in time.
    pub(crate) fn request(
        &self,
        api: Api,
        target: &Url,
        order: Order<'_>,
        time: Duration,
    ) -> Result<Request> {
        let mut body =
            json!({"url": target.as_str(), "maxTimeout": (time * 8 / 9).as_millis().max(1) as u64});
        if api == Api::V1 {
            body["cmd"] = "request.get".into();
        }
        if order.render {
            body["skipHttp"] = true.into();
        }
        if let Some(selector) = order.ready_selector {
            body["contentWaitForSelector"] = selector.into();
        }
        let request = Request::post(&format!("{}{}", self.base, api.path()))?;
        Ok(request.json(&body).max_redirects(0).timeout(time))
    }
}

/// Any reply of either protocol. Cookies and headers have no field, so they go no further than the parser.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Wire {
    // TRAWL
    url: Option<Text>,
    html: Option<Text>,
    status_code: Option<u16>,
    content_type: Option<String>,
    tier: Option<u8>,
    error: Option<Text>,
    timings: Vec<Timing>,
    // FlareSolverr
    status: Option<String>,
    message: Option<Text>,
    solution: Option<Solution>,
}

#[derive(Deserialize)]
struct Solution {
    url: Option<Text>,
    response: Option<Text>,
}

#[derive(Deserialize)]
struct Timing {
    status: String,
    reason: Option<Text>,
}

/// A page's script can put half a surrogate pair in a string, which must not pass for the endpoint's failure.
struct Text(String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = serde_bytes::ByteBuf::deserialize(deserializer)?.into_vec();
        let lossy =
            |error: std::string::FromUtf8Error| String::from_utf8_lossy(error.as_bytes()).into();
        Ok(Self(String::from_utf8(bytes).unwrap_or_else(lossy)))
    }
}

/// A page as the endpoint reports it.
pub(crate) struct Scraped {
    pub(crate) api: Api,
    pub(crate) url: Option<String>,
    pub(crate) html: String,
    pub(crate) content_type: Option<String>,
    /// Only from `/scrape`: FlareSolverr says 200 whatever the site said.
    pub(crate) status: Option<u16>,
    pub(crate) tier: Option<u8>,
}

impl Wire {
    /// The page, or else what the endpoint says went wrong.
    pub(crate) fn into_page(self, api: Api) -> Result<Scraped, String> {
        let text = |text: Text| text.0;
        match (api, self.html, self.solution) {
            (Api::Scrape, Some(Text(html)), _) => {
                let (content_type, status, tier) = (self.content_type, self.status_code, self.tier);
                Ok(Scraped { api, url: self.url.map(text), html, content_type, status, tier })
            }
            (Api::V1, _, Some(Solution { url, response: Some(Text(html)) }))
                if self.status.as_deref() == Some("ok") =>
            {
                let url = url.map(text);
                Ok(Scraped { api, url, html, content_type: None, status: None, tier: None })
            }
            _ => {
                let mut message = self.error.or(self.message).map(text).unwrap_or_default();
                if let Some(Timing { status, reason }) = self.timings.into_iter().last() {
                    let reason = reason.map(text).unwrap_or_default();
                    message += &format!(" (last tier {status}: {reason})");
                }
                Err(message)
            }
        }
    }
}
