//! Each fault is refused with its cause, and what was installed keeps running.

use std::fs;
use std::time::Duration;

use bytes::Bytes;
use mpp_runtime::core::{Digest, KeyFile};
use mpp_test_support::{Mpp, Reply, Site, streamed};
use serde_json::{Value, json};

use super::shop::{Shop, files_under, running};

const NEW: &str = "tides@1.1.0";

/// A registry that has tides 1.1.0, and a user who has 1.0.0.
fn outdated() -> (Shop, Mpp) {
    let shop = Shop::with(&["tides@1.0.0", NEW]);
    let user = shop.user(&["tides@1.0.0"]);
    (shop, user)
}

#[track_caller]
fn refuses(user: &Mpp, exit: i32, cause: &str) {
    user.exec(&["update", "--yes"]).fails(exit, cause);
    user.exec(&["install", NEW, "--yes"]).fails(exit, cause);
    assert_eq!(running(user, "tides"), "1.0.0");
}

pub(super) fn endless() -> Reply {
    streamed(&[], futures::stream::repeat(Bytes::from_static(&[b' '; 1 << 16])))
}

#[test]
fn a_swapped_or_truncated_file() {
    let (shop, user) = outdated();
    let good = fs::read(shop.file(NEW)).unwrap();
    let mut flipped = good.clone();
    flipped[good.len() / 2] ^= 1;
    let packed = |release, rest, key| fs::read(shop.pack(release, rest, key)).unwrap();
    for (bytes, cause) in [
        (good[..good.len() - 1].to_vec(), "it has"),
        (Vec::new(), "it has 0 of"),
        ([&good[..], b"\0"].concat(), "it is longer"),
        (flipped, "changed after it was signed"),
        (packed(NEW, "", "stranger"), "it is signed by"),
        (packed(NEW, "description = 'other'", "author"), "is not the tides@1.1.0"),
        (packed("tides@1.0.0", "", "author"), "is not the tides@1.1.0"),
        (packed("waves@1.1.0", "", "author"), "is not the tides@1.1.0"),
    ] {
        fs::write(shop.file(NEW), bytes).unwrap();
        refuses(&user, 3, cause);
    }
}

/// Signs an index with one changed shard, as an operator with other tools could.
fn forge(shop: &Shop, change: impl Fn(Value) -> Value) {
    let read = |file: &str| fs::read_to_string(shop.operator.home().join(file)).unwrap();
    let mut file: Value = serde_json::from_str(&read("registry/index.json")).unwrap();
    let named = file["index"]["shards"].as_object_mut().unwrap().values_mut().next().unwrap();
    let path = |digest: Digest| format!("registry/shards/{digest:x}.json");
    let shard = read(&path(named.as_str().unwrap().parse().unwrap()));
    let shard = change(serde_json::from_str(&shard).unwrap()).to_string();
    shop.operator.write(&path(Digest::of(&shard)), &shard);
    *named = json!(Digest::of(&shard));

    let key =
        read("keys/registry.key").parse::<KeyFile>().unwrap().unlock(|| unreachable!()).unwrap();
    let signature = key.sign("mpp-index-v1", &Digest::of(file["index"].to_string()));
    file["signature"] = signature.map(|byte| format!("{byte:02x}")).concat().into();
    shop.operator.write("registry/index.json", file.to_string());
}

#[test]
fn an_index_that_names_another_packages_or_versions_file() {
    let (shop, user) = outdated();
    for release in ["waves@1.1.0", "tides@0.1.0"] {
        let bytes = fs::read(shop.pack(release, "", "author")).unwrap();
        let (size, package) = (bytes.len(), mpp_runtime::Verified::new(bytes).unwrap());
        fs::write(shop.file(NEW), package.bytes()).unwrap();
        forge(&shop, |mut shard| {
            shard["tides"][1]["digest"] = json!(package.info().digest);
            shard["tides"][1]["size"] = size.into();
            shard
        });
        refuses(&user, 3, &format!("it holds {release}"));
    }
}

#[test]
fn an_index_that_changes_an_installed_version() {
    let (shop, user) = outdated();
    let bytes = fs::read(shop.pack("tides@1.0.0", "description = 'other'", "author")).unwrap();
    let package = mpp_runtime::Verified::new(bytes).unwrap();
    fs::write(shop.file("tides@1.0.0"), package.bytes()).unwrap();
    forge(&shop, |mut shard| {
        shard["tides"][0]["digest"] = json!(package.info().digest);
        shard["tides"][0]["size"] = package.bytes().len().into();
        shard
    });
    user.exec(&["install", "tides@1.0.0"]).fails(3, "now gives another tides@1.0.0");
}

