//! The SQL database behind `kv` and jobs, opened only when something uses it.
//!
//! It is SQLite in the home, or the PostgreSQL that the policy names. Queries are written once, in the SQL that
//! both speak, and all that differs is in this module.

use std::fs::File;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mpp_core::{Code, Error, Policy, Result};
use sqlx::any::AnyPoolOptions;
use sqlx::{AnyConnection, AnyPool, AssertSqlSafe, Connection, query, query_scalar, raw_sql};
use tokio::sync::OnceCell;
use url::Url;

use crate::runtime::blocking;
use crate::{Builder, Home, Runtime, files};

const FILE: &str = "state.sqlite";
const POSTGRES_CONNECTIONS: u32 = 8;
/// A commit is on disk before it returns, and readers do not wait for writers.
const SQLITE_SETTINGS: &str =
    "PRAGMA busy_timeout = 20000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL";

const OWN_TABLES: Tables = Tables {
    name: "runtime",
    version: 1,
    schema: "
        CREATE TABLE kv_usage (owner TEXT PRIMARY KEY, bytes BIGINT NOT NULL);
        CREATE TABLE kv (owner TEXT NOT NULL, key TEXT NOT NULL, value {BYTES} NOT NULL, PRIMARY KEY (owner, key));
        CREATE TABLE spent (ticket TEXT PRIMARY KEY, expires BIGINT NOT NULL);",
};

/// Tables that are made, and versioned, together.
#[derive(Clone, Copy, Debug)]
pub struct Tables {
    /// What they are for.
    pub name: &'static str,
    /// The version of their format. A database that has another is refused.
    pub version: i64,
    /// The statements that make them. `{BYTES}` stands for the binary type, and `{NOW}` for the database's own
    /// time, in milliseconds since 1970.
    pub schema: &'static str,
}

impl Runtime {
    /// The database that `kv` uses, with these tables in it.
    pub async fn database(&self, tables: Tables) -> Result<AnyPool> {
        let open = self.0.database.open().await?;
        open.provide(tables).await?;
        Ok(open.pool.clone())
    }
}

/// A database's error as MPP's.
pub fn failed(error: sqlx::Error) -> Error {
    Error::new(Code::STORAGE, format!("the database failed: {error}"))
}

struct Dialect {
    bytes: &'static str,
    now: &'static str,
    /// Begins a transaction that no other process's making of tables overlaps.
    begin_alone: &'static str,
}

const SQLITE: Dialect = Dialect {
    bytes: "BLOB",
    now: "CAST(unixepoch('subsec') * 1000 AS BIGINT)",
    begin_alone: "BEGIN IMMEDIATE",
};

const POSTGRES: Dialect = Dialect {
    bytes: "BYTEA",
    now: "CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT)",
    begin_alone: "BEGIN; SELECT pg_advisory_xact_lock(7172208)",
};

pub(crate) struct Database {
    /// What says where it is. With nothing, it is in memory.
    setup: Option<(Option<Home>, Option<Arc<Policy>>)>,
    open: OnceCell<Open>,
}

enum Location {
    Server(String),
    File(PathBuf),
    Memory,
}

struct Open {
    pool: AnyPool,
    dialect: Dialect,
}

impl Database {
    pub(crate) fn of(setup: &Builder) -> Self {
        Self { setup: Some((setup.home.clone(), setup.policy.clone())), open: OnceCell::new() }
    }

    pub(crate) fn in_memory() -> Self {
        Self { setup: None, open: OnceCell::new() }
    }

    /// Whether it is certain to hold nothing, so that there is no need to make it.
    pub(crate) fn is_absent(&self) -> bool {
        matches!(self.location(), Ok(Location::File(path)) if !path.exists())
    }

    pub(crate) async fn pool(&self) -> Result<&AnyPool> {
        Ok(&self.open().await?.pool)
    }

    fn location(&self) -> Result<Location> {
        let Some((home, policy)) = &self.setup else { return Ok(Location::Memory) };
        let url = match (policy, home) {
            (Some(policy), _) => policy.database.clone(),
            (None, Some(home)) => home.policy()?.database,
            (None, None) => Default::default(),
        };
        match (url.url(), home) {
            (Some(url), _) => Ok(Location::Server(url.into())),
            (None, Some(home)) => Ok(Location::File(home.path().join(FILE))),
            (None, None) => {
                Err(Error::new(Code::STORAGE, "this runtime has no home folder to keep data in"))
            }
        }
    }

