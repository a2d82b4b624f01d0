//! One user's installation of the `mpp` binary.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use crate::{Authority, Site, guest, profile_dir};

/// A new home, which is also the working folder. The compile cache is shared between tests.
pub struct Mpp {
    home: TempDir,
    variables: Vec<(String, String)>,
}

/// How a command ended.
#[derive(Debug)]
pub struct Outcome {
    /// Its exit status, or -1 if a signal ended it.
    pub exit: i32,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Default for Mpp {
    fn default() -> Self {
        Self::reaching(&[])
    }
}

impl Mpp {
    /// An installation whose policy lets tools reach these sites.
    pub fn reaching(sites: &[&Site]) -> Self {
        let mpp = Self { home: TempDir::new().unwrap(), variables: Vec::new() };
        let hosts: Vec<_> = sites.iter().map(|site| site.host()).collect();
        mpp.write("ca.pem", &Authority::shared().ca);
        mpp.write(
            "config.toml",
            format!("[network]\nca_files = [\"ca.pem\"]\nallow_private = {hosts:?}\n"),
        );
        mpp
    }

    /// The binary, which cargo names when it runs the end-to-end tests.
    pub fn binary() -> PathBuf {
        std::env::var_os("CARGO_BIN_EXE_mpp").expect("run the tests with cargo").into()
    }

    /// The shared compile cache.
    pub fn cache() -> PathBuf {
        profile_dir().with_file_name("test-cache")
    }

    /// The home folder.
    pub fn home(&self) -> &Path {
        self.home.path()
    }

    /// Adds lines to `config.toml`, which starts out ending inside `[network]`.
    pub fn configure(&self, lines: &str) -> &Self {
        let mut config =
            fs::File::options().append(true).open(self.home().join("config.toml")).unwrap();
        writeln!(config, "{lines}").unwrap();
        self
    }

    /// Gives it a new PostgreSQL database, if `MPP_TEST_POSTGRES` has a server's URL. Otherwise it keeps SQLite.
    pub fn with_database(self) -> Self {
        if let Ok(server) = std::env::var("MPP_TEST_POSTGRES") {
            let name = format!("mpp{}", self.home().file_name().unwrap().display());
            let made = Command::new("createdb").args(["--maintenance-db", &server, &name]).status();
            assert!(made.unwrap().success());
            self.configure(&format!("[database]\nurl = \"{server}/{name}\""));
        }
        self
    }

    /// Sets a variable for every later command.
    pub fn set_env(&mut self, name: &str, value: impl Into<String>) -> &mut Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// Writes a file under the home, and gives its path.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.home().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// The command, with nothing of the test's environment but `PATH`.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(Self::binary());
        command
            .args(arguments)
            .current_dir(self.home())
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command
            .env("HOME", self.home())
            .env("MPP_HOME", self.home())
            .env("MPP_CACHE", Self::cache());
        command
            .envs(self.variables.iter().cloned())
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// Runs a command to its end.
    pub fn exec(&self, arguments: &[&str]) -> Outcome {
        self.command(arguments).output().unwrap().into()
    }

    /// Runs a command with this standard input.
    pub fn feed(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Outcome {
        let mut child = self.command(arguments).stdin(Stdio::piped()).spawn().unwrap();
        // A command may refuse its input before reading all of it.
        let _ = child.stdin.take().unwrap().write_all(input.as_ref());
        child.wait_with_output().unwrap().into()
    }

    /// Runs a command that must succeed, and gives its standard output without the last line feed.
    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> String {
        let outcome = self.exec(arguments);
        assert_eq!(outcome.exit, 0, "mpp {arguments:?}: {outcome:?}");
        outcome.stdout.trim_end().into()
    }

    /// `mpp run`.
    pub fn run(&self, target: &str, input: Value) -> Outcome {
        self.feed(&["run", target, "--input", "-"], input.to_string())
    }

    /// The public half of the key with this id, which is made here if it is new.
    pub fn key(&self, id: &str) -> String {
        fs::read_to_string(self.home().join(format!("keys/{id}.pub")))
            .map_or_else(|_| self.ok(&["keygen", id]), |key| key.trim().into())
    }

    /// Packs a test guest under a manifest, signed with the key `key_id`, and gives the file's path.
    #[track_caller]
    pub fn pack(&self, guest_name: &str, manifest: &str, key_id: &str) -> String {
        self.key(key_id);
        let project = TempDir::new_in(self.home()).unwrap().keep();
        fs::write(project.join("mpp.toml"), manifest).unwrap();
        let [project, component, out] = [&project, guest(guest_name), &project.join("package.mpp")]
            .map(|path| path.display().to_string());
        self.ok(&[
            "pack",
            &project,
            "--component",
            &component,
            "--sign",
            "--key",
            key_id,
            "--out",
            &out,
        ])
    }

    /// Packs a test guest with a key made here, and installs it.
    #[track_caller]
    pub fn install(&self, guest_name: &str, manifest: &str) -> &Self {
        self.ok(&["install", &self.pack(guest_name, manifest, "author"), "--yes"]);
        self
    }
}

impl Outcome {
    /// Standard output, as JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    /// The `data` of an envelope that must be a success.
    #[track_caller]
    pub fn data(&self) -> Value {
        let mut envelope = self.json();
        assert_eq!((self.exit, &envelope["status"]), (0, &"ok".into()), "{self:?}");
        envelope["data"].take()
    }

    /// The `error` of an envelope that must have this exit status and code.
    #[track_caller]
    pub fn error(&self, exit: i32, code: &str) -> Value {
        let error = self.json()["error"].take();
        assert_eq!((self.exit, error["code"].as_str()), (exit, Some(code)), "{self:?}");
        error
    }

    /// Asserts that a command exited with this status, and said this on standard error.
    #[track_caller]
    pub fn fails(&self, exit: i32, words: &str) {
        assert!(
            self.exit == exit && self.stderr.contains(words),
            "wanted exit {exit} and {words:?}: {self:?}"
        );
    }
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            exit: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}
