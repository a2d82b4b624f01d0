//! `permissions.fs`, against a guest that uses WASI directly.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;

use mpp_test_support::{Mpp, Outcome, manifest};
use serde_json::json;
use tempfile::TempDir;

/// A folder `work` that the package may use, beside a file `outside` that it may not.
pub(crate) struct Approved {
    pub(crate) mpp: Mpp,
    parent: TempDir,
}

impl Approved {
    pub(crate) fn to(package: &str) -> Self {
        let approved = Self { mpp: Mpp::default(), parent: TempDir::new().unwrap() };
        approved.put("../outside", "secret");
        let folder = approved.path("");
        approved.mpp.configure(&format!("[packages.{package}]\nfolders.work = {folder:?}"));
        approved
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.parent.path().join("work").join(name)
    }

    pub(crate) fn put(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        fs::create_dir_all(self.path("")).unwrap();
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self.path(name)
    }

    pub(crate) fn get(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Paths that lead to `outside`.
    pub(crate) fn ways_out(&self) -> [&'static str; 4] {
        symlink("../outside", self.path("relative")).unwrap();
        symlink(self.parent.path().join("outside"), self.path("absolute")).unwrap();
        symlink("..", self.path("up")).unwrap();
        ["/work/../outside", "/work/relative", "/work/absolute", "/work/up/outside"]
    }

    fn with_rogue(access: &str) -> Self {
        let approved = Self::to("rogue");
        let rest = format!("[runtime]\ntimeout = '5s'\n[permissions]\nfs = '{access}'");
        approved.mpp.install("rogue", &manifest("rogue", &rest));
        approved
    }

    fn touch(&self, tool: &str, how: &str, path: &str) -> Outcome {
        self.mpp.run(&format!("rogue/{tool}"), json!({ "do": "disk", "how": how, "path": path }))
    }
}

#[test]
fn access_follows_the_manifest_and_the_effect() {
    for (access, tool, reads, writes) in [
        ("deny", "act", false, false),
        ("read", "act", true, false),
        ("read-write", "look", true, false),
        ("read-write", "act", true, true),
    ] {
        let work = Approved::with_rogue(access);
        let file = work.put("a", "old");
        assert_eq!(work.touch(tool, "read", "/work/a").exit == 0, reads, "{access} {tool}");
        work.touch(tool, "write", "/work/a");
        assert_eq!(work.get("a"), if writes { "written" } else { "old" }, "{access} {tool}");
        work.touch(tool, "remove", "/work/a");
        assert_eq!(file.exists(), !writes, "{access} {tool}");
    }
}

#[test]
fn no_path_or_link_leaves_the_folder() {
    let work = Approved::with_rogue("read-write");
    for path in work.ways_out() {
        work.touch("act", "read", path).error(4, "denied");
        work.touch("act", "write", path).error(4, "denied");
    }
    assert_eq!(work.get("../outside"), "secret");
    work.touch("act", "link", "planted").error(4, "denied");
    assert!(!work.path("planted").is_symlink());
}

#[test]
fn a_pipe_is_never_opened() {
    let work = Approved::with_rogue("read");
    assert!(Command::new("mkfifo").arg(work.path("pipe")).status().unwrap().success());
    work.touch("act", "read", "/work/pipe").error(1, "disk");
}

#[test]
fn what_a_call_writes_is_capped() {
    let work = Approved::with_rogue("read-write");
    work.mpp.configure("[limits]\nwritten = '2MB'");
    for how in ["grow", "fill", "append", "overwrite", "litter", "folders"] {
        work.touch("act", how, "/work/a").error(5, "too_large");
        assert!(work.path("a").metadata().map_or(0, |file| file.len()) <= 2 << 20, "{how}");
        let _ = fs::remove_file(work.path("a"));
    }
}

#[test]
fn no_folder_may_overlap_the_home_or_the_cache() {
    let work = Approved::with_rogue("read");
    let (home, link) = (work.mpp.home(), work.path("link"));
    symlink(home, &link).unwrap();
    for folder in [home, &home.join("keys"), home.parent().unwrap(), &link, &Mpp::cache()] {
        work.mpp.write("config.toml", format!("packages.rogue.folders.work = {folder:?}"));
        work.touch("act", "read", "/work/config.toml").fails(4, "overlaps");
    }
    work.mpp.write("config.toml", "packages.rogue.folders.work = '~/project'");
    work.touch("act", "read", "/work/a").fails(2, "not a whole path");
}
