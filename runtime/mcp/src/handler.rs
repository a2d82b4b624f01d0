//! The protocol's methods, the same over every transport.

use std::sync::Arc;
use std::time::Duration;

use axum::http::request::Parts;
use rmcp::handler::server::common::reject_cursor;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CancelTaskParams, ErrorData, GetTaskParams,
    GetTaskResult, Implementation, InitializeRequestParams, InitializeResult, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, SubscriptionFilter, UpdateTaskParams,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{RoleServer, ServerHandler};
use tokio_util::sync::CancellationToken;

use crate::approval::{Asker, Seal, has_forms};
use crate::http::Caller;
use crate::metrics::Metrics;
use crate::progress::Reporter;
use crate::{Request, Secret, Server, render, tasks};

/// How often to look for a change to the tools, for a client that wants to hear of one.
const POLL: Duration = Duration::from_millis(500);

pub(crate) enum Transport {
    Stdio,
    Http(Arc<Metrics>),
}

pub(crate) struct Handler {
    server: Server,
    transport: Transport,
    seal: Arc<Seal>,
    stopping: CancellationToken,
}

impl Handler {
    pub(crate) fn new(
        server: Server,
        transport: Transport,
        approval_key: &Secret,
        stopping: CancellationToken,
    ) -> Self {
        let seal = Arc::new(Seal::new(approval_key, server.runtime.clone()));
        Self { server, transport, seal, stopping }
    }

    /// Whether the server can send a request or notification that answers none of the client's.
    fn has_session(&self) -> bool {
        matches!(self.transport, Transport::Stdio)
    }

    fn caller(&self, context: &RequestContext<RoleServer>) -> Result<Arc<str>, ErrorData> {
        let Transport::Http(_) = self.transport else { return Ok("stdio".into()) };
        let caller = context.extensions.get::<Parts>().and_then(|head| head.extensions.get());
        let caller = caller.map(|Caller(name)| Arc::clone(name));
        caller.ok_or_else(|| ErrorData::internal_error("the request has no caller", None))
    }

    /// Calls `announce` after each change to the tools, until it fails or the server stops.
    async fn watch_tools<E, F: Future<Output = Result<(), E>>>(&self, announce: impl Fn() -> F) {
        let mut known = self.server.tools.list();
        while self.stopping.run_until_cancelled(tokio::time::sleep(POLL)).await.is_some() {
            let now = self.server.tools.list();
            let same = matches!((&known, &now), (Ok(known), Ok(now)) if Arc::ptr_eq(known, now));
            if !same && now != known && announce().await.is_err() {
                return;
            }
            known = now;
        }
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let capabilities =
            ServerCapabilities::builder().enable_tools().enable_tool_list_changed().enable_tasks();
        ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new("mpp", self.server.build.version))
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<InitializeResult, ErrorData> {
        let mut result = self.negotiate_initialize(&request)?;
        if let Some(tools) = &mut result.capabilities.tools {
            tools.list_changed = Some(self.has_session());
        }
        Ok(result)
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        self.watch_tools(|| context.peer.notify_tool_list_changed()).await;
    }

    fn accepted_subscription_filter(
        &self,
        asked: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        // rmcp narrows it to what `get_info` offers.
        Some(asked.clone())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let watch = async {
            if context.accepted().tools_list_changed == Some(true) {
                self.watch_tools(|| context.sink().notify_tool_list_changed()).await;
            } else {
                self.stopping.cancelled().await;
            }
        };
        context.request_context().ct.run_until_cancelled(watch).await;
        Ok(())
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        reject_cursor(request.as_ref())?;
        match self.server.tools.list() {
            Ok(tools) => Ok(ListToolsResult::with_all_items(tools.to_vec())),
            Err(error) => Err(ErrorData::internal_error(render::failure(&error), None)),
        }
    }

    async fn call_tool(
        &self,
        params: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let CallToolRequestParams { name, arguments, input_responses, request_state, .. } = params;
        let answer = request_state.map(|state| (state, input_responses.unwrap_or_default()));
        let caller = self.caller(&context)?;
        let request = Request {
            runtime: self.server.runtime.clone(),
            jobs: self.server.jobs.of(Arc::clone(&caller)),
            caller,
            takes_tasks: context.client_capabilities().is_some_and(|has| has.supports_tasks()),
            asker: Arc::new(Asker::new(&context, self.has_session(), &self.seal, answer)),
            reporter: Reporter::new(&context),
        };
        let measurement = match &self.transport {
            Transport::Stdio => None,
            Transport::Http(metrics) => Some(metrics.begin_call(&name, &*self.server.tools)),
        };
        let call = self.server.tools.call(&name, arguments.unwrap_or_default(), &request);
        let call = async {
            match &request.reporter {
                Some(reporter) => reporter.during(call).await,
                None => call.await,
            }
        };
        let response = context.ct.run_until_cancelled(call).await;
        let response =
            response.ok_or_else(|| ErrorData::internal_error("the call was cancelled", None))?;
        if let Some(measurement) = measurement {
            measurement.end(&response);
        }
        response
    }

    async fn get_task(
        &self,
        params: GetTaskParams,
        context: RequestContext<RoleServer>,
    ) -> Result<GetTaskResult, ErrorData> {
        let jobs = self.server.jobs.of(self.caller(&context)?);
        let task = tasks::get(&self.server.runtime, &jobs, &params.task_id, has_forms(&context));
        task.await.map(GetTaskResult::new).map_err(tasks::rejection)
    }

    async fn update_task(
        &self,
        params: UpdateTaskParams,
        context: RequestContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        let jobs = self.server.jobs.of(self.caller(&context)?);
        tasks::update(&jobs, &params.task_id, params.input_responses)
            .await
            .map_err(tasks::rejection)
    }

    async fn cancel_task(
        &self,
        params: CancelTaskParams,
        context: RequestContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        let jobs = self.server.jobs.of(self.caller(&context)?);
        tasks::cancel(&jobs, &params.task_id).await.map_err(tasks::rejection)
    }
}
