//! From `mpp new` to a stranger's verified install.

mod authoring;
mod bad_registries;
mod daemons;
mod keys;
mod locks;
mod oci;
mod projects;
mod shop;
mod versions;
mod walk_through;
