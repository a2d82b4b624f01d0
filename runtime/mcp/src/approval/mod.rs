//! Asks the client's user about a call, in whichever way the client's protocol version has.

mod seal;

use std::sync::Arc;
use std::time::Duration;

use mpp_runtime::{ApprovalRequest, Approver, Error, Result, Verdict, async_trait};
use parking_lot::Mutex;
use rmcp::model::{
    CancelledNotificationParam, ClientResult, ElicitRequest, ElicitRequestParams, ElicitResult,
    ElicitationAction, ElicitationSchema, InputRequest, InputRequiredResult, InputResponses,
    RequestId, ServerRequest,
};
use rmcp::service::{Peer, PeerRequestOptions, RequestContext};
use rmcp::{RoleServer, ServiceError};
use serde::Deserialize;
use serde_json::Value;

pub(crate) use self::seal::Seal;
use self::seal::Subject;

/// How long a person has to answer.
const PATIENCE: Duration = Duration::from_secs(600);
/// The question's key in `inputRequests`, and its answer's in `inputResponses`.
const KEY: &str = "approval";
/// In a `requestState`, it follows the id of the cell that waits for the answer.
const AFTER_CELL: char = ':';

/// The approver of one request.
pub(crate) struct Asker {
    way: Way,
    resumed_cell: Option<String>,
    interruption: Mutex<Option<Interruption>>,
}

enum Way {
    /// From 2026-07-28: the result is the question, and the client calls again with the answer.
    RoundTrip {
        seal: Arc<Seal>,
        /// Taken by the first question, since a cell may go on to ask another.
        answer: Mutex<Option<(String, InputResponses)>>,
    },
    /// Before that: the call waits while the server sends a request of its own.
    InSession(Peer<RoleServer>),
    Unable,
}

/// What the client gets in place of the envelope of a call that did not run.
pub(crate) enum Interruption {
    Question(InputRequiredResult),
    Refusal(Error),
}

impl Asker {
    /// `answer` is the `requestState` and `inputResponses` of a call that is made again.
    pub(crate) fn new(
        context: &RequestContext<RoleServer>,
        has_session: bool,
        seal: &Arc<Seal>,
        mut answer: Option<(String, InputResponses)>,
    ) -> Self {
        let resumed_cell = answer.as_mut().and_then(|(state, _)| {
            let (cell, sealed) = state.split_once(AFTER_CELL)?;
            let cell = cell.to_owned();
            *state = sealed.into();
            Some(cell)
        });
        let round_trips =
            context.protocol_version().is_some_and(|version| !version.has_initialize());
        let way = match (has_forms(context), round_trips, has_session) {
            (true, true, _) => Way::RoundTrip { seal: Arc::clone(seal), answer: answer.into() },
            (true, false, true) => Way::InSession(context.peer.clone()),
            _ => Way::Unable,
        };
        Self { way, resumed_cell, interruption: Mutex::default() }
    }

    pub(crate) fn can_ask(&self) -> bool {
        !matches!(self.way, Way::Unable)
    }

    pub(crate) fn asks_in_session(&self) -> bool {
        matches!(self.way, Way::InSession(_))
    }

    /// The cell whose question this request answers.
    pub(crate) fn resumed_cell(&self) -> Option<&str> {
        self.resumed_cell.as_deref()
    }

    /// Asks about a call, which may be one of a cell that is already running.
    pub(crate) async fn approve_for(
        &self,
        request: ApprovalRequest<'_>,
        cell: Option<&str>,
    ) -> Verdict {
        self.ask(request, cell).await.unwrap_or_else(|error| {
            *self.interruption.lock() = Some(Interruption::Refusal(error));
            Verdict::Declined
        })
    }

    pub(crate) fn take_interruption(&self) -> Option<Interruption> {
        self.interruption.lock().take()
    }

    async fn ask(&self, request: ApprovalRequest<'_>, cell: Option<&str>) -> Result<Verdict> {
        let (seal, answer) = match &self.way {
            Way::Unable => return Ok(Verdict::Unavailable),
            Way::InSession(peer) => return ask_in_session(peer, request).await,
            Way::RoundTrip { seal, answer } => (seal, answer.lock().take()),
        };
        let subject = Subject::of(request);
        if let Some((state, answer)) =
            answer.as_ref().and_then(|(state, all)| Some((state, all.get(KEY)?)))
        {
            // Whatever the answer is, so that a no cannot be sent again as a yes.
            seal.redeem(state, &subject).await?;
            return Ok(verdict_in(answer));
        }
        let questions = [(KEY.into(), InputRequest::Elicitation(question(request)))];
        let prefix = cell.map(|cell| format!("{cell}{AFTER_CELL}")).unwrap_or_default();
        let state = prefix + &seal.issue(&subject, PATIENCE)?;
        let result = InputRequiredResult::new(Some(questions.into()), Some(state));
        *self.interruption.lock() = Some(Interruption::Question(result));
        Ok(Verdict::Pending)
    }
}

#[async_trait]
impl Approver for Asker {
    async fn approve(&self, request: ApprovalRequest<'_>) -> Verdict {
        self.approve_for(request, None).await
    }
}

/// A client that names no mode of elicitation has forms.
pub(crate) fn has_forms(context: &RequestContext<RoleServer>) -> bool {
    let modes = context.client_capabilities().and_then(|capabilities| capabilities.elicitation);
    modes.is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
}

/// A form with no fields is a plain yes or no.
pub(crate) fn question(request: ApprovalRequest<'_>) -> ElicitRequest {
    ElicitRequest::new(ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: request.to_string(),
        requested_schema: ElicitationSchema::new([].into()),
    })
}

/// Anything but a clear yes is a no.
pub(crate) fn verdict_in(answer: &Value) -> Verdict {
    ElicitResult::deserialize(answer).map_or(Verdict::Declined, verdict)
}

async fn ask_in_session(peer: &Peer<RoleServer>, request: ApprovalRequest<'_>) -> Result<Verdict> {
    let question = ServerRequest::ElicitRequest(question(request));
    let options = PeerRequestOptions::with_timeout(PATIENCE);
    let Ok(sent) = peer.send_request_with_option(question, options).await else {
        return Ok(Verdict::Unavailable);
    };
    let mut open = OpenQuestion { peer, id: Some(sent.id.clone()) };
    let answer = sent.await_response().await;
    open.id = None;
    match answer {
        Ok(ClientResult::ElicitResult(answer)) => Ok(verdict(answer)),
        Ok(_) => Ok(Verdict::Declined),
        Err(ServiceError::Timeout { .. }) => Err(refusal("was not answered in time")),
        Err(_) => Ok(Verdict::Unavailable),
    }
}

/// Takes its question off the person's screen if the call is cancelled first.
struct OpenQuestion<'a> {
    peer: &'a Peer<RoleServer>,
    id: Option<RequestId>,
}

impl Drop for OpenQuestion<'_> {
    fn drop(&mut self) {
        let Some(id) = self.id.take() else { return };
        let withdrawal = CancelledNotificationParam::new(Some(id), None);
        let peer = self.peer.clone();
        tokio::spawn(async move { peer.notify_cancelled(withdrawal).await });
    }
}

fn verdict(answer: ElicitResult) -> Verdict {
    if answer.action == ElicitationAction::Accept { Verdict::Approved } else { Verdict::Declined }
}

fn refusal(cause: &str) -> Error {
    Error::denied(format!("the request for approval {cause}, so this call did not run"))
        .with_hint("make the call anew, and the user will be asked again")
}
