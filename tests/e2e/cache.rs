//! The compile cache, and the instance pool's address space.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;
use std::process::Command;

use mpp_test_support::{Mpp, Outcome, manifest};
use serde_json::json;

/// An installation of `echo` with a cache of its own, and that cache's one entry.
fn cached() -> (Mpp, PathBuf) {
    let mut mpp = Mpp::default();
    let cache = mpp.home().join("cache");
    mpp.set_env("MPP_CACHE", cache.to_str().unwrap()).install("echo", &manifest("echo", ""));
    let entries: Vec<_> = fs::read_dir(cache).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(entries.len(), 1);
    (mpp, entries[0].clone())
}

/// Whether a run put a new file in the entry's place.
fn rebuilds(mpp: &Mpp, entry: &PathBuf) -> bool {
    // Held open, so that its inode's number cannot be used again.
    let before = fs::File::open(entry).unwrap();
    assert_eq!(mpp.run("echo", json!({})).data(), json!({}));
    entry.metadata().unwrap().ino() != before.metadata().unwrap().ino()
}

#[test]
fn a_damaged_entry_is_rebuilt_and_a_whole_one_reused() {
    let (mpp, entry) = cached();
    assert!(!rebuilds(&mpp, &entry));
    let good = fs::read(&entry).unwrap();
    let mut changed = good.clone();
    changed[good.len() / 3] ^= 1;
    for bad in [&changed, &good[..good.len() / 2], b""] {
        fs::write(&entry, bad).unwrap();
        assert!(rebuilds(&mpp, &entry));
    }
}

#[test]
fn code_that_others_could_have_written_is_never_loaded() {
    let (mpp, entry) = cached();
    let folder = entry.parent().unwrap();
    assert_eq!(folder.metadata().unwrap().mode() & 0o077, 0);
    fs::set_permissions(&entry, Permissions::from_mode(0o666)).unwrap();
    assert!(rebuilds(&mpp, &entry));
    fs::set_permissions(folder, Permissions::from_mode(0o770)).unwrap();
    mpp.run("echo", json!({})).error(4, "denied");
}

#[test]
fn it_runs_where_the_pools_address_space_cannot_be_reserved() {
    let mpp = Mpp::default();
    mpp.install("rogue", &manifest("rogue", "[runtime]\nmemory = '16MB'"));
    let limited = |input: &str| -> Outcome {
        let run = mpp.command(&["run", "rogue", "--input", input]);
        let mut shell = Command::new("sh");
        shell.args(["-c", "ulimit -v 2000000 && exec \"$0\" \"$@\""]).arg(run.get_program());
        shell
            .args(run.get_args())
            .envs(run.get_envs().filter_map(|(name, value)| Some((name, value?))));
        shell.output().unwrap().into()
    };
    assert_eq!(limited(r#"{"do": "allocate", "mb": 8}"#).data(), 8 << 20);
    limited(r#"{"do": "allocate", "mb": 16}"#).error(5, "out_of_memory");
}
