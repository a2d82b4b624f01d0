//! A call under way, as a series of events. It moves only while Python waits for the next.

use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures::future::{BoxFuture, FutureExt};
use mpp_runtime::{
    ApprovalRequest, Approver, Call, Progress, Result, Runtime, Verdict, async_trait,
};
use parking_lot::Mutex;
use pyo3::prelude::*;
use serde_json::json;
use tokio::sync::{mpsc, oneshot};
use tokio_util::task::AbortOnDropHandle;

use crate::executor;
use crate::runtime::describe;

/// How often a blocked caller looks for Ctrl-C.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// A kind and its JSON. The last is `ok` or `error`, with the envelope.
type Event = (&'static str, String);
/// An approval travels with the place for its answer, so that calls which overlap cannot swap theirs.
type Message = (Event, Option<oneshot::Sender<bool>>);

#[pyclass(frozen, module = "mpp._native")]
pub(crate) struct Running {
    executor: &'static tokio::runtime::Runtime,
    /// Held while the guest runs, so it is never locked with the GIL held.
    steps: Arc<Mutex<Steps>>,
    waiter: Mutex<Option<AbortOnDropHandle<()>>>,
}

struct Steps {
    call: Option<BoxFuture<'static, Event>>,
    events: mpsc::UnboundedReceiver<Message>,
    question: Option<oneshot::Sender<bool>>,
    last: Option<Event>,
}

impl Running {
    pub(crate) fn new(
        runtime: Runtime,
        mut call: Call,
        with_approver: bool,
        with_progress: bool,
    ) -> Result<Self> {
        let (sender, events) = mpsc::unbounded_channel();
        if with_approver {
            call = call.approver(AskPython(sender.clone()));
        }
        if with_progress {
            call = call.on_progress(move |Progress { done, total, message, .. }| {
                let progress = json!({ "done": done, "total": total, "message": message });
                let _ = sender.send((("progress", progress.to_string()), None));
            });
        }
        let call = async move {
            let envelope = runtime.call(call).await;
            (if envelope.result.is_ok() { "ok" } else { "error" }, envelope.to_string())
        };
        let steps = Arc::new(Mutex::new(Steps {
            call: Some(call.boxed()),
            events,
            question: None,
            last: None,
        }));
        Ok(Self { executor: executor::get()?, steps, waiter: Mutex::default() })
    }

    fn next_event(&self) -> impl Future<Output = Event> + use<> {
        let steps = Arc::clone(&self.steps);
        poll_fn(move |context| steps.lock().poll_event(context))
    }
}

#[pymethods]
impl Running {
    /// Runs the call on this thread until its next event.
    fn wait(&self, py: Python<'_>) -> PyResult<Event> {
        loop {
            let slice = async { tokio::time::timeout(SIGNAL_INTERVAL, self.next_event()).await };
            match py.detach(|| self.executor.block_on(slice)) {
                Ok(event) => return Ok(event),
                Err(_) => py.check_signals()?,
            }
        }
    }

    /// Runs the call on another thread until its next event, and there hands that to `deliver`.
    fn notify(&self, deliver: Py<PyAny>) {
        let event = self.next_event();
        let task = self.executor.spawn(async move {
            let event = event.await;
            // It fails only if the event loop or the interpreter has closed, and then nobody waits.
            Python::try_attach(|py| drop(deliver.call1(py, (event,))));
        });
        *self.waiter.lock() = Some(AbortOnDropHandle::new(task));
    }

    /// Answers the last `approval` event.
    fn answer(&self, py: Python<'_>, approved: bool) {
        if let Some(question) = py.detach(|| self.steps.lock().question.take()) {
            let _ = question.send(approved);
        }
    }

    /// Stops the guest and its requests. On return, the call's audit record has been made.
    fn cancel(&self, py: Python<'_>) {
        py.detach(|| {
            let _context = self.executor.enter();
            self.waiter.lock().take();
            self.steps.lock().call = None;
        });
    }
}

impl Steps {
    /// Events that are waiting come first, so that a guest cannot make them faster than they are taken.
    fn poll_event(&mut self, context: &mut Context<'_>) -> Poll<Event> {
        if self.events.is_empty()
            && let Some(call) = &mut self.call
            && let Poll::Ready(last) = call.poll_unpin(context)
        {
            (self.call, self.last) = (None, Some(last));
        }
        match self.events.poll_recv(context) {
            Poll::Ready(Some((event, question))) => {
                self.question = question;
                Poll::Ready(event)
            }
            // Tokio is making this task yield.
            Poll::Pending if !self.events.is_empty() => Poll::Pending,
            _ => self.last.take().map_or(Poll::Pending, Poll::Ready),
        }
    }
}

struct AskPython(mpsc::UnboundedSender<Message>);

#[async_trait]
impl Approver for AskPython {
    async fn approve(&self, request: ApprovalRequest<'_>) -> Verdict {
        let ApprovalRequest { package, tool, input, caller, .. } = request;
        let request =
            json!({ "package": describe(package), "tool": tool, "input": input, "caller": caller });
        let (question, answer) = oneshot::channel();
        let _ = self.0.send((("approval", request.to_string()), Some(question)));
        if answer.await == Ok(true) { Verdict::Approved } else { Verdict::Declined }
    }
}
