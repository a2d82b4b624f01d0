//! The runtime, with the GIL released for all that it does.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use mpp_runtime::{
    Api, AuditLog, AuditSink, Builder, Call, CallRecord, CallSummary, Error, Listing, PackageInfo,
    Result,
};
use parking_lot::Mutex;
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::raise;
use crate::running::Running;

#[pyclass(frozen, module = "mpp._native")]
pub(crate) struct Runtime {
    inner: mpp_runtime::Runtime,
    records: Arc<Records>,
}

/// Audit records that Python has yet to take.
#[derive(Default)]
struct Records(Mutex<Vec<CallSummary>>);

impl AuditSink for Records {
    fn record(&self, record: &CallRecord<'_>) {
        self.0.lock().push(record.into());
    }
}

#[pymethods]
impl Runtime {
    #[new]
    #[expect(clippy::too_many_arguments, reason = "Python passes them by name")]
    fn new(
        from_env: bool,
        home: Option<PathBuf>,
        cache: Option<PathBuf>,
        policy: Option<&str>,
        audit_folder: Option<PathBuf>,
        keep_records: bool,
        concurrency: Option<(NonZeroUsize, usize)>,
        keep_responses: bool,
    ) -> PyResult<Self> {
        let records = Arc::<Records>::default();
        let mut builder =
            if from_env { Builder::from_env().map_err(raise)? } else { Builder::default() };
        // The program may change its working folder later.
        if let Some(folder) = home {
            builder = builder.home(std::path::absolute(folder)?);
        }
        if let Some(folder) = cache {
            builder = builder.cache(std::path::absolute(folder)?);
        }
        if let Some(folder) = audit_folder {
            builder = builder.audit(AuditLog::new(std::path::absolute(folder)?));
        }
        if keep_records {
            builder = builder.audit(Arc::clone(&records));
        }
        if let Some(policy) = policy {
            builder = builder
                .policy(policy.parse().map_err(|error: Error| raise(error.about("the policy")))?);
        }
        if let Some((running, waiting)) = concurrency {
            builder = builder.concurrency(running, waiting);
        }
        Ok(Self { inner: builder.keep_responses(keep_responses).build(), records })
    }

    /// A call that has not begun. It begins when it is first asked for an event.
    #[expect(clippy::too_many_arguments, reason = "they are the fields of Python's Call")]
    fn start(
        &self,
        target: String,
        input: String,
        from_model: bool,
        budget: Option<usize>,
        caller: Option<&str>,
        with_approver: bool,
        with_progress: bool,
    ) -> PyResult<Running> {
        let mut call =
            if from_model { Call::from_model(target, input) } else { Call::new(target, input) };
        if let Some(bytes) = budget {
            call = call.budget(bytes);
        }
        if let Some(caller) = caller {
            call = call.caller(caller);
        }
        Running::new(self.inner.clone(), call, with_approver, with_progress).map_err(raise)
    }

    fn load(&self, py: Python<'_>, package: &[u8], key: &str) -> PyResult<String> {
        detached(py, || Ok(describe(&*self.inner.load(package, key.parse()?)?)))
    }

    fn load_builtin(&self, py: Python<'_>, name: &str) -> PyResult<String> {
        detached(py, || Ok(describe(&*self.inner.load_builtin(name)?)))
    }

    fn packages(&self, py: Python<'_>) -> PyResult<String> {
        let listing = |Listing { name, source, package, .. }: &Listing| {
            json!({
                "name": name,
                "source": source.to_string(),
                "package": package.as_deref().ok().map(describe),
                "error": package.as_ref().err(),
            })
        };
        detached(py, || Ok(self.inner.packages()?.iter().map(listing).collect()))
    }

    fn definitions(&self, py: Python<'_>, api: &str) -> PyResult<String> {
        let api = match api {
            "anthropic" => Api::Anthropic,
            "openai-chat" => Api::OpenAiChat,
            "openai-responses" => Api::OpenAiResponses,
            _ => {
                let choices = "anthropic, openai-chat, openai-responses";
                return Err(raise(Error::invalid(format!("{api:?} is not one of: {choices}"))));
            }
        };
        detached(py, || Ok(self.inner.definitions(api)?.into()))
    }

    fn take_record(&self) -> Option<String> {
        let mut records = self.records.0.lock();
        (!records.is_empty()).then(|| json!(records.remove(0)).to_string())
    }
}

fn detached(py: Python<'_>, work: impl FnOnce() -> Result<Value> + Send) -> PyResult<String> {
    py.detach(|| work().map(|value| value.to_string())).map_err(raise)
}

pub(crate) fn describe(package: &PackageInfo) -> Value {
    json!({
        "name": package.name(),
        "version": package.version(),
        "digest": package.digest,
        "key": package.key,
        "access": package.access().in_words(),
        "tools": package.tools,
    })
}
