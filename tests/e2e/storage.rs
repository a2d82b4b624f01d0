//! A kill, or a full disk, at each system call by which a command stores something. strace causes them.

use std::fs;
use std::path::Path;
use std::process::Command;

use mpp_test_support::{Mpp, Outcome, manifest};
use serde_json::json;

/// A name that starts with `?` may be unknown on some processors.
const STORING: [&str; 11] = [
    "write",
    "pwrite64",
    "ftruncate",
    "fsync",
    "fdatasync",
    "?rename",
    "?renameat",
    "renameat2",
    "?unlink",
    "unlinkat",
    "?mkdir",
];

/// Where files stop growing, which falls inside each kind of file in turn.
const ROOM: [usize; 8] = [0, 100, 300, 600, 1200, 5000, 12_000, 40_000];

/// Runs a command once for each fault, each time on the home as it is now, and gives `check` how it ended.
fn at_each_step(mpp: &Mpp, arguments: &[&str], check: impl Fn(&Outcome)) {
    let saved = tempfile::tempdir().unwrap();
    let (home, trace) = (saved.path().join("home"), saved.path().join("trace"));
    copy(mpp.home(), &home);
    let run_under = |wrapper: String| {
        println!("{wrapper}");
        fs::remove_dir_all(mpp.home()).unwrap();
        copy(&home, mpp.home());
        let (command, mut shell) = (mpp.command(arguments), Command::new("sh"));
        shell.args(["-c", &format!("{wrapper} \"$0\" \"$@\"")]).arg(command.get_program());
        shell.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        check(&shell.args(arguments).current_dir(mpp.home()).output().unwrap().into());
    };

    for room in ROOM {
        run_under(format!("trap '' XFSZ; exec prlimit --fsize={room}"));
    }
    let mut faults = 0;
    let kills = STORING.map(|call| (call, "signal=KILL"));
    // Not `write`, by which threads also wake each other.
    let failures = STORING[1..].iter().map(|&call| (call, "error=ENOSPC"));
    for (call, fault) in kills.into_iter().chain(failures) {
        for step in 1.. {
            run_under(format!(
                "exec strace -f -o {trace:?} -e 'trace={call}' -e 'inject={call}:{fault}:when={step}+'"
            ));
            let traced = fs::read_to_string(&trace).unwrap();
            if !traced.contains("(INJECTED)") && !traced.contains("killed by SIGKILL") {
                break;
            }
            faults += 1;
        }
    }
    assert!(faults >= 4, "strace caused only {faults} faults");
}

fn copy(from: &Path, to: &Path) {
    assert!(Command::new("cp").arg("-a").args([from, to]).status().unwrap().success());
}

fn with_echo() -> (Mpp, String) {
    let mpp = Mpp::default();
    mpp.install("echo", &manifest("echo", "")).run("echo", json!({})).data();
    let newer = mpp.pack("echo", &manifest("echo", "").replace("1.0.0", "1.1.0"), "author");
    (mpp, newer)
}

#[test]
#[ignore = "needs strace"]
fn a_fault_at_any_step_of_an_install_leaves_a_version_that_runs() {
    let (mpp, newer) = with_echo();
    at_each_step(&mpp, &["install", &newer], |outcome| {
        assert!(outcome.exit != 0 || mpp.ok(&["list"]).contains("1.1.0"));
        mpp.run("echo", json!({})).data();
        mpp.ok(&["install", &newer]);
    });
}

#[test]
#[ignore = "needs strace"]
fn a_fault_at_any_step_of_publishing_leaves_a_registry_that_installs() {
    let (mpp, newer) = with_echo();
    let registry = mpp.home().join("registry").display().to_string();
    let key = mpp.key("operator");
    mpp.ok(&["registry", "init", &registry, "--key", "operator"]);
    let publish = |file| ["publish", file, "--to", &registry, "--key", "operator"];
    let older = mpp.pack("echo", &manifest("echo", ""), "author");
    mpp.ok(&publish(&older));
    at_each_step(&mpp, &publish(&newer), |outcome| {
        let user = Mpp::default();
        user.ok(&["registry", "add", "team", &registry, "--trust", &key]);
        user.ok(&["install", "echo@1.0.0", "--yes"]);
        if outcome.exit != 0 {
            mpp.ok(&publish(&newer));
        }
        user.ok(&["install", "echo@1.1.0", "--yes"]);
    });
}

#[test]
#[ignore = "needs strace"]
fn a_fault_at_any_step_of_a_call_leaves_the_audit_log_whole() {
    let (mpp, _) = with_echo();
    let first = mpp.exec(&["audit", "--json"]).json()[0].take();
    at_each_step(&mpp, &["run", "echo"], |_| {
        mpp.run("echo", json!({})).data();
        mpp.ok(&["audit", "verify"]);
        assert_eq!(mpp.exec(&["audit", "--json"]).json()[0], first);
    });
}

#[test]
#[ignore = "needs strace"]
fn a_fault_at_any_step_of_a_submission_loses_no_accepted_job() {
    let (mpp, _) = with_echo();
    let submit = ["job", "submit", "echo"];
    let earlier = mpp.ok(&submit);
    at_each_step(&mpp, &submit, |outcome| {
        let later = mpp.ok(&submit);
        let listed = mpp.ok(&["job", "list"]);
        assert!(
            [&earlier, outcome.stdout.trim(), &later].iter().all(|id| listed.contains(id)),
            "{listed}"
        );
    });
}
