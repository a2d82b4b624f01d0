//! A package's own durable store.

use mpp_core::{ByteSize, Error, PackageName, Result};
use sqlx::{query, query_scalar};

use crate::database::{Database, failed};
use crate::home::Publisher;

const MAX_KEY: ByteSize = ByteSize(512);
const MAX_VALUE: ByteSize = ByteSize::mb(1);
const QUOTA: ByteSize = ByteSize::mb(16);
/// Charged for each key, so that the quota also bounds their number.
const ROW_COST: usize = 128;

const GET: &str = "SELECT value FROM kv WHERE owner = $1 AND key = $2";
/// Gives the usage, and locks it until the transaction ends, which puts a package's writers in line.
const LOCK: &str = "INSERT INTO kv_usage VALUES ($1, 0) ON CONFLICT (owner) DO UPDATE SET bytes = kv_usage.bytes RETURNING bytes";

pub(crate) struct Store<'a> {
    database: &'a Database,
    owner: String,
}

/// What a key must hold for a write to happen.
pub(crate) enum Expect {
    Anything,
    Exactly(Option<Vec<u8>>),
}

impl<'a> Store<'a> {
    pub(crate) fn new(
        database: &'a Database,
        name: &PackageName,
        owner: Option<Publisher>,
    ) -> Self {
        Self {
            database,
            owner: owner.map_or_else(|| name.to_string(), |owner| format!("{name} {owner}")),
        }
    }

    pub(crate) async fn get(&self, key: &str) -> Result<Option<Vec<u8>>> {
        check_key(key)?;
        query_scalar(GET)
            .bind(&self.owner)
            .bind(key)
            .fetch_optional(self.database.pool().await?)
            .await
            .map_err(failed)
    }

    pub(crate) async fn keys(&self, prefix: &str) -> Result<Vec<String>> {
        check_key(prefix)?;
        let select =
            query_scalar("SELECT key FROM kv WHERE owner = $1 AND substr(key, 1, length($2)) = $2");
        let mut keys = select
            .bind(&self.owner)
            .bind(prefix)
            .fetch_all(self.database.pool().await?)
            .await
            .map_err(failed)?;
        // Here, since databases differ in how they order text.
        keys.sort();
        Ok(keys)
    }

    /// Stores a value or removes the key, and says whether it did.
    pub(crate) async fn put(
        &self,
        key: &str,
        expect: Expect,
        value: Option<Vec<u8>>,
    ) -> Result<bool> {
        check_key(key)?;
        MAX_VALUE.admit("a kv value", value.as_ref().map_or(0, Vec::len))?;
        let mut transaction = self.database.pool().await?.begin().await.map_err(failed)?;
        let used: i64 = query_scalar(LOCK)
            .bind(&self.owner)
            .fetch_one(&mut *transaction)
            .await
            .map_err(failed)?;
        let old = query_scalar(GET)
            .bind(&self.owner)
            .bind(key)
            .fetch_optional(&mut *transaction)
            .await
            .map_err(failed)?;
        if matches!(expect, Expect::Exactly(expected) if expected != old) {
            return Ok(false);
        }
        let cost = |value: &Option<Vec<u8>>| {
            value.as_ref().map_or(0, |value| ROW_COST + key.len() + value.len())
        };
        let used = (used as usize + cost(&value)).saturating_sub(cost(&old));
        QUOTA.admit("the package's kv store", used)?;
        let write = match value {
            Some(value) => query("INSERT INTO kv VALUES ($1, $2, $3) ON CONFLICT (owner, key) DO UPDATE SET value = $3")
                .bind(&self.owner)
                .bind(key)
                .bind(value),
            None => query("DELETE FROM kv WHERE owner = $1 AND key = $2").bind(&self.owner).bind(key),
        };
        write.execute(&mut *transaction).await.map_err(failed)?;
        let account = query("UPDATE kv_usage SET bytes = $2 WHERE owner = $1")
            .bind(&self.owner)
            .bind(used as i64);
        account.execute(&mut *transaction).await.map_err(failed)?;
        transaction.commit().await.map_err(failed)?;
        Ok(true)
    }

    pub(crate) async fn clear(&self) -> Result<()> {
        if self.database.is_absent() {
            return Ok(());
        }
        let mut transaction = self.database.pool().await?.begin().await.map_err(failed)?;
        for delete in ["DELETE FROM kv_usage WHERE owner = $1", "DELETE FROM kv WHERE owner = $1"] {
            query(delete).bind(&self.owner).execute(&mut *transaction).await.map_err(failed)?;
        }
        transaction.commit().await.map_err(failed)
    }
}

fn check_key(key: &str) -> Result<()> {
    if key.contains('\0') {
        return Err(Error::invalid("a kv key may not contain NUL"));
    }
    MAX_KEY.admit("a kv key", key.len())
}
