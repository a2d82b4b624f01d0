//! A job's history.

use mpp_runtime::Output;
use serde::{Deserialize, Serialize};

use crate::{State, Time};

/// One thing that happened to a job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// It entered a state.
    State {
        /// The state.
        state: State,
        /// Why, if that is not plain.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
    },
    /// Its script gave some output.
    Output {
        /// The output.
        output: Output,
        /// Whether this is a further part of the last event's text.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        continues: bool,
    },
    /// Its tool said how far it has come.
    Progress {
        /// Steps done.
        done: u64,
        /// Steps in all, if known.
        total: Option<u64>,
        /// What is happening.
        message: Option<String>,
    },
    /// A call needs approval.
    Question {
        /// `PACKAGE/TOOL`.
        tool: String,
        /// The JSON text that it would get.
        input: String,
    },
    /// A person answered.
    Answer {
        /// The question's number.
        question: i64,
        /// The answer.
        approved: bool,
    },
}

/// An event in its place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entry {
    /// Counts from 1 within the job.
    pub number: i64,
    /// When it was recorded.
    pub time: Time,
    /// What happened.
    #[serde(flatten)]
    pub event: Event,
}
