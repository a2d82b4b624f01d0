//! Keys, trust, pins and updates, and installs that are damaged, raced or killed.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use mpp_test_support::{Mpp, guest, manifest, repository};
use serde_json::json;

const FETCH: &str =
    "[permissions]\nnetwork = 'fetch-only'\nnetwork.allowlist.domains = ['a.example']";

/// A package from another home, and its author's key.
fn strangers(author: &Mpp, name: &str, rest: &str) -> (String, String) {
    (author.pack("echo", &manifest(name, rest), "author"), author.key("author"))
}

fn version(mpp: &Mpp, number: &str) -> String {
    mpp.pack("echo", &manifest("echo", "").replace("1.0.0", number), "author")
}

fn installed_file(mpp: &Mpp) -> PathBuf {
    let files =
        fs::read_dir(mpp.home().join("packages/echo")).unwrap().map(|file| file.unwrap().path());
    let packages: Vec<_> = files.filter(|path| !path.ends_with("record.json")).collect();
    assert_eq!(packages.len(), 1, "{packages:?}");
    packages[0].clone()
}

#[track_caller]
fn echoes(mpp: &Mpp, name: &str) {
    assert_eq!(mpp.run(name, json!({ "a": 1 })).data(), json!({ "a": 1 }));
}

#[test]
fn a_third_partys_component_is_packed_signed_installed_and_removed() {
    let mpp = Mpp::default();
    mpp.write("mpp.toml", manifest("echo", "[signing]\nkey_id = 'label'"));
    let file = &mpp.ok(&["pack", "--component", guest("echo").to_str().unwrap()]);
    assert_eq!(file, "echo-1.0.0.mpp");
    mpp.exec(&["install", file, "--yes"]).fails(3, "not signed");

    mpp.key("me");
    mpp.ok(&["sign", file, "--key", "keys/me.key"]);
    assert!(mpp.ok(&["verify", file]).starts_with("✓ Ed25519 signature valid (key: label)\n"));
    for _ in 0..2 {
        assert_eq!(mpp.ok(&["install", file]), "Installed echo@1.0.0");
    }
    echoes(&mpp, "echo/echo");
    assert!(
        mpp.ok(&["list"]).contains("echo")
            && mpp.ok(&["inspect", "echo"]).contains("Returns its input.")
    );
    mpp.ok(&["uninstall", "echo"]);
    mpp.run("echo", json!({})).error(2, "not_found");
}

