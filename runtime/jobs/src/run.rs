//! A call under way in this process, as a stream of what it does.

use std::sync::Arc;

use mpp_runtime::core::Digest;
use mpp_runtime::{
    ApprovalRequest, Approver, Call, Envelope, Output, Progress, Runtime, Verdict, async_trait,
};
use tokio::sync::{mpsc, oneshot, watch};
use tokio_util::task::AbortOnDropHandle;

pub(crate) enum Signal {
    Output(Output),
    Ask(Ask),
    Done(Envelope),
}

pub(crate) struct Ask {
    pub(crate) tool: String,
    pub(crate) digest: Digest,
    pub(crate) input: String,
    pub(crate) reply: oneshot::Sender<Verdict>,
}

/// Dropping it cancels the call.
pub(crate) struct Run {
    /// Unbounded, because the runtime bounds a call's output and its questions.
    pub(crate) signals: mpsc::UnboundedReceiver<Signal>,
    pub(crate) progress: watch::Receiver<Option<Progress>>,
    _task: AbortOnDropHandle<()>,
}

impl Run {
    /// `adjust` has the last word on the call, and may give it another approver.
    pub(crate) fn start(
        runtime: &Runtime,
        mut call: Call,
        caller: Option<&str>,
        adjust: impl FnOnce(Call) -> Call,
    ) -> Self {
        let (sender, signals) = mpsc::unbounded_channel();
        let (latest, progress) = watch::channel(None);
        let sender = Arc::new(Sender(sender));
        let listener = Arc::clone(&sender);
        if let Some(caller) = caller {
            call = call.caller(caller);
        }
        let call = call
            .approver(Arc::clone(&sender))
            .on_output(move |output| listener.send(Signal::Output(output)))
            .on_progress(move |progress| drop(latest.send_replace(Some(progress))));
        let (runtime, call) = (runtime.clone(), adjust(call));
        let task = tokio::spawn(async move { sender.send(Signal::Done(runtime.call(call).await)) });
        Self { signals, progress, _task: AbortOnDropHandle::new(task) }
    }

    /// The next signal. `Done` is the last, also if the call's task dies.
    pub(crate) async fn next(&mut self) -> Signal {
        let died = || mpp_runtime::Error::new(mpp_runtime::Code::CRASHED, "the host failed").into();
        self.signals.recv().await.unwrap_or_else(|| Signal::Done(died()))
    }
}

struct Sender(mpsc::UnboundedSender<Signal>);

impl Sender {
    fn send(&self, signal: Signal) {
        // With no receiver, the call is being cancelled.
        let _ = self.0.send(signal);
    }
}

#[async_trait]
impl Approver for Sender {
    async fn approve(&self, request: ApprovalRequest<'_>) -> Verdict {
        let (reply, verdict) = oneshot::channel();
        self.send(Signal::Ask(Ask {
            tool: format!("{}/{}", request.package.name(), request.tool.name),
            digest: request.package.digest,
            input: request.input.into(),
            reply,
        }));
        verdict.await.unwrap_or(Verdict::Pending)
    }
}
