//! One call from start to end: find, check, approve, prepare, run, record.

use std::sync::Arc;
use std::time::Instant;

use mpp_core::{Code, Envelope, MAX_JSON, Result};

use crate::catalog::Callable;
use crate::ledger::Ledger;
use crate::sandbox::Context;
use crate::schema::Schema;
use crate::{ApprovalRequest, Call, CallRecord, Runtime, approval, folders, outcome};

pub(crate) async fn call(runtime: &Runtime, call: Call) -> Envelope {
    let mut trail = Trail {
        runtime,
        call: &call,
        started: Instant::now(),
        callable: None,
        ledger: Arc::default(),
        failure: Some(Code::CANCELLED),
    };
    let mut envelope = trail.run().await.unwrap_or_else(Envelope::from);
    envelope.meta.insert("elapsed_ms".into(), (trail.started.elapsed().as_millis() as u64).into());
    trail.failure = envelope.result.as_ref().err().map(|error| error.code.clone());
    envelope
}

/// A call under way. It writes its audit record when dropped, so that a cancelled call leaves one too.
struct Trail<'a> {
    runtime: &'a Runtime,
    call: &'a Call,
    started: Instant,
    callable: Option<Callable>,
    ledger: Arc<Ledger>,
    failure: Option<Code>,
}

impl Trail<'_> {
    async fn run(&mut self) -> Result<Envelope> {
        let (shared, Call { input, options, .. }) = (&self.runtime.0, self.call);
        let (package, tool) = self.call.package_and_tool();
        let callable = self.callable.insert(self.runtime.loaded(package).await?.tool(tool)?);
        let (loaded, tool) = (&callable.loaded, callable.tool());

        MAX_JSON.admit("the input", input.len())?;
        let unwrapped = if self.call.from_model { callable.unwrap_arguments(input)? } else { None };
        let input = unwrapped.as_ref().unwrap_or(input);
        let schema = callable.state().schema.get_or_init(|| Schema::new(&tool.input_schema));
        schema.as_ref().map_err(Clone::clone)?.admit(input).map_err(|error| {
            error.with_hint(format!("see what {} takes with: mpp inspect {package}", tool.name))
        })?;

        let request = ApprovalRequest {
            package: loaded.info(),
            tool,
            input,
            caller: options.caller.as_deref(),
        };
        let approver = options.approver.as_ref().unwrap_or(&shared.setup.approver);
        approval::require(callable.grant().approval(), &**approver, request)
            .await
            .map_err(|error| self.ledger.note(None, error))?;

        let prepare =
            || shared.sandboxes.prepare(&loaded.admitted.package, options.progress.clone());
        let code = loaded.code.get_or_try_init(prepare).await?;
        let context = Context::new(
            self.runtime.clone(),
            callable.clone(),
            options.clone(),
            Arc::clone(&self.ledger),
        );
        let returned = if callable.grant().folders().next().is_some() {
            let (code, tool, input) = (Arc::clone(code), tool.name.clone(), input.clone());
            folders::on_own_thread(async move { code.invoke(context, &tool, &input).await }).await
        } else {
            code.invoke(context, &tool.name, input).await
        };
        let envelope = outcome::settle(returned, callable, options.budget, &self.ledger);
        if let Some(kept) = &shared.kept {
            kept.keep(self.ledger.take_responses(), envelope.meta.contains_key("next_offset"));
        }
        Ok(envelope)
    }
}

impl Drop for Trail<'_> {
    fn drop(&mut self) {
        let Some(sink) = &self.runtime.0.setup.audit else { return };
        let (origins, denials) = self.ledger.for_audit();
        sink.record(&CallRecord {
            caller: self.call.options.caller.as_deref(),
            target: &self.call.target,
            tool: self
                .callable
                .as_ref()
                .map(|callable| (&**callable.loaded.info(), &*callable.tool().name)),
            origins: &origins,
            denials: &denials,
            failure: self.failure.as_ref(),
            elapsed: self.started.elapsed(),
        });
    }
}
