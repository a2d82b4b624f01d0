//! Runtimes inside the test's own process, as an agent host has.

use mpp_runtime::{Builder, Runtime};
use mpp_test_support::{Mpp, guest, manifest};

/// No home, and the tests' compile cache.
pub(crate) fn builder() -> Builder {
    Runtime::builder().cache(Mpp::cache())
}

/// A runtime with a test guest under its own name, whose manifest ends in `rest`.
pub(crate) async fn with_guest(builder: Builder, name: &str, rest: &str) -> Runtime {
    let (runtime, component) = (builder.build(), std::fs::read(guest(name)).unwrap());
    let package = runtime.pack(manifest(name, rest).as_bytes(), &component).await.unwrap();
    runtime.load_project(package).unwrap();
    runtime
}
