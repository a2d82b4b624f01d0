//! What is served, apart from how.

use std::sync::Arc;

use mpp_jobs::Jobs;
use mpp_runtime::core::{ByteSize, MAX_JSON};
use mpp_runtime::{Result, Runtime, async_trait};
use rmcp::model::{CallToolResponse, ErrorData, JsonObject, Tool};

use crate::Request;

/// The largest message: the largest input, and room for the request around it.
pub(crate) const MAX_MESSAGE: ByteSize = ByteSize(MAX_JSON.0 + ByteSize::kb(64).0);

/// The tools that a [`Server`] offers. The server adds cancellation, progress, approval and metrics.
#[async_trait]
pub trait ToolSet: Send + Sync + 'static {
    /// The tools as they are now. The server polls this to announce changes, so it must be cheap.
    fn list(&self) -> Result<Arc<[Tool]>>;

    /// Calls a tool. A tool's failure is a response; only a name that is not offered is an error.
    ///
    /// The future is dropped if the client cancels.
    async fn call(
        &self,
        name: &str,
        arguments: JsonObject,
        request: &Request,
    ) -> Result<CallToolResponse, ErrorData>;
}

/// Which program is serving.
#[derive(Clone, Copy, Debug)]
pub struct Build {
    /// Its version.
    pub version: &'static str,
    /// What tells this build from others of that version.
    pub fingerprint: &'static str,
}

/// An MCP server that has yet to be given a transport.
pub struct Server {
    pub(crate) runtime: Runtime,
    pub(crate) tools: Box<dyn ToolSet>,
    pub(crate) build: Build,
    pub(crate) jobs: Jobs,
}

impl Server {
    /// A server of these tools, whose calls run in `runtime`.
    pub fn new(runtime: Runtime, tools: impl ToolSet, build: Build) -> Self {
        Self { jobs: Jobs::new(runtime.clone()), runtime, tools: Box::new(tools), build }
    }

    /// The jobs that its callers start. [Close](Jobs::close) them after serving, since some may run in this process.
    pub fn jobs(&self) -> Jobs {
        self.jobs.clone()
    }
}
