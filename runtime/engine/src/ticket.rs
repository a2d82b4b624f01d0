//! Things that may be used once, such as an approval that a caller carries.

use std::time::{Duration, UNIX_EPOCH};

use mpp_core::Result;
use sqlx::query;

use crate::Runtime;
use crate::database::failed;

impl Runtime {
    /// Marks a ticket as used for so long, and says whether this was its first use among all the runtimes
    /// that share this one's database.
    pub async fn spend(&self, ticket: &str, remembered: Duration) -> Result<bool> {
        let database = if self.0.setup.home.is_some() { &self.0.database } else { &self.0.scratch };
        let pool = database.pool().await?;
        let now = UNIX_EPOCH.elapsed().unwrap_or_default();
        let forget = query("DELETE FROM spent WHERE expires < $1").bind(now.as_secs() as i64);
        forget.execute(pool).await.map_err(failed)?;
        let mark = query("INSERT INTO spent VALUES ($1, $2) ON CONFLICT DO NOTHING")
            .bind(ticket)
            .bind((now + remembered).as_secs() as i64);
        Ok(mark.execute(pool).await.map_err(failed)?.rows_affected() == 1)
    }
}
