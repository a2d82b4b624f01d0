//! Keys and packing.

use std::fs;

use mpp_test_support::{Mpp, guest, manifest};

use super::shop::text;

/// An author with a manifest in the working folder, and the command that packs it.
fn author() -> (Mpp, Vec<&'static str>) {
    let author = Mpp::default();
    author.write("mpp.toml", manifest("tides", ""));
    (author, vec!["pack", "--component", text(guest("echo")), "--sign"])
}

fn packed(author: &Mpp, command: &[&str]) -> Vec<u8> {
    fs::read(author.home().join(author.ok(command))).unwrap()
}

#[test]
fn the_same_manifest_component_and_key_give_the_same_bytes_in_ci() {
    let ((laptop, pack), (mut ci, _)) = (author(), author());
    laptop.key("me");
    ci.exec(&pack).fails(2, "MPP_SIGNING_KEY");
    let key = fs::read_to_string(laptop.home().join("keys/me.key")).unwrap();
    ci.set_env("MPP_SIGNING_KEY", key.replace('\n', "\r\n")).set_env("TZ", "Asia/Tokyo");
    ci.write("mpp.toml", format!("\u{feff}{}", manifest("tides", "").replace('\n', "\r\n")));
    let signed = packed(&laptop, &[&pack[..], &["--key", "me"]].concat());
    assert!(signed == packed(&ci, &pack));

    let unsigned = ci.ok(&pack[..3]);
    assert!(signed == packed(&ci, &["sign", &unsigned]));
}

#[test]
fn a_locked_key_needs_its_passphrase() {
    let (mut author, mut pack) = author();
    pack.extend(["--key", "me"]);
    author.exec(&["keygen", "me", "--passphrase"]).fails(2, "MPP_KEY_PASSPHRASE");
    author.set_env("MPP_KEY_PASSPHRASE", "high water").ok(&["keygen", "me", "--passphrase"]);
    author.ok(&["verify", &author.ok(&pack)]);
    author
        .set_env("MPP_KEY_PASSPHRASE", "low water")
        .exec(&pack)
        .fails(2, "the passphrase is wrong");
    author.set_env("MPP_KEY_PASSPHRASE", "").exec(&pack).fails(2, "a passphrase is needed");
}

#[test]
fn a_secret_key_in_the_wrong_place_is_not_printed() {
    let (author, pack) = author();
    author.key("me");
    let file = fs::read_to_string(author.home().join("keys/me.key")).unwrap();
    let secret = file.lines().last().unwrap();
    for command in [
        [&pack[..], &["--key", secret]].concat(),
        vec!["registry", "add", "team", ".", "--trust", secret],
        vec!["revoke", secret, "--in", "."],
    ] {
        let outcome = author.exec(&command);
        assert!(outcome.exit == 2 && !outcome.stderr.contains(secret), "{outcome:?}");
    }
}

#[test]
fn pack_names_an_import_that_the_host_does_not_offer() {
    // (component (import "acme:os/shell" (instance (export "run" (func)))))
    let component = [
        &b"\0asm\x0d\0\x01\0"[..],
        b"\x07\x10\x01\x42\x02\x01\x40\0\x01\0\x04\0\x03run\x01\0",
        b"\x0a\x12\x01\0\x0dacme:os/shell\x05\0",
    ];
    let (author, _) = author();
    author.write("shell.wasm", component.concat());
    author.exec(&["pack", "--component", "shell.wasm"]).fails(2, "acme:os/shell");
    assert!(!author.home().join("tides-1.0.0.mpp").exists());
}

#[test]
fn new_takes_only_a_free_name_and_an_empty_folder() {
    let author = Mpp::default();
    author.exec(&["new", "Tides"]).fails(2, "not a package name");
    author.exec(&["new", "ghost-browser"]).fails(2, "built-in");
    let mine = author.write("tides/mpp.toml", "mine");
    author.exec(&["new", "tides"]).fails(2, "not empty");
    assert_eq!(fs::read_to_string(mine).unwrap(), "mine");
}
