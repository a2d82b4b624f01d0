//! Everything that a runtime is handed.

use std::env;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use etcetera::BaseStrategy;
use mpp_core::{Code, Error, Policy, Result};

use crate::{Approver, AuditSink, Home, Proxies, Runtime, Verdict};

/// Sets up a [`Runtime`]. With nothing set, it has ghost-browser and the default policy, and touches no file.
#[must_use]
pub struct Builder {
    pub(crate) home: Option<Home>,
    pub(crate) cache: Option<PathBuf>,
    pub(crate) policy: Option<Arc<Policy>>,
    pub(crate) proxies: Proxies,
    pub(crate) approver: Arc<dyn Approver>,
    pub(crate) audit: Option<Arc<dyn AuditSink>>,
    pub(crate) running: usize,
    pub(crate) waiting: usize,
    pub(crate) keep_responses: bool,
}

impl Default for Builder {
    fn default() -> Self {
        Self {
            home: None,
            cache: None,
            policy: None,
            proxies: Proxies::default(),
            approver: Arc::new(Verdict::Unavailable),
            audit: None,
            running: 128,
            waiting: 512,
            keep_responses: true,
        }
    }
}

impl Builder {
    /// The user's own home, cache and proxies, from `MPP_HOME`, `MPP_CACHE`, `HTTPS_PROXY`, `HTTP_PROXY`
    /// and `NO_PROXY`. This is the only place where the library reads them.
    pub fn from_env() -> Result<Self> {
        let folder = |variable: &str, default: fn(etcetera::base_strategy::Xdg) -> PathBuf| {
            let given = env::var_os(variable).filter(|path| !path.is_empty()).map(PathBuf::from);
            let path = given.or_else(|| etcetera::base_strategy::Xdg::new().ok().map(default));
            path.and_then(|path| std::path::absolute(path).ok()).ok_or_else(|| {
                Error::new(Code::USAGE, "this user has no home folder")
                    .with_hint(format!("set {variable} to a folder"))
            })
        };
        let variable = |name: &str| {
            [name.to_owned(), name.to_lowercase()]
                .into_iter()
                .flat_map(env::var)
                .find(|value| !value.is_empty())
        };
        let proxies = Proxies {
            https: variable("HTTPS_PROXY"),
            http: variable("HTTP_PROXY"),
            except: variable("NO_PROXY"),
        };
        Ok(Self::default()
            .home(folder("MPP_HOME", |user| user.home_dir().join(".mpp"))?)
            .cache(folder("MPP_CACHE", |user| user.cache_dir().join("mpp"))?)
            .proxies(proxies))
    }

    /// The folder of installed packages, keys and `config.toml`. Changes to it show in the next call.
    pub fn home(self, folder: impl Into<PathBuf>) -> Self {
        Self { home: Some(Home::new(folder)), ..self }
    }

    /// The folder for compiled code, which must be private to the user. Without one, each process compiles anew.
    pub fn cache(self, folder: impl Into<PathBuf>) -> Self {
        Self { cache: Some(folder.into()), ..self }
    }

    /// The policy, in place of the home's `config.toml`.
    ///
    /// ```
    /// use mpp_runtime::{Call, Code, Runtime};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> mpp_runtime::Result<()> {
    /// let policy = "[approval]\nghost-browser = 'deny'".parse()?;
    /// let runtime = Runtime::builder().policy(policy).build();
    /// let envelope = runtime.call(Call::new("ghost-browser", r#"{"html": "Noon"}"#)).await;
    /// assert_eq!(envelope.result.unwrap_err().code, Code::DENIED);
    /// # Ok(())
    /// # }
    /// ```
    pub fn policy(self, policy: Policy) -> Self {
        Self { policy: Some(policy.into()), ..self }
    }

    /// The proxies to use when the policy names none.
    pub fn proxies(self, proxies: Proxies) -> Self {
        Self { proxies, ..self }
    }

    /// Who to ask about calls that need approval. With nobody, they are denied.
    pub fn approver(self, approver: impl Approver + 'static) -> Self {
        Self { approver: Arc::new(approver), ..self }
    }

    /// Where the record of each call goes, in place of the home's [`AuditLog`](crate::AuditLog).
    pub fn audit(self, sink: impl AuditSink + 'static) -> Self {
        Self { audit: Some(Arc::new(sink)), ..self }
    }

    /// How many calls may run at once (128) and wait their turn (512). Any more get `busy`.
    pub fn concurrency(self, running: NonZeroUsize, waiting: usize) -> Self {
        Self { running: running.get(), waiting, ..self }
    }

    /// Whether to keep responses for five minutes, so that the next part of a long page needs no download.
    pub fn keep_responses(self, keep_responses: bool) -> Self {
        Self { keep_responses, ..self }
    }

    /// The runtime. Files are read, and sandboxes set up, when first needed.
    pub fn build(mut self) -> Runtime {
        if let (None, Some(home)) = (&self.audit, &self.home) {
            self.audit = Some(Arc::new(home.audit_log()));
        }
        Runtime::new(self)
    }
}
