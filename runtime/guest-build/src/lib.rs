//! Builds Rust projects into WASI 0.2 components, for `mpp pack`, the built-ins and the tests' guests.

#![forbid(unsafe_code)]

mod c_toolchain;

use std::env;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Deserialize;

pub use crate::c_toolchain::CToolchain;

const TARGET: &str = "wasm32-wasip2";

/// A `cargo build --release` for `wasm32-wasip2`.
pub struct GuestBuild {
    cargo: Command,
    project: PathBuf,
}

impl GuestBuild {
    /// A build of the project in this folder, with its author's settings.
    pub fn new(project: &Path) -> Self {
        let mut cargo = Command::new(program("CARGO", "cargo"));
        cargo.current_dir(project).args(["build", "--release", "--target", TARGET]);
        cargo
            .arg("--message-format=json-render-diagnostics")
            .stdin(Stdio::null())
            .stderr(Stdio::inherit());
        Self { cargo, project: project.into() }
    }

    /// A locked build from inside another, whose folders it would deadlock on and whose flags are for the host.
    pub fn nested(project: &Path, target_dir: &Path) -> Self {
        let mut build = Self::new(project);
        for (name, _) in env::vars_os() {
            let inherited = [
                "CARGO_BUILD_",
                "CARGO_PROFILE_",
                "CARGO_TARGET_",
                "CARGO_ENCODED_",
                "RUSTFLAGS",
                "CFLAGS",
            ];
            if name
                .to_str()
                .is_some_and(|name| inherited.iter().any(|prefix| name.starts_with(prefix)))
            {
                build.cargo.env_remove(name);
            }
        }
        // Empty, not absent, so that they also override a wrapper in cargo's configuration.
        build.cargo.env("RUSTC_WRAPPER", "").env("RUSTC_WORKSPACE_WRAPPER", "");
        build
            .cargo
            .env("CARGO_TARGET_DIR", target_dir)
            .env("CARGO_BUILD_BUILD_DIR", target_dir)
            .arg("--locked");
        build
    }

    /// Builds this package of the workspace. With none named, cargo builds its default members.
    pub fn package(&mut self, name: &str) -> &mut Self {
        self.cargo.args(["--package", name]);
        self
    }

    /// Sets a variable for the build.
    pub fn env(&mut self, name: &str, value: impl AsRef<OsStr>) -> &mut Self {
        self.cargo.env(name, value);
        self
    }

    /// Adds the target if it is missing, builds, and gives the components' paths.
    pub fn run(&mut self) -> io::Result<Vec<PathBuf>> {
        #[derive(Deserialize)]
        struct Message {
            #[serde(default)]
            filenames: Vec<PathBuf>,
        }

        self.ensure_target()?;
        let messages = stdout_of(&mut self.cargo)?;
        let files = messages
            .lines()
            .flat_map(serde_json::from_str::<Message>)
            .flat_map(|message| message.filenames);
        Ok(files
            .filter(|file| file.extension().is_some_and(|extension| extension == "wasm"))
            .collect())
    }

    fn ensure_target(&self) -> io::Result<()> {
        let mut rustc = Command::new(program("RUSTC", "rustc"));
        let library = stdout_of(rustc.current_dir(&self.project).args([
            "--print",
            "target-libdir",
            "--target",
            TARGET,
        ]))?;
        if !Path::new(library.trim_end()).is_dir() {
            stdout_of(
                Command::new("rustup").current_dir(&self.project).args(["target", "add", TARGET]),
            )?;
        }
        Ok(())
    }
}

fn program(variable: &str, default: &str) -> OsString {
    env::var_os(variable).unwrap_or_else(|| default.into())
}

fn stdout_of(command: &mut Command) -> io::Result<String> {
    let name = command.get_program().display().to_string();
    let output = command
        .output()
        .map_err(|error| io::Error::new(error.kind(), format!("cannot run {name}: {error}")))?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(io::Error::other(
            format!("{name} failed ({}) {said}", output.status).trim_end(),
        ));
    }
    String::from_utf8(output.stdout).map_err(io::Error::other)
}
