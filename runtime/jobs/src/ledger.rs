//! The jobs' tables, in the SQL that SQLite and PostgreSQL share.

use std::time::Duration;

use mpp_runtime::database::{Tables, failed};
use mpp_runtime::{Code, Error, Result, Runtime};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::{AnyConnection, AnyPool, query, query_as, query_scalar};

use crate::change::Change;
use crate::job::no_such_job;
use crate::{Entry, Id, Job, Presence, State, Time, Work};

/// Text from callers and tools is stored as JSON, since PostgreSQL takes no NUL. The other columns of `jobs`
/// repeat what queries need of its record.
const TABLES: Tables = Tables {
    name: "jobs",
    version: 1,
    schema: "
        CREATE VIEW clock AS SELECT {NOW} AS now;
        CREATE TABLE jobs (
            id TEXT PRIMARY KEY, caller TEXT NOT NULL, script BIGINT NOT NULL, created BIGINT NOT NULL,
            state TEXT NOT NULL, ended BIGINT NOT NULL, worker TEXT NOT NULL, lease BIGINT NOT NULL,
            record TEXT NOT NULL
        );
        CREATE INDEX jobs_by_age ON jobs (created);
        CREATE INDEX jobs_by_state ON jobs (state, script, created);
        CREATE INDEX jobs_by_lease ON jobs (lease);
        CREATE INDEX jobs_by_end ON jobs (ended, caller);
        CREATE TABLE job_inputs (job TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE, input TEXT NOT NULL);
        CREATE TABLE job_results (job TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE, envelope TEXT NOT NULL);
        CREATE TABLE job_events (
            job TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE, number BIGINT NOT NULL, entry TEXT NOT NULL,
            PRIMARY KEY (job, number)
        );
        CREATE TABLE workers (id TEXT PRIMARY KEY, lease BIGINT NOT NULL, record TEXT NOT NULL);",
};

#[derive(Clone)]
pub(crate) struct Ledger(AnyPool);

impl Ledger {
    pub(crate) async fn open(runtime: &Runtime) -> Result<Self> {
        runtime.database(TABLES).await.map(Self)
    }

    pub(crate) async fn now(&self) -> Result<Time> {
        query_scalar("SELECT now FROM clock").fetch_one(&self.0).await.map(Time).map_err(failed)
    }

    /// Stores a new job. It is on disk when this returns.
    pub(crate) async fn insert(&self, change: Change, work: &Work) -> Result<Job> {
        let job = &change.job;
        let mut transaction = self.0.begin().await.map_err(failed)?;
        let row = query("INSERT INTO jobs VALUES ($1, $2, $3, $4, '', 0, '', 0, '')")
            .bind(job.id.as_str())
            .bind(encode(&job.caller)?)
            .bind(i64::from(job.tool.is_none()))
            .bind(job.created.0);
        row.execute(&mut *transaction).await.map_err(failed)?;
        let input = query("INSERT INTO job_inputs VALUES ($1, $2)")
            .bind(job.id.as_str())
            .bind(encode(&work.input)?);
        input.execute(&mut *transaction).await.map_err(failed)?;
        let job = store(&mut transaction, change).await?;
        transaction.commit().await.map_err(failed)?;
        Ok(job)
    }

    /// Changes a job while no other process can, and gives it as it then is. An error changes nothing.
    pub(crate) async fn change<T>(
        &self,
        id: &Id,
        edit: impl FnOnce(&mut Change) -> Result<T>,
    ) -> Result<(Job, T)> {
        // A write, which is how both databases can be made to lock a row.
        let lock = "UPDATE jobs SET script = script WHERE id = $1 RETURNING record, (SELECT now FROM clock)";
        let mut transaction = self.0.begin().await.map_err(failed)?;
        let row = query_as(lock).bind(id.as_str()).fetch_optional(&mut *transaction).await;
        let (record, now): (String, i64) =
            row.map_err(failed)?.ok_or_else(|| no_such_job(id.as_str()))?;
        let mut change = Change::of(decode(&record)?, Time(now));
        let edited = edit(&mut change)?;
        if encode(&change.job)? == record {
            transaction.rollback().await.map_err(failed)?;
            return Ok((change.job, edited));
        }
        let job = store(&mut transaction, change).await?;
        transaction.commit().await.map_err(failed)?;
        Ok((job, edited))
    }

