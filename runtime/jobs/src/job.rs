//! What the ledger knows of one job.

use std::fmt;
use std::ops::Add;
use std::str::FromStr;
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use mpp_runtime::core::Digest;
use mpp_runtime::{Code, Error, PackageInfo, Result, Runtime, Selection, Tool};
use serde::{Deserialize, Serialize};

/// The name of a job or a worker, which nobody can guess.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Id(String);

impl Id {
    const BYTES: usize = 12;

    pub(crate) fn random() -> Self {
        Self(hex::encode(rand::random::<[u8; Self::BYTES]>()))
    }

    /// The id as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Id {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut bytes = [0; Self::BYTES];
        hex::decode_to_slice(text.trim(), &mut bytes).map_err(|_| no_such_job(text))?;
        Ok(Self(hex::encode(bytes)))
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

pub(crate) fn no_such_job(id: &str) -> Error {
    Error::new(Code::NOT_FOUND, format!("there is no job or cell {id:.40}"))
}

/// Milliseconds since 1970 by the database's clock, which all workers share. It displays as RFC 3339.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Time(pub i64);

impl Add<Duration> for Time {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add_unsigned(duration.as_millis().try_into().unwrap_or(u64::MAX)))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let since_epoch = Duration::from_millis(self.0.try_into().unwrap_or_default());
        humantime::format_rfc3339_seconds(UNIX_EPOCH + since_epoch).fmt(f)
    }
}

/// Where a job stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// It waits for a worker.
    Queued,
    /// A worker has it.
    Running,
    /// A call waits for a person's approval.
    WaitingUser,
    /// The policy, or the person asked, refused it.
    Blocked,
    /// It succeeded.
    Completed,
    /// It ended with an error.
    Failed,
    /// Someone cancelled it.
    Cancelled,
    /// Its worker stopped while it ran, so it may or may not have had its effect.
    Interrupted,
}

impl State {
    /// The state in which a call leaves its job, if it ended with this error.
    pub fn after(error: Option<&Error>) -> Self {
        const REFUSALS: [Code; 4] =
            [Code::DENIED, Code::UNTRUSTED, Code::REVOKED, Code::BAD_SIGNATURE];
        match error {
            None => Self::Completed,
            Some(error) if REFUSALS.contains(&error.code) => Self::Blocked,
            Some(_) => Self::Failed,
        }
    }

    /// Whether nothing more happens to it, unless it is retried.
    pub fn has_ended(self) -> bool {
        !matches!(self, Self::Queued | Self::Running | Self::WaitingUser)
    }
}

impl FromStr for State {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        serde_json::from_value(text.to_ascii_lowercase().into())
            .map_err(|error| Error::invalid(error.to_string()))
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A job's record, without its input, output and result, which may be large.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Job {
    /// Its id.
    pub id: Id,
    /// Where it stands.
    pub state: State,
    /// The tool that it calls. A script has none.
    pub tool: Option<String>,
    /// Whether the host holds it to read-only tools, which makes it safe to run again.
    pub read_only: bool,
    /// Whose it is. The owner's own jobs have no caller.
    pub caller: Option<String>,
    /// When it was accepted.
    pub created: Time,
    /// When something last happened to it.
    pub updated: Time,
    /// How many times a worker has taken it.
    pub attempts: u32,
    /// How many times it lost its worker.
    pub crashes: u32,
    /// Who has it now.
    pub lease: Option<Lease>,
    /// The calls that wait for approval, and those just approved or declined.
    pub questions: Vec<Question>,
    /// Why it ended, unless it completed.
    pub error: Option<Error>,
    pub(crate) selection: Selection,
    pub(crate) budget: Option<usize>,
    /// The number of its last event.
    pub events: i64,
    /// The last event before this attempt.
    pub(crate) attempt_from: i64,
    /// The last event whose output its caller has been given.
    pub(crate) delivered: i64,
}

impl Job {
    /// The questions that nobody has answered, oldest first.
    pub fn open_questions(&self) -> impl Iterator<Item = &Question> {
        self.questions.iter().filter(|question| question.approved.is_none())
    }

    /// Whether the worker that made this attempt may still speak for the job.
    pub(crate) fn is_held_by(&self, attempt: u32) -> bool {
        self.lease.is_some() && self.attempts == attempt
    }
}

/// A worker's hold on a job, which it renews while it lives.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Lease {
    /// The worker.
    pub worker: Id,
    /// When others may take the worker for dead.
    pub until: Time,
}

/// A call that needs a person's yes. The event with the same number has its input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Question {
    /// Its number within the job.
    pub number: i64,
    /// `PACKAGE/TOOL`.
    pub tool: String,
    /// The package that would run.
    pub digest: Digest,
    /// The answer, once there is one.
    pub approved: Option<bool>,
}

impl Question {
    /// The package and tool that it is about, unless those have since changed or gone.
    pub fn subject(&self, runtime: &Runtime) -> Option<(Arc<PackageInfo>, Tool)> {
        let (package, tool) = self.tool.split_once('/')?;
        let (package, _) = runtime.package(package).ok()?;
        let package = Some(package.info()).filter(|package| package.digest == self.digest)?;
        let tool = package.tools.iter().find(|offered| *offered.name == *tool)?;
        Some((Arc::clone(package), tool.clone()))
    }
}
