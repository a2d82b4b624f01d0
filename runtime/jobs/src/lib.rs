//! Calls and scripts that outlive a connection.
//!
//! A job is a record in the runtime's database, which any number of processes may share. One of them holds a
//! lease on it while it runs. When a lease lapses, read-only work is queued again, and any other is marked
//! interrupted: it is never repeated unless someone asks.
//!
//! ```no_run
//! use mpp_jobs::{Jobs, Work};
//!
//! # async fn example(runtime: mpp_runtime::Runtime) -> mpp_runtime::Result<()> {
//! let jobs = Jobs::new(runtime);
//! let job = jobs.submit(Work::call("ghost-browser", r#"{"url": "https://example.com"}"#)).await?;
//! // A worker, such as `mpp daemon`, runs it.
//! let job = jobs.watch(&job.id, |job| job.state.has_ended()).await?;
//! println!("{}", jobs.fetch(&job).await?);
//! # Ok(())
//! # }
//! ```

#![forbid(unsafe_code)]

mod cell;
mod change;
mod driver;
mod event;
mod job;
mod jobs;
mod ledger;
mod page;
mod run;
mod work;
mod worker;

pub use cell::Cell;
pub use event::{Entry, Event};
pub use job::{Id, Job, Lease, Question, State, Time};
pub use jobs::Jobs;
pub use page::Page;
pub use work::Work;
pub use worker::{LEASE, Presence, Worker};
