//! Signed registry indexes, their clients, and publishing.
