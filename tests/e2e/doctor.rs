//! `mpp doctor` finds each fault, and its fixes work.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use mpp_test_support::{Mpp, manifest};
use serde_json::json;

/// Asserts that the doctor finds one fault, in this check and with these words, and gives its fix.
#[track_caller]
fn only_fault(mpp: &Mpp, check: &str, words: &str) -> String {
    let outcome = mpp.exec(&["doctor"]);
    outcome.fails(1, "problems found: 1");
    let mut lines = outcome.stdout.lines().skip_while(|line| !line.starts_with('✗'));
    let fault = lines.next().unwrap();
    assert!(fault.starts_with(&format!("✗ {check} ")) && fault.contains(words), "{outcome:?}");
    lines.next().unwrap().trim_start().strip_prefix("fix: ").unwrap().into()
}

#[track_caller]
fn apply(mpp: &Mpp, fix: &str) {
    match fix.strip_prefix("mpp ") {
        Some(arguments) => drop(mpp.ok(&arguments.split(' ').collect::<Vec<_>>())),
        None => assert!(Command::new("sh").args(["-c", fix]).status().unwrap().success()),
    }
    mpp.ok(&["doctor"]);
}

#[test]
fn a_new_user_is_healthy_and_no_home_is_made() {
    let mut mpp = Mpp::default();
    let home = mpp.home().join("new");
    let report = mpp.set_env("MPP_HOME", home.display().to_string()).ok(&["doctor"]);
    assert_eq!(report.lines().filter(|line| line.starts_with('✓')).count(), 8, "{report}");
    assert!(!home.exists());
}

#[test]
fn what_others_can_open_gets_a_command_that_closes_it() {
    let mut mpp = Mpp::default();
    let home = mpp.home().join("it's a home");
    mpp.set_env("MPP_HOME", home.display().to_string()).ok(&["keygen", "me"]);
    mpp.run("missing", json!({}));
    for (check, file, mode) in
        [("home", "", 0o777), ("keys", "keys/me.key", 0o644), ("audit", "audit", 0o755)]
    {
        fs::set_permissions(home.join(file), Permissions::from_mode(mode)).unwrap();
        apply(&mpp, &only_fault(&mpp, check, "other users"));
    }
}

#[test]
fn a_damaged_file_is_named_once() {
    for (check, file, content, words) in [
        ("policy", "config.toml", "\n[netwrok]", "line 2"),
        ("policy", "config.toml", "network.ca_files = ['gone.pem']", "gone.pem"),
        ("policy", "config.toml", "network.proxy = 'http://no way'", "http://HOST:PORT"),
        ("keys", "keys/me.key", "nonsense", "me.key"),
        ("keys", "trust.json", "{", "trust.json"),
        ("audit", "audit/current.jsonl", "forged\n", "not a record"),
        ("clients", ".cursor/mcp.json", "{", "mcp.json"),
    ] {
        let mpp = Mpp::default();
        mpp.key("me");
        mpp.run("missing", json!({}));
        mpp.write(file, content);
        only_fault(&mpp, check, words);
    }
}

#[test]
fn a_cache_that_others_can_write_is_found() {
    let mut mpp = Mpp::default();
    let cache = mpp.write("cache/planted", "").with_file_name("");
    fs::set_permissions(&cache, Permissions::from_mode(0o777)).unwrap();
    mpp.set_env("MPP_CACHE", cache.display().to_string());
    assert!(only_fault(&mpp, "cache", "other users").contains("remove that folder"));
}

#[test]
fn a_package_whose_key_is_no_longer_trusted_is_found() {
    let mpp = Mpp::default();
    mpp.install("echo", &manifest("echo", "")).ok(&["trust", "remove", &mpp.key("author")]);
    apply(&mpp, &only_fault(&mpp, "packages", "not trusted"));
}

#[test]
fn a_client_that_starts_a_program_which_has_moved_is_found() {
    let mpp = Mpp::default();
    let entry = json!({ "command": mpp.home().join("old/mpp"), "args": ["serve"] });
    mpp.write(".claude.json", json!({ "mcpServers": { "mpp": entry } }).to_string());
    apply(&mpp, &only_fault(&mpp, "clients", "which is gone"));
}