    async fn open(&self) -> Result<&Open> {
        let open = async || {
            sqlx::any::install_default_drivers();
            let open = match self.location()? {
                Location::Server(url) => Open::postgres(&url).await?,
                Location::File(path) => Open::file(path).await?,
                Location::Memory => Open::sqlite("sqlite::memory:").await?,
            };
            open.provide(OWN_TABLES).await?;
            Ok(open)
        };
        self.open.get_or_try_init(open).await
    }
}

impl Open {
    async fn postgres(url: &str) -> Result<Self> {
        // A pool would try for half a minute, and then not say what was wrong.
        let trial = AnyConnection::connect(url).await.map_err(|error| {
            failed(error).with_hint("check the url under [database] in config.toml")
        })?;
        trial.close().await.map_err(failed)?;
        let pool = AnyPoolOptions::new().max_connections(POSTGRES_CONNECTIONS).connect_lazy(url);
        Ok(Self { pool: pool.map_err(failed)?, dialect: POSTGRES })
    }

    async fn file(path: PathBuf) -> Result<Self> {
        let url = std::path::absolute(&path).ok().and_then(|path| Url::from_file_path(path).ok());
        let url = url.ok_or_else(|| {
            Error::new(Code::STORAGE, "it has no absolute path").about(path.display())
        })?;
        let _alone = blocking(move || create_alone(&path)).await?;
        Self::sqlite(&format!("sqlite://{}", url.path())).await
    }

    async fn sqlite(url: &str) -> Result<Self> {
        // One connection that stays: SQLite has one writer, and a database in memory ends with its connection.
        let options = AnyPoolOptions::new().max_connections(1).test_before_acquire(false);
        let pool = options.idle_timeout(None).max_lifetime(None).connect(url).await;
        let pool = pool.map_err(failed)?;
        raw_sql(SQLITE_SETTINGS).execute(&pool).await.map_err(failed)?;
        Ok(Self { pool, dialect: SQLITE })
    }

    async fn provide(&self, tables: Tables) -> Result<()> {
        let stored =
            || query_scalar("SELECT version FROM formats WHERE name = $1").bind(tables.name);
        let version: i64 = match stored().fetch_one(&self.pool).await {
            Ok(version) => version,
            Err(_) => {
                self.create(tables).await.map_err(failed)?;
                stored().fetch_one(&self.pool).await.map_err(failed)?
            }
        };
        if version == tables.version {
            return Ok(());
        }
        let cause =
            format!("this mpp does not know format {version} of the {} tables", tables.name);
        Err(Error::new(Code::STORAGE, cause).with_hint("upgrade mpp"))
    }

    async fn create(&self, tables: Tables) -> sqlx::Result<()> {
        let Dialect { bytes, now, begin_alone } = self.dialect;
        let mut transaction = self.pool.begin_with(begin_alone).await?;
        query(
            "CREATE TABLE IF NOT EXISTS formats (name TEXT PRIMARY KEY, version BIGINT NOT NULL)",
        )
        .execute(&mut *transaction)
        .await?;
        let first = query("INSERT INTO formats VALUES ($1, $2) ON CONFLICT DO NOTHING")
            .bind(tables.name)
            .bind(tables.version);
        if first.execute(&mut *transaction).await?.rows_affected() == 1 {
            let schema = tables.schema.replace("{BYTES}", bytes).replace("{NOW}", now);
            raw_sql(AssertSqlSafe(schema)).execute(&mut *transaction).await?;
        }
        transaction.commit().await
    }
}

/// Makes the file for its owner alone, and locks its folder: SQLite does not wait its turn to set a journal mode.
fn create_alone(path: &Path) -> Result<File> {
    let folder = path.parent().unwrap_or(path);
    files::create_private_dir(folder)?;
    let steps = || {
        let lock = File::open(folder)?;
        lock.lock()?;
        // Closing a file that SQLite has open in this process would drop SQLite's locks.
        if !path.exists() {
            File::options().write(true).create_new(true).mode(0o600).open(path)?;
        }
        Ok(lock)
    };
    steps().map_err(files::failed(path))
}