    /// A job, and the time.
    pub(crate) async fn job(&self, id: &Id) -> Result<(Job, Time)> {
        let select =
            query_as("SELECT record, now FROM jobs, clock WHERE id = $1").bind(id.as_str());
        let row = select.fetch_optional(&self.0).await.map_err(failed)?;
        let (record, now): (String, i64) = row.ok_or_else(|| no_such_job(id.as_str()))?;
        Ok((decode(&record)?, Time(now)))
    }

    pub(crate) async fn work(&self, job: &Job) -> Result<Work> {
        let select =
            query_scalar("SELECT input FROM job_inputs WHERE job = $1").bind(job.id.as_str());
        let input: String = select.fetch_one(&self.0).await.map_err(failed)?;
        let Job { tool, read_only, selection, budget, .. } = job.clone();
        Ok(Work { tool, input: decode(&input)?, read_only, selection, budget })
    }

    pub(crate) async fn result<T: DeserializeOwned>(&self, id: &Id) -> Result<Option<T>> {
        let select =
            query_scalar("SELECT envelope FROM job_results WHERE job = $1").bind(id.as_str());
        let envelope: Option<String> = select.fetch_optional(&self.0).await.map_err(failed)?;
        envelope.as_deref().map(decode).transpose()
    }

    /// The events from number `first` to number `last`.
    pub(crate) async fn entries(&self, id: &Id, first: i64, last: i64) -> Result<Vec<Entry>> {
        let select = "SELECT entry FROM job_events WHERE job = $1 AND number BETWEEN $2 AND $3 ORDER BY number";
        let select = query_scalar(select).bind(id.as_str()).bind(first).bind(last);
        decode_all(select.fetch_all(&self.0).await)
    }

    /// The newest jobs, of one state and one caller if those are given.
    pub(crate) async fn newest(
        &self,
        state: Option<State>,
        caller: Option<&str>,
        limit: usize,
    ) -> Result<Vec<Job>> {
        let select = "SELECT record FROM jobs WHERE $1 IN ('', state) AND $2 IN ('null', caller)
                      ORDER BY created DESC LIMIT $3";
        let select = query_scalar(select)
            .bind(state.map(|state| state.to_string()).unwrap_or_default())
            .bind(encode(&caller)?)
            .bind(count(limit));
        decode_all(select.fetch_all(&self.0).await)
    }

    /// The scripts, or the calls, that have been queued longest.
    pub(crate) async fn queued(&self, scripts: bool, limit: usize) -> Result<Vec<Job>> {
        let select = "SELECT record FROM jobs WHERE state = 'queued' AND script = $1 ORDER BY created LIMIT $2";
        let select = query_scalar(select).bind(i64::from(scripts)).bind(count(limit));
        decode_all(select.fetch_all(&self.0).await)
    }

    pub(crate) async fn unfinished(&self, caller: &str) -> Result<i64> {
        let select = query_scalar("SELECT count(*) FROM jobs WHERE ended = 0 AND caller = $1");
        select.bind(encode(&caller)?).fetch_one(&self.0).await.map_err(failed)
    }

    /// Takes jobs from the workers whose leases have lapsed, and from one that is known to be `dead`.
    pub(crate) async fn recover(&self, dead: Option<&Id>) -> Result<()> {
        let select = "SELECT record FROM jobs WHERE lease > 0 AND (lease < (SELECT now FROM clock) OR worker = $1)";
        let select = query_scalar(select).bind(dead.map_or("", Id::as_str));
        for job in decode_all::<Job>(select.fetch_all(&self.0).await)? {
            self.recover_one(&job.id, dead).await?;
        }
        Ok(())
    }