#[test]
#[ignore = "needs unzip and the shared files"]
fn the_reference_manifest_packs_as_it_is_into_a_zip_that_unzip_opens() {
    let mpp = Mpp::default();
    let reference =
        fs::read_to_string(repository().join("../shared/reference-manifest.toml")).unwrap();
    let file = mpp.pack("echo", &reference, "author");
    let unzip = |arguments: &[&str]| {
        let output = Command::new("unzip").args(arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    assert_eq!(unzip(&["-Z1", &file]), "mpp.toml\ncomponent.wasm\ntools.json\n");
    assert!(unzip(&["-p", &file, "mpp.toml"]).contains("network.mode"));
}

#[test]
fn keygen_keeps_the_key_private_and_never_overwrites_it() {
    let mpp = Mpp::default();
    let (key, path) = (mpp.ok(&["keygen", "me"]), mpp.home().join("keys/me.key"));
    assert!(key.starts_with("mpp1") && mpp.ok(&["trust", "list"]).contains(&key));
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let before = fs::read(&path).unwrap();
    assert_ne!(mpp.exec(&["keygen", "me"]).exit, 0);
    assert_eq!(fs::read(&path).unwrap(), before);
    assert_eq!(mpp.exec(&["keygen", "../me"]).exit, 2);
}

#[test]
fn an_unknown_key_is_untrusted_whatever_yes_says() {
    let (author, user) = (Mpp::default(), Mpp::default());
    let (file, key) = strangers(&author, "echo", "");
    user.exec(&["install", &file, "--yes"]).fails(3, &format!("--trust {key}"));
    user.exec(&["verify", &file]).fails(3, "not trusted");
    user.run(&file, json!({})).error(3, "untrusted");
    user.exec(&["install", &file, "--trust", &user.key("other")]).fails(3, "is signed by");
    user.run("echo", json!({})).error(2, "not_found");
}

#[test]
fn trust_is_for_one_name_or_for_any_and_can_be_withdrawn() {
    let (author, user) = (Mpp::default(), Mpp::default());
    let ((first, key), (second, _)) =
        (strangers(&author, "one", ""), strangers(&author, "two", ""));
    user.ok(&["install", &first, "--trust", &key]);
    user.exec(&["install", &second]).fails(3, "not trusted");
    user.ok(&["trust", "add", &key]);
    user.ok(&["install", &second]);
    echoes(&user, "two");
    user.ok(&["trust", "remove", &key]);
    for name in ["one", "two"] {
        user.run(name, json!({})).error(3, "untrusted");
    }
}

#[test]
fn a_name_stays_pinned_to_its_key_until_it_is_purged() {
    let mpp = Mpp::default();
    let other = mpp.pack("echo", &manifest("echo", ""), "other");
    mpp.install("echo", &manifest("echo", ""));
    let take_over = ["install", &other, "--yes", "--trust", &mpp.key("other"), "--replace"];
    mpp.exec(&take_over).fails(3, "is pinned to the key");
    mpp.ok(&["uninstall", "echo"]);
    mpp.exec(&take_over).fails(3, "is pinned to the key");
    mpp.ok(&["uninstall", "echo", "--purge"]);
    mpp.ok(&take_over);
}

#[test]
fn the_example_key_is_trusted_by_nothing() {
    let mpp = Mpp::default();
    let [secret, public] = ["key", "pub"].map(|kind| {
        repository().join(format!("keys.example/example.{kind}")).display().to_string()
    });
    let file = mpp.pack("echo", &manifest("echo", ""), "author");
    mpp.ok(&["sign", &file, "--key", &secret]);
    mpp.exec(&["install", &file]).fails(3, "not trusted");
    mpp.exec(&["install", &file, "--trust", &public]).fails(3, "example key");
    mpp.exec(&["trust", "add", &public]).fails(3, "example key");
    mpp.write("trust.json", fs::read(repository().join("keys.example/trust.json")).unwrap());
    mpp.ok(&["trust", "list"]);
}

#[test]
fn a_built_ins_name_needs_trust_and_replace() {
    let mpp = Mpp::default();
    let (file, key) = strangers(&mpp, "ghost-browser", "");
    for flags in [&["--yes"][..], &["--replace"], &["--trust", &key]] {
        mpp.exec(&[&["install", &file], flags].concat()).fails(3, "built-in");
    }
    mpp.ok(&["install", &file, "--trust", &key, "--replace"]);
    echoes(&mpp, "ghost-browser");
}

#[test]
fn an_update_that_asks_for_more_needs_a_new_yes() {
    let mpp = Mpp::default();
    let pack = |rest: &str| mpp.pack("echo", &manifest("echo", rest), "author");
    mpp.exec(&["install", &pack(FETCH)]).fails(4, "--yes");
    mpp.ok(&["install", &pack(FETCH), "--yes"]);
    mpp.ok(&["install", &pack(&format!("description = 'newer'\n{FETCH}"))]);
    mpp.exec(&["install", &pack(&FETCH.replace("a.example", "*"))]).fails(4, "any public host");
    assert!(mpp.ok(&["inspect", "echo"]).contains("to a.example"));
}

#[test]
fn a_changed_file_is_refused_on_install_and_once_installed() {
    let mpp = Mpp::default();
    let (file, older) = (version(&mpp, "2.0.0"), fs::read(version(&mpp, "1.0.0")).unwrap());
    mpp.ok(&["install", &file]);
    let (good, installed) = (fs::read(&file).unwrap(), installed_file(&mpp));
    let mut changed = good.clone();
    changed[good.len() / 2] ^= 1;
    for bad in
        [changed, [&good[..], b"\n"].concat(), good[1..].into(), good[..good.len() - 1].into()]
    {
        mpp.write("bad.mpp", &bad);
        mpp.exec(&["install", "bad.mpp", "--yes"]).fails(3, "bad_signature");
        fs::write(&installed, &bad).unwrap();
        mpp.run("echo", json!({})).error(3, "bad_signature");
        mpp.exec(&["verify", "echo"]).fails(3, "bad_signature");
    }
    fs::write(&installed, older).unwrap();
    mpp.run("echo", json!({})).error(3, "bad_signature");
    mpp.ok(&["install", &file]);
    echoes(&mpp, "echo");
}

#[test]
fn installs_at_once_leave_one_whole_version() {
    let mpp = Mpp::default();
    let files = ["1.0.0", "2.0.0", "3.0.0", "4.0.0"].map(|number| version(&mpp, number));
    mpp.ok(&["install", &files[0]]);
    let mpp = &mpp;
    std::thread::scope(|threads| {
        for file in &files {
            threads.spawn(move || (0..3).for_each(|_| drop(mpp.ok(&["install", file]))));
        }
        (0..6).for_each(|_| echoes(mpp, "echo"));
    });
    echoes(mpp, "echo");
    mpp.ok(&["verify", installed_file(mpp).to_str().unwrap()]);
}

#[test]
fn an_install_killed_at_any_moment_leaves_the_old_version_or_the_new() {
    let mpp = Mpp::default();
    let files = ["1.0.0", "2.0.0"].map(|number| version(&mpp, number));
    let started = std::time::Instant::now();
    mpp.ok(&["install", &files[1]]);
    let whole: Duration = started.elapsed();
    for (step, file) in (0..24).zip(files.iter().cycle()) {
        let mut install = mpp.command(&["install", file]).spawn().unwrap();
        std::thread::sleep(whole * step / 20);
        install.kill().unwrap();
        install.wait().unwrap();
        mpp.ok(&["verify", "echo"]);
    }
    mpp.ok(&["install", &files[0]]);
    installed_file(&mpp);
    echoes(&mpp, "echo");
}

#[test]
fn a_home_from_a_later_release_is_named_and_left_alone() {
    let mpp = Mpp::default();
    let (key, later) = (mpp.key("me"), r#"{"format": 2, "keys": {}}"#);
    let path = mpp.write("trust.json", later);
    mpp.exec(&["trust", "add", &key]).fails(1, "does not know format 2");
    assert_eq!(fs::read_to_string(path).unwrap(), later);
}
