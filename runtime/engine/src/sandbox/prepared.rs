//! A linked component, and the life of one instance of it.

use std::pin::pin;
use std::sync::Arc;

use mpp_core::{Code, Effect, Error, MAX_JSON, Result, Timeout, Tool};
use tokio::time::{Instant, timeout_at};
use wasmtime::component::{Component, ResourceTableError};
use wasmtime::{Store, Trap, UpdateDeadline};

use super::clock::TICK;
use super::context::MAX_HANDLES;
use super::engine::Machine;
use super::slots::Slots;
use super::{Context, Guest};
use crate::host::{self, Descriptor, Failure, Reply, ToolPre};

/// Handles that a guest makes for itself, as well as those that the host gives it.
const MAX_ALL_HANDLES: usize = 8 * MAX_HANDLES;

pub(crate) struct Prepared {
    machine: Arc<Machine>,
    instance: ToolPre<Guest>,
    slots: u32,
}

impl Prepared {
    pub(super) fn new(machine: Arc<Machine>, component: &Component) -> Result<Self> {
        let linked = machine.linker.instantiate_pre(component).map_err(|error| {
            Error::invalid(format!("the component imports what the host does not offer: {error:#}"))
                .with_hint("a tool may import WASI 0.2 and mpp:host@1.0.0")
        })?;
        let instance = ToolPre::new(linked).map_err(|error| {
            Error::invalid(format!(
                "the component does not export mpp:tool/provider@1.0.0: {error:#}"
            ))
        })?;
        Ok(Self { slots: Slots::needed_by(component)?, machine, instance })
    }

    pub(crate) async fn invoke(
        &self,
        context: Arc<Context>,
        tool: &str,
        input: &String,
    ) -> Result<Result<Reply, Failure>> {
        self.run(context, async |store| {
            let instance = self.instance.instantiate_async(&mut *store).await?;
            match instance.mpp_tool_provider().call_invoke(&mut *store, tool, input).await? {
                Err(failure) => store
                    .data()
                    .memory
                    .exhausted()
                    .map_or(Ok(Err(failure)), |error| Err(error.into())),
                reply => Ok(reply),
            }
        })
        .await
    }

    pub(crate) async fn describe(&self, context: Arc<Context>) -> Result<Vec<Tool>> {
        let described = self.run(context, async |store| {
            self.instance
                .instantiate_async(&mut *store)
                .await?
                .mpp_tool_provider()
                .call_describe(store)
                .await
        });
        described.await?.into_iter().map(tool_from).collect()
    }

    /// Runs `work` in a new store, under one deadline for computing, sleeping and waiting alike.
    async fn run<T>(
        &self,
        context: Arc<Context>,
        work: impl AsyncFnOnce(&mut Store<Guest>) -> wasmtime::Result<T>,
    ) -> Result<T> {
        let Machine { engine, clock, slots, .. } = &*self.machine;
        let _slots = slots.take(self.slots, &context).await?;
        let _ticking = clock.run();
        let limit = context.grant().limits().timeout;

        let mut store = Store::new(engine, Guest::new(Arc::clone(&context))?);
        store.limiter(|guest| &mut guest.memory);
        store.set_max_component_handles(MAX_ALL_HANDLES);
        store.set_hostcall_fuel(2 * MAX_JSON.0);
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(move |store| {
            if let Some(script) = &store.data().context.script {
                script.pauses.computed(TICK);
            }
            if Instant::now() >= store.data().deadline() {
                return Err(timed_out(limit).into());
            }
            // Tokio's own yield lets timers and sockets be polled before the guest goes on.
            Ok(UpdateDeadline::YieldCustom(1, Box::pin(tokio::task::yield_now())))
        });
        let deadline = store.data().deadline();
        let done = {
            let mut work = pin!(work(&mut store));
            loop {
                match timeout_at(context.extend(deadline), &mut work).await {
                    Ok(done) => break done,
                    Err(_) if Instant::now() < context.extend(deadline) => {}
                    Err(_) => return Err(timed_out(limit)),
                }
            }
        };
        done.map_err(|error| explain(&error, store.data()))
    }
}

fn timed_out(limit: Timeout) -> Error {
    Error::new(Code::TIMEOUT, format!("the call ran past its {limit}")).with_hint(
        "the limit is runtime.timeout in its mpp.toml, or timeout under [limits] in config.toml",
    )
}

fn explain(error: &wasmtime::Error, guest: &Guest) -> Error {
    if let Some(error) = error.downcast_ref::<Error>().cloned().or_else(|| guest.memory.exhausted())
    {
        return error;
    }
    if matches!(error.downcast_ref(), Some(ResourceTableError::Full)) {
        return Error::too_large("the number of open handles", MAX_HANDLES);
    }
    let cause = match error.downcast_ref::<Trap>() {
        Some(Trap::StackOverflow) => "it ran out of stack".to_owned(),
        Some(Trap::UnreachableCodeReached) => "it panicked or aborted".to_owned(),
        _ => format!("{:.500}", error.root_cause().to_string()),
    };
    Error::new(Code::CRASHED, format!("the tool crashed: {cause}"))
}

fn tool_from(descriptor: Descriptor) -> Result<Tool> {
    let Descriptor { name, description, input_schema, output_schema, effect } = descriptor;
    let schema = |json: &str| {
        serde_json::from_str(json)
            .map_err(|error| Error::invalid(format!("a schema of {name:?} is not JSON: {error}")))
    };
    Ok(Tool {
        name: name.parse()?,
        description,
        effect: match effect {
            host::Effect::ReadOnly => Effect::ReadOnly,
            host::Effect::Additive => Effect::Additive,
            host::Effect::Destructive => Effect::Destructive,
        },
        input_schema: schema(&input_schema)?,
        output_schema: output_schema.as_deref().map(schema).transpose()?,
    })
}