#[test]
fn a_name_with_dots_in_it() {
    let (shop, user) = outdated();
    user.exec(&["install", "a/../../tides"]).fails(2, "not a package name");
    shop.join(&user, "../team", None).fails(2, "not a registry's name");
    forge(&shop, |shard| json!({ "tides": shard["tides"], "../../keys": shard["tides"] }));
    refuses(&user, 3, "\"../../keys\" is not a package name");
}

#[test]
fn a_changed_index_or_shard() {
    let (shop, user) = outdated();
    for shard in files_under(&shop.path().join("shards")) {
        fs::write(&shard, fs::read_to_string(&shard).unwrap().replace("false", "true")).unwrap();
    }
    refuses(&user, 3, "is not the file that the index names");

    let index = fs::read_to_string(shop.path().join("index.json")).unwrap();
    for (text, cause) in [
        (index.replace("\"serial\":3", "\"serial\":9"), "changed after it was signed"),
        (index[..index.len() / 2].to_owned(), "the index is damaged"),
    ] {
        shop.operator.write("registry/index.json", text);
        refuses(&user, 3, cause);
    }
}

#[test]
fn an_older_index() {
    let (shop, user) = outdated();
    let older = fs::read(shop.path().join("index.json")).unwrap();
    shop.refresh(&[]);
    user.ok(&["search"]);
    shop.operator.write("registry/index.json", older);
    refuses(&user, 3, "index 3 is older than index 4");
    shop.join(&user, "team", None).fails(3, "stale_index");
}

#[test]
fn an_expired_index_which_can_still_revoke() {
    let (shop, user) = outdated();
    shop.publish("waves@1.0.0", "", "author");
    user.ok(&["install", "waves"]);
    shop.edit(&["revoke", "waves@1.0.0"]);
    shop.refresh(&["--expires", "1s"]);
    std::thread::sleep(Duration::from_secs(1));
    refuses(&user, 3, "its index expired at");
    user.run("waves", json!({})).error(3, "revoked");
    shop.refresh(&["--expires", "30d"]);
    user.ok(&["update", "tides"]);
}

#[test]
fn an_index_under_another_key_or_of_another_registry() {
    let (shop, user) = outdated();
    let operator = &shop.operator;
    for (key, cause) in [("author", "the index is signed by"), ("registry", "another registry's")] {
        operator.ok(&["registry", "init", &format!("by-{key}"), "--key", key]);
        let index = operator.home().join(format!("by-{key}/index.json"));
        fs::copy(index, shop.path().join("index.json")).unwrap();
        refuses(&user, 3, cause);
    }
    let stranger = Mpp::default();
    shop.join(&stranger, "team", operator.home().join("by-author").to_str()).fails(3, "not by");
    assert_eq!(stranger.ok(&["registry", "list"]), "");
}

#[test]
fn an_endless_body() {
    let ((shop, user), site) = (outdated(), Site::https());
    shop.join(&user, "team", Some(&shop.host(&site))).fails(0, "");
    for (files, exit, cause) in [
        ("shards", 5, "limit of 16MB"),
        ("packages", 3, "it is longer than"),
        ("", 5, "limit of 4MB"),
    ] {
        shop.host(&site);
        for file in files_under(&shop.path().join(files)) {
            let route = format!("/mpp/{}", file.strip_prefix(shop.path()).unwrap().display());
            site.route(&route, |_| endless());
        }
        refuses(&user, exit, cause);
    }
}

#[test]
fn a_redirect_away_from_https_or_in_a_loop() {
    let ((shop, user), site, plain) = (outdated(), Site::https(), Site::plain());
    shop.join(&user, "team", Some(&shop.host(&site))).fails(0, "");
    site.redirect("/mpp/index.json", 302, &format!("{}/index.json", shop.host(&plain)));
    refuses(&user, 1, "away from HTTPS");
    assert_eq!(plain.connections(), 0);
    site.redirect("/mpp/index.json", 302, "/mpp/index.json");
    refuses(&user, 1, "too many redirects");
}
