//! One call from start to end: find, check, approve, prepare, run, record.

use std::sync::Arc;
use std::time::Instant;

use mpp_core::{Approval, Code, Effect, Envelope, Error, MAX_JSON, Result, Tools};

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

pub(crate) async fn find(runtime: &Runtime, call: &Call) -> Result<Callable> {
    let (package, tool) = call.package_and_tool();
    if call.options.is_script {
        return runtime.catalog()?.script_engine()?.tool(tool);
    }
    // Before the lookup, whose errors would tell what else is installed.
    if !call.options.selection.has_package(package) {
        return Err(not_selected(package));
    }
    runtime.loaded(package).await?.tool(tool)
}

/// A person may take hours to answer, and the call then runs under the policy and trust of that moment.
async fn find_again(runtime: &Runtime, call: &Call, approved: &Callable) -> Result<Callable> {
    let (now, was) = (find(runtime, call).await?, approved.loaded.info());
    if now.loaded.info().digest != was.digest || now.grant().approval() == Approval::Deny {
        let cause =
            format!("{was}, or the policy on it, changed while the call waited for approval");
        return Err(Error::denied(cause));
    }
    Ok(now)
}

/// Holds a call to what its caller may reach, which may be less than the policy allows.
pub(crate) fn check_reach(callable: &Callable, Call { options, .. }: &Call) -> Result<()> {
    let (package, tool) = (callable.loaded.info().name(), callable.tool());
    if !options.is_script && !options.selection.has_tool(package, &tool.name) {
        return Err(not_selected(&format!("{package}/{}", tool.name)));
    }
    if options.nested && callable.grant().permissions().tools == Tools::Call {
        return Err(Error::denied("a script may not start another script"));
    }
    if options.read_only && tool.effect != Effect::ReadOnly {
        let cause = format!("only read-only tools may run here, and this is {}", tool.effect);
        return Err(Error::denied(cause));
    }
    Ok(())
}

/// Holds the input to the tool's schema, and gives it if it had to be unwrapped from a model's arguments.
pub(crate) fn check_input(callable: &Callable, call: &Call) -> Result<Option<String>> {
    let (package, tool) = (callable.loaded.info().name(), callable.tool());
    MAX_JSON.admit("the input", call.input.len())?;
    let unwrapped = if call.from_model { callable.unwrap_arguments(&call.input)? } else { None };
    let input = unwrapped.as_ref().unwrap_or(&call.input);
    let schema = callable.state().schema.get_or_init(|| Schema::new(&tool.input_schema));
    schema.as_ref().map_err(Clone::clone)?.admit(input).map_err(|error| {
        error.with_hint(format!("see what {} takes with: mpp inspect {package}", tool.name))
    })?;
    Ok(unwrapped)
}

fn not_selected(name: &str) -> Error {
    Error::denied(format!("{name:.64} is not among the tools that this caller may use"))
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
        let (shared, options) = (&self.runtime.0, &self.call.options);
        shared.sandboxes.warm_up();
        let callable = self.callable.insert(find(self.runtime, self.call).await?);
        check_reach(callable, self.call).map_err(|error| self.ledger.note(None, error))?;
        let prepare = |callable: &Callable| {
            shared.sandboxes.prepare(&callable.loaded.admitted.package, options.progress.clone())
        };
        // A first call's code loads while its schema compiles. One that must ask may find another package after.
        let is_first = !callable.loaded.code.initialized();
        let loading =
            (is_first && callable.grant().approval() == Approval::Allow).then(|| prepare(callable));
        let unwrapped = check_input(callable, self.call)?;
        let input = unwrapped.as_ref().unwrap_or(&self.call.input);

        let request = ApprovalRequest {
            package: callable.loaded.info(),
            tool: callable.tool(),
            input,
            caller: options.caller.as_deref(),
        };
        let approver = options.approver.as_ref().unwrap_or(&shared.setup.approver);
        approval::require(callable.grant().approval(), &**approver, request)
            .await
            .map_err(|error| self.ledger.note(None, error))?;
        if callable.grant().approval() == Approval::Ask {
            *callable = find_again(self.runtime, self.call, callable)
                .await
                .map_err(|error| self.ledger.note(None, error))?;
        }

        let (loaded, tool) = (&callable.loaded, callable.tool());
        let code =
            loaded.code.get_or_try_init(|| loading.unwrap_or_else(|| prepare(callable))).await?;
        let context = Context::new(
            self.runtime.clone(),
            callable.clone(),
            options.clone(),
            Arc::clone(&self.ledger),
        );
        let script = context.script.clone();
        let returned = if callable.grant().folders().next().is_some() {
            let (code, tool, input) = (Arc::clone(code), tool.name.clone(), input.clone());
            folders::on_own_thread(async move { code.invoke(context, &tool, &input).await }).await
        } else {
            code.invoke(context, &tool.name, input).await
        };
        let mut envelope =
            outcome::settle(returned, callable, options.budget, &self.ledger, script.as_deref());
        if let Some(script) = script {
            script.add_output(&mut envelope);
        }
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
