//! The host's side of a script: the calls that it makes, its output, and the limits on both.

mod output;
mod pauses;

use std::sync::Arc;

use async_trait::async_trait;
use mpp_core::{ByteSize, Code, Effect, Envelope, Error, Grant, Result, Tools};
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

pub use self::output::Output;
use self::pauses::Pauses;
use crate::call::Options;
use crate::host::Failure;
use crate::outcome::MAX_TEXT;
use crate::{ApprovalRequest, Approver, Call, Progress, Runtime, Verdict};

const MAX_CALLS: usize = 1000;
const MAX_AT_ONCE: usize = 16;
const MAX_OUTPUT: ByteSize = ByteSize::mb(16);
const MAX_PIECES: usize = 10_000;
/// The limits that the script engine keeps itself or meets in the host. Any script can reach them at will.
const LIMIT_CODES: [Code; 2] = [Code::TIMEOUT, Code::TOO_LARGE];

/// The accounts of one call that may make others.
pub(crate) struct Script {
    pub(crate) pauses: Pauses,
    options: Options,
    read_only: bool,
    places: Arc<Semaphore>,
    accounts: Mutex<Accounts>,
}

#[derive(Default)]
struct Accounts {
    started: usize,
    ended: u64,
    failures: Vec<Error>,
    bytes: usize,
    pieces: usize,
    /// The output, if the caller does not listen for it.
    unheard: Vec<Output>,
}

impl Script {
    /// Nothing, unless the grant allows calls.
    pub(crate) fn of(grant: &Grant, effect: Effect, options: &Options) -> Option<Arc<Self>> {
        (grant.permissions().tools == Tools::Call).then(|| {
            Arc::new(Self {
                pauses: Pauses::default(),
                options: options.clone(),
                read_only: options.read_only || effect == Effect::ReadOnly,
                places: Arc::new(Semaphore::new(MAX_AT_ONCE)),
                accounts: Mutex::default(),
            })
        })
    }

    /// Counts a call, which is among those under way until its place is dropped.
    pub(crate) fn take_place(&self) -> Result<OwnedSemaphorePermit> {
        let mut accounts = self.accounts.lock();
        if accounts.started == MAX_CALLS {
            return Err(Error::too_large("the number of calls in one script", MAX_CALLS));
        }
        let place = Arc::clone(&self.places).try_acquire_owned().map_err(|_| {
            Error::new(Code::BUSY, format!("a script may have {MAX_AT_ONCE} calls under way"))
        })?;
        accounts.started += 1;
        Ok(place)
    }

    /// Makes an ordinary call, for the script's own caller and within what that caller may reach.
    pub(crate) async fn call(self: Arc<Self>, runtime: Runtime, call: Call) -> Envelope {
        let approver = self.options.approver.as_ref().unwrap_or(&runtime.0.setup.approver);
        let approver = Pausing { script: Arc::clone(&self), approver: Arc::clone(approver) };
        let options = Options {
            caller: self.options.caller.clone(),
            selection: self.options.selection.clone(),
            read_only: self.read_only,
            nested: true,
            ..Options::default()
        };
        let envelope = runtime.call(Call { options, ..call }.approver(approver)).await;

        let done = {
            let mut accounts = self.accounts.lock();
            accounts.failures.extend(envelope.result.as_ref().err().cloned());
            accounts.ended += 1;
            accounts.ended
        };
        if let Some(listener) = &self.options.progress {
            listener(Progress { done, total: None, message: Some(format!("calls made: {done}")) });
        }
        envelope
    }

    pub(crate) fn emit(&self, json: &str) -> Result<()> {
        {
            let mut accounts = self.accounts.lock();
            MAX_OUTPUT.admit("the script's output", accounts.bytes + json.len())?;
            if accounts.pieces == MAX_PIECES {
                return Err(Error::too_large("the number of pieces of output", MAX_PIECES));
            }
            accounts.bytes += json.len();
            accounts.pieces += 1;
        }
        let output = Output::parse(json)?;
        match &self.options.output {
            Some(listener) => listener(output),
            None => self.accounts.lock().unheard.push(output),
        }
        Ok(())
    }

    /// The host's own error, if the script ended on one: a call's failure that it did not catch, or a limit.
    pub(crate) fn vouch(&self, failure: &Failure) -> Option<Error> {
        let failures = &self.accounts.lock().failures;
        let relayed = failures.iter().rfind(|error| {
            error.code.as_str() == failure.code && failure.message.ends_with(&error.message)
        });
        let limit = LIMIT_CODES.into_iter().find(|code| code.as_str() == failure.code);
        let error = relayed.cloned().or(limit.map(|code| Error::new(code, "")))?;
        Some(Error { message: format!("{:.MAX_TEXT$}", failure.message), ..error })
    }

    /// Puts the output that nobody listened for in `meta`, which a failure has too.
    pub(crate) fn add_output(&self, envelope: &mut Envelope) {
        if self.options.output.is_none() {
            envelope.meta.insert("output".into(), serde_json::json!(self.accounts.lock().unheard));
        }
    }
}

/// Stops a script's deadline while a person is asked.
struct Pausing {
    script: Arc<Script>,
    approver: Arc<dyn Approver>,
}

#[async_trait]
impl Approver for Pausing {
    async fn approve(&self, request: ApprovalRequest<'_>) -> Verdict {
        let _pause = self.script.pauses.begin();
        self.approver.approve(request).await
    }
}
