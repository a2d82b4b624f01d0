//! The components in `tests/guests`.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use mpp_guest_build::GuestBuild;

use crate::{profile_dir, repository};

/// The path of a test guest, which is built on first use.
pub fn guest(name: &str) -> &'static Path {
    static BUILT: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
        GuestBuild::nested(
            &repository().join("tests/guests"),
            &profile_dir().with_file_name("guests"),
        )
        .run()
        .unwrap()
    });
    BUILT.iter().find(|path| path.ends_with(format!("{}.wasm", name.replace('-', "_")))).unwrap()
}

/// A manifest for version 1.0.0 of this name, followed by `rest`.
pub fn manifest(name: &str, rest: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"1.0.0\"\n{rest}\n")
}
