//! `mpp.lock`.

use std::fs;
use std::path::PathBuf;

use mpp_test_support::{Mpp, Outcome};
use serde_json::json;

use super::shop::{Shop, running, text};

fn lock(user: &Mpp, options: &[&str]) -> PathBuf {
    user.ok(&[&["lock"], options].concat());
    user.home().join("mpp.lock")
}

fn install(user: &Mpp, lock: &std::path::Path) -> Outcome {
    user.exec(&["install", "--locked", text(lock), "--yes"])
}

#[test]
fn a_team_gets_the_same_set_whatever_was_published_or_yanked_since() {
    let shop = Shop::with(&["tides@1.0.0", "waves@1.0.0"]);
    let lead = shop.user(&["tides"]);
    lead.ok(&[
        "install",
        &shop.pack("local@0.1.0", "", "author"),
        "--trust",
        &shop.operator.key("author"),
    ]);
    let file = lock(&lead, &[]);
    shop.publish("tides@1.1.0", "", "author");
    shop.edit(&["yank", "tides@1.0.0"]);

    let newcomer = Mpp::default();
    install(&newcomer, &file).fails(0, "");
    assert_eq!(newcomer.ok(&["list", "--json"]), lead.ok(&["list", "--json"]));
    newcomer.exec(&["install", "waves"]).fails(2, "in no registry");

    newcomer.ok(&["update"]);
    assert_eq!(running(&newcomer, "tides"), "1.1.0");
    install(&newcomer, &file).fails(0, "");
    assert_eq!(running(&newcomer, "tides"), "1.0.0");
}

#[test]
fn it_installs_offline_from_vendored_or_installed_files() {
    let shop = Shop::with(&["tides@1.0.0"]);
    let lead = shop.user(&["tides"]);
    let file = lock(&lead, &["--vendor"]);
    fs::remove_dir_all(shop.path()).unwrap();
    let saved = format!("\u{feff}{}", fs::read_to_string(&file).unwrap().replace('\n', "\r\n"));
    fs::write(&file, saved).unwrap();

    let newcomer = Mpp::default();
    install(&newcomer, &file).fails(0, "");
    assert_eq!(running(&newcomer, "tides"), "1.0.0");
    fs::remove_dir_all(lead.home().join("mpp-packages")).unwrap();
    lead.ok(&["install", "--locked"]);
    install(&Mpp::default(), &file).fails(2, "index.json");
}

#[test]
fn a_registry_in_the_project_moves_with_it() {
    let shop = Shop::with(&["tides@1.0.0"]);
    shop.join(&shop.operator, "team", Some("registry")).fails(0, "");
    shop.operator.ok(&["install", "tides"]);
    let (file, newcomer) = (lock(&shop.operator, &[]), Mpp::default());
    fs::rename(file, newcomer.home().join("mpp.lock")).unwrap();
    fs::rename(shop.path(), newcomer.home().join("registry")).unwrap();
    newcomer.ok(&["install", "--locked"]);
    assert_eq!(running(&newcomer, "tides"), "1.0.0");
}

#[test]
fn one_wrong_digest_or_key_or_missing_yes_installs_nothing() {
    let shop = Shop::with(&["almanac@1.0.0"]);
    shop.publish("tides@1.0.0", "[permissions]\nkv = 'private'", "other");
    let lead = shop.user(&["almanac", "tides"]);
    let (file, newcomer) = (lock(&lead, &["--vendor"]), Mpp::default());
    newcomer.exec(&["install", "--locked", text(&file)]).fails(4, "--yes");

    let original = fs::read_to_string(&file).unwrap();
    let [author, other] = ["author", "other"].map(|id| shop.operator.key(id));
    fs::write(&file, original.replace(&other, &author)).unwrap();
    install(&newcomer, &file).fails(3, "not by");
    fs::write(&file, original.replace("format = 1", "format = 2")).unwrap();
    install(&newcomer, &file).fails(2, "format 2");
    fs::write(&file, original.replace("packages.tides", "packages.\"../tides\"")).unwrap();
    install(&newcomer, &file).fails(2, "not a package name");

    fs::write(&file, original).unwrap();
    fs::copy(
        shop.pack("tides@1.0.0", "", "other"),
        lead.home().join("mpp-packages/tides-1.0.0.mpp"),
    )
    .unwrap();
    install(&newcomer, &file).fails(3, "the lock names tides@1.0.0");
    newcomer.run("almanac", json!({})).error(2, "not_found");
}

#[test]
fn a_lock_overrides_no_pin_and_no_revocation() {
    let shop = Shop::with(&["tides@1.0.0"]);
    let lead = shop.user(&["tides"]);
    let file = lock(&lead, &[]);

    let pinned = Mpp::default();
    pinned.install("echo", &mpp_test_support::manifest("tides", ""));
    install(&pinned, &file).fails(3, "pinned");

    shop.edit(&["revoke", "tides@1.0.0"]);
    install(&Mpp::default(), &file).fails(3, "revoked");
}

#[test]
fn a_lock_follows_a_rotation_under_the_users_own_name_for_the_registry() {
    let shop = Shop::with(&["tides@1.0.0"]);
    let teammate = Mpp::default();
    shop.join(&teammate, "work", None).fails(0, "");
    teammate.ok(&["install", "tides"]);
    shop.edit(&["key", "rotate", "author", &shop.operator.key("next")]);
    shop.publish("tides@2.0.0", "", "next");
    let lead = shop.user(&["tides"]);
    install(&teammate, &lock(&lead, &["--vendor"])).fails(0, "");
    assert_eq!(running(&teammate, "tides"), "2.0.0");
    assert!(!teammate.ok(&["registry", "list"]).contains("team "));
}
