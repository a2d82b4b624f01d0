//! The SQL database behind `kv`, opened only when a call uses it.

use std::path::PathBuf;

use mpp_core::{Code, Error, Result};
use sqlx::AnyPool;
use sqlx::any::AnyPoolOptions;
use tokio::sync::OnceCell;
use url::Url;

use crate::{Home, files};

const FORMAT: i64 = 1;
const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS format (id BIGINT PRIMARY KEY, version BIGINT NOT NULL);
    CREATE TABLE IF NOT EXISTS kv_usage (owner TEXT PRIMARY KEY, bytes BIGINT NOT NULL);
    CREATE TABLE IF NOT EXISTS kv (owner TEXT NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL, PRIMARY KEY (owner, key));
    CREATE TABLE IF NOT EXISTS spent (ticket TEXT PRIMARY KEY, expires BIGINT NOT NULL);
    INSERT INTO format VALUES (0, 1) ON CONFLICT DO NOTHING;
";

pub(crate) struct Database {
    location: Location,
    pool: OnceCell<AnyPool>,
}

enum Location {
    File(PathBuf),
    Memory,
    Nowhere,
}

impl Database {
    pub(crate) fn in_home(home: Option<&Home>) -> Self {
        let location =
            home.map_or(Location::Nowhere, |home| Location::File(home.path().join("state.sqlite")));
        Self { location, pool: OnceCell::new() }
    }

    pub(crate) fn in_memory() -> Self {
        Self { location: Location::Memory, pool: OnceCell::new() }
    }

    /// Whether it is certain to hold nothing, so that there is no need to make it.
    pub(crate) fn is_absent(&self) -> bool {
        matches!(&self.location, Location::File(path) if !path.exists())
    }

    pub(crate) async fn pool(&self) -> Result<&AnyPool> {
        self.pool.get_or_try_init(|| self.open()).await
    }

    async fn open(&self) -> Result<AnyPool> {
        let url = match &self.location {
            Location::Nowhere => {
                return Err(Error::new(
                    Code::STORAGE,
                    "this runtime has no home folder to keep data in",
                ));
            }
            Location::Memory => "sqlite::memory:".to_owned(),
            Location::File(path) => {
                path.parent().map(files::create_private_dir).transpose()?;
                let url =
                    std::path::absolute(path).ok().and_then(|path| Url::from_file_path(path).ok());
                let url = url.ok_or_else(|| {
                    Error::new(Code::STORAGE, "it has no absolute path").about(path.display())
                })?;
                format!("sqlite://{}?mode=rwc", url.path())
            }
        };
        sqlx::any::install_default_drivers();
        // One connection that stays: SQLite has one writer, and a database in memory ends with its connection.
        let options =
            AnyPoolOptions::new().max_connections(1).idle_timeout(None).max_lifetime(None);
        let pool = options.connect(&url).await.map_err(failed)?;
        sqlx::raw_sql(SCHEMA).execute(&pool).await.map_err(failed)?;
        match sqlx::query_scalar("SELECT version FROM format")
            .fetch_one(&pool)
            .await
            .map_err(failed)?
        {
            FORMAT => Ok(pool),
            other => Err(Error::new(
                Code::STORAGE,
                format!("this mpp does not know database format {other}"),
            )),
        }
    }
}

pub(crate) fn failed(error: sqlx::Error) -> Error {
    Error::new(Code::STORAGE, format!("the database failed: {error}"))
}