    pub(crate) async fn recover_one(&self, id: &Id, dead: Option<&Id>) -> Result<Job> {
        let recover = |change: &mut Change| {
            change.recover(dead);
            Ok(())
        };
        Ok(self.change(id, recover).await?.0)
    }

    /// Counts the jobs that ended more than `age` ago, and deletes them if told to.
    pub(crate) async fn clean(&self, age: Duration, delete: bool) -> Result<u64> {
        let before = self.now().await?.0 - (Time(0) + age).0;
        let count = if delete {
            let delete = query("DELETE FROM jobs WHERE ended BETWEEN 1 AND $1").bind(before);
            delete.execute(&self.0).await.map(|done| done.rows_affected())
        } else {
            let select = query_scalar("SELECT count(*) FROM jobs WHERE ended BETWEEN 1 AND $1");
            select.bind(before).fetch_one(&self.0).await.map(i64::unsigned_abs)
        };
        count.map_err(failed)
    }

    /// Says that a worker lives, and will for so long.
    pub(crate) async fn announce(&self, worker: &Presence, lease: Duration) -> Result<()> {
        let upsert = "INSERT INTO workers VALUES ($1, $2 + (SELECT now FROM clock), $3)
                      ON CONFLICT (id) DO UPDATE SET lease = excluded.lease";
        let upsert = query(upsert).bind(worker.id.as_str()).bind((Time(0) + lease).0);
        upsert.bind(encode(worker)?).execute(&self.0).await.map(drop).map_err(failed)
    }

    /// Forgets a worker, and all that have fallen silent.
    pub(crate) async fn forget(&self, worker: &Id) -> Result<()> {
        let delete = query("DELETE FROM workers WHERE id = $1 OR lease < (SELECT now FROM clock)");
        delete.bind(worker.as_str()).execute(&self.0).await.map(drop).map_err(failed)
    }

    pub(crate) async fn workers(&self) -> Result<Vec<Presence>> {
        let select =
            "SELECT record FROM workers WHERE lease >= (SELECT now FROM clock) ORDER BY id";
        decode_all(query_scalar(select).fetch_all(&self.0).await)
    }
}

async fn store(connection: &mut AnyConnection, change: Change) -> Result<Job> {
    let Change { job, entries, result, .. } = change;
    let id = job.id.as_str();
    let update = "UPDATE jobs SET state = $2, ended = $3, worker = $4, lease = $5, record = $6 WHERE id = $1";
    let mut writes = vec![
        query(update)
            .bind(id)
            .bind(job.state.to_string())
            .bind(if job.state.has_ended() { job.updated.0 } else { 0 })
            .bind(job.lease.as_ref().map_or("", |lease| lease.worker.as_str()))
            .bind(job.lease.as_ref().map_or(0, |lease| lease.until.0))
            .bind(encode(&job)?),
    ];
    for entry in &entries {
        let insert =
            query("INSERT INTO job_events VALUES ($1, $2, $3)").bind(id).bind(entry.number);
        writes.push(insert.bind(encode(entry)?));
    }
    if let Some(envelope) = result {
        let upsert = "INSERT INTO job_results VALUES ($1, $2) ON CONFLICT (job) DO UPDATE SET envelope = excluded.envelope";
        writes.push(query(upsert).bind(id).bind(envelope));
    } else if job.state == State::Queued && job.attempts > 0 {
        writes.push(query("DELETE FROM job_results WHERE job = $1").bind(id));
    }
    for write in writes {
        write.execute(&mut *connection).await.map_err(failed)?;
    }
    Ok(job)
}

fn count(limit: usize) -> i64 {
    limit.try_into().unwrap_or(i64::MAX)
}

fn encode(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(damaged)
}

fn decode<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(damaged)
}

fn decode_all<T: DeserializeOwned>(rows: sqlx::Result<Vec<String>>) -> Result<Vec<T>> {
    rows.map_err(failed)?.iter().map(|json| decode(json)).collect()
}

fn damaged(error: serde_json::Error) -> Error {
    Error::new(Code::STORAGE, format!("a record in the ledger is damaged: {error}"))
}
