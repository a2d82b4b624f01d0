//! A list that stops at a count or at the output's budget, and says so.

use mpp_sdk::{context, json_len};
use serde::Serialize;

/// Keeps the rows and their JSON well inside the manifest's memory.
const MAX_BYTES: usize = 16 << 20;
/// The output's other keys.
const FRAME: usize = 128;

pub(crate) struct Rows<T> {
    pub(crate) rows: Vec<T>,
    pub(crate) truncated: bool,
    limit: usize,
    room: usize,
}

impl<T: Serialize> Rows<T> {
    pub(crate) fn new(limit: usize) -> Self {
        let room = context::output_budget().map_or(MAX_BYTES, |budget| budget.min(MAX_BYTES));
        Self { rows: Vec::new(), truncated: false, limit, room: room.saturating_sub(FRAME) }
    }

    /// Whether the row was kept.
    pub(crate) fn push(&mut self, row: T) -> bool {
        match self.room.checked_sub(json_len(&row) + 1).filter(|_| self.rows.len() < self.limit) {
            Some(room) if !self.truncated => {
                self.room = room;
                self.rows.push(row);
            }
            _ => self.truncated = true,
        }
        !self.truncated
    }
}
