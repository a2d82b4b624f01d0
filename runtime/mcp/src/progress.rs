//! Tells a client that asked how its call is going.

use std::time::{Duration, Instant};

use mpp_runtime::Progress;
use rmcp::RoleServer;
use rmcp::model::{ProgressNotificationParam, ProgressToken};
use rmcp::service::{Peer, RequestContext};
use tokio::sync::watch;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

/// A silent call is reported this often, so that the client does not give up on it.
const HEARTBEAT: Duration = Duration::from_secs(2);
/// A tool that reports more often than this has only its latest report sent.
const GAP: Duration = Duration::from_millis(50);
/// The protocol wants every report to be greater than the last, even when no step was done.
const NUDGE: f64 = 1.0 / 1024.0;

pub(crate) struct Reporter {
    peer: Peer<RoleServer>,
    token: ProgressToken,
    latest: watch::Sender<Option<Progress>>,
}

impl Reporter {
    pub(crate) fn new(context: &RequestContext<RoleServer>) -> Option<Self> {
        let token = context.meta.get_progress_token()?;
        Some(Self { peer: context.peer.clone(), token, latest: watch::Sender::default() })
    }

    pub(crate) fn listener(&self) -> impl Fn(Progress) + Send + Sync + use<> {
        let latest = self.latest.clone();
        move |progress| drop(latest.send_replace(Some(progress)))
    }

    /// Reports while `call` runs. The last report is sent before this returns, and so before the result.
    pub(crate) async fn during<T>(&self, call: impl Future<Output = T>) -> T {
        let (reports, finished) = (self.latest.subscribe(), CancellationToken::new());
        let call = async {
            let _finish = finished.drop_guard_ref();
            call.await
        };
        tokio::join!(call, self.report(reports, &finished)).0
    }

    async fn report(
        &self,
        mut reports: watch::Receiver<Option<Progress>>,
        finished: &CancellationToken,
    ) {
        let started = Instant::now();
        let mut least = 0.0_f64;
        loop {
            tokio::select! {
                biased;
                _ = reports.changed() => {}
                () = finished.cancelled() => return,
                () = sleep(HEARTBEAT) => {}
            }
            let latest = reports.borrow_and_update().clone();
            let (done, total, message) = latest
                .map_or((0, None, None), |latest| (latest.done, latest.total, latest.message));
            let progress = least.max(done as f64);
            least = (progress + NUDGE).max(progress.next_up());
            let mut report = ProgressNotificationParam::new(self.token.clone(), progress);
            report.total = total.map(|total| progress.max(total as f64));
            report.message =
                message.or_else(|| Some(format!("running for {} s", started.elapsed().as_secs())));
            let last = finished.is_cancelled();
            if self.peer.notify_progress(report).await.is_err() || last {
                return;
            }
            finished.run_until_cancelled(sleep(GAP)).await;
        }
    }
}
