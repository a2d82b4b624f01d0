//! Write MPP tools in Rust.
