//! Trust through a registry: pins, rotations and revocations.

use mpp_test_support::mcp::{Client, Protocol};
use mpp_test_support::{Mpp, repository};
use serde_json::json;

use super::shop::{Shop, manifest, running, text};

fn rotate(shop: &Shop, old: &str, new: &str) {
    shop.operator.key(new);
    shop.edit(&["key", "rotate", old, new]);
}

#[test]
fn a_registry_vouches_for_a_key_under_one_name_alone() {
    let shop = Shop::with(&["tides@1.0.0"]);
    let user = shop.user(&["tides"]);
    user.exec(&["install", &shop.pack("waves@1.0.0", "", "author"), "--yes"])
        .fails(3, "not trusted");
    let other = shop.operator.key("other");
    shop.user(&[]).exec(&["install", "tides", "--trust", &other]).fails(3, "not by");
}

#[test]
fn an_update_does_not_trust_again_a_key_that_the_user_removed() {
    let shop = Shop::with(&["tides@1.0.0", "tides@1.1.0"]);
    let user = shop.user(&["tides@1.0.0"]);
    user.ok(&["trust", "remove", &shop.operator.key("author")]);
    user.exec(&["update", "--yes"]).fails(3, "not trusted");
    user.run("tides", json!({})).error(3, "untrusted");
}

#[test]
fn the_example_key_neither_signs_an_index_nor_publishes() {
    let (shop, examples) = (Shop::new(), repository().join("keys.example"));
    let (secret, public) = (examples.join("example.key"), examples.join("example.pub"));
    let (operator, file) = (&shop.operator, shop.pack("tides@1.0.0", "", "author"));
    operator.ok(&["sign", &file, "--key", text(&secret)]);
    shop.offer(&file).fails(3, "example key");
    operator.exec(&["registry", "init", "new", "--key", text(&secret)]).fails(3, "example key");
    operator
        .exec(&["registry", "add", "team", "registry", "--trust", text(&public)])
        .fails(3, "example key");
}

#[test]
fn users_follow_rotations_and_keep_their_secrets() {
    let asks = "[permissions]\nnetwork.mode = 'http'\nnetwork.allowlist.domains = ['*']\n\
                secrets.token = { header = 'Authorization' }";
    let shop = Shop::new();
    shop.publish("tides@1.0.0", asks, "first");
    let user = shop.user(&["tides"]);
    user.feed(&["secret", "set", "tides", "token", "--origin", "https://tides.example"], "hunter2")
        .fails(0, "");
    rotate(&shop, "first", "second");
    rotate(&shop, "second", "third");
    shop.offer(&shop.pack("tides@1.1.0", asks, "first")).fails(3, "retired");
    shop.publish("tides@1.1.0", asks, "third");
    user.ok(&["update"]);
    assert_eq!(running(&user, "tides"), "1.1.0");
    user.ok(&["secret", "remove", "tides", "token"]);

    let first = shop.operator.key("first");
    user.exec(&["install", &shop.pack("tides@2.0.0", asks, "first"), "--trust", &first])
        .fails(3, "pinned");
}

#[test]
fn a_publisher_can_send_the_operator_a_rotation() {
    let (shop, publisher) = (Shop::new(), Mpp::default());
    shop.offer(&publisher.pack("echo", &manifest("tides@1.0.0", ""), "old")).fails(0, "");
    let user = shop.user(&["tides"]);
    let file = publisher.pack("echo", &manifest("tides@1.1.0", ""), "new");
    let statement = publisher.ok(&["key", "rotate", "old", "new"]);
    let publish = |statement: &str| {
        shop.operator.write("rotation.json", format!("\u{feff}{statement}\r\n"));
        shop.operator.exec(&[
            "publish",
            &file,
            "--to",
            "registry",
            "--key",
            "registry",
            "--rotation",
            "rotation.json",
        ])
    };
    publish(&statement.replace(&publisher.key("new"), &publisher.key("thief")))
        .fails(3, "did not sign");
    publish(&statement).fails(0, "");
    user.ok(&["update"]);
    assert_eq!(running(&user, "tides"), "1.1.0");
}

#[test]
fn a_registry_alone_cannot_change_a_pinned_publisher() {
    let shop = Shop::with(&["tides@1.0.0"]);
    let user = shop.user(&["tides"]);
    shop.edit(&["revoke", &shop.operator.key("author")]);
    shop.publish("tides@2.0.0", "", "operators-choice");
    user.exec(&["update", "--yes"]).fails(3, "pinned");
}

#[test]
fn a_revocation_outranks_a_rotation() {
    let shop = Shop::with(&["tides@1.0.0"]);
    let user = shop.user(&["tides"]);
    rotate(&shop, "author", "thief");
    shop.publish("tides@1.1.0", "", "thief");
    shop.edit(&["revoke", &shop.operator.key("author"), "--reason", "stolen"]);
    user.exec(&["update", "--yes"]).fails(3, "the key that handed on to it is revoked");
    let error = user.run("tides", json!({})).error(3, "revoked");
    assert!(error["message"].as_str().unwrap().ends_with("stolen"), "{error}");
    shop.offer(&shop.pack("waves@1.0.0", "", "author")).fails(3, "revoked the key");
}

#[test]
fn a_revoked_version_stops_in_a_running_server_until_it_is_updated() {
    let shop = Shop::with(&["tides@1.0.0", "tides@1.1.0", "waves@1.0.0"]);
    let user = shop.user(&["tides", "waves"]);
    let mut server = Client::speaking(Protocol::Stateless).stdio(&user, &[]);
    server.call("tides_echo", json!({})).data();

    shop.edit(&["revoke", "tides@1.1.0"]);
    user.ok(&["search"]);
    server.call("tides_echo", json!({})).fails("revoked", "tides@1.1.0");
    server.call("waves_echo", json!({})).data();
    user.exec(&["update"]).fails(3, "look for an older one with: mpp install tides");
    user.exec(&["install", "tides@1.1.0"]).fails(3, "is revoked");
    user.exec(&["install", text(&shop.file("tides@1.1.0"))]).fails(3, "revoked");

    shop.publish("tides@1.1.1", "", "author");
    user.ok(&["update"]);
    server.call("tides_echo", json!({})).data();
}

#[test]
fn a_revocation_outlives_its_registry_and_binds_no_other() {
    let (shop, other) = (Shop::with(&["tides@1.0.0"]), Shop::new());
    other.offer(&shop.pack("waves@1.0.0", "", "author")).fails(0, "");
    let user = shop.user(&["tides"]);
    other.join(&user, "other", None).fails(0, "");
    user.ok(&["install", "waves"]);
    shop.edit(&["revoke", &shop.operator.key("author")]);
    user.exec(&["update"]).fails(3, "revoked");
    user.ok(&["registry", "remove", "team"]);
    user.run("tides", json!({})).error(3, "revoked");
    assert_eq!(running(&user, "waves"), "1.0.0");
}

#[test]
fn users_follow_a_registry_to_its_new_key_and_then_refuse_the_old() {
    let shop = Shop::with(&["tides@1.0.0"]);
    let (user, operator) = (shop.user(&[]), &shop.operator);
    let before = std::fs::read(shop.path().join("index.json")).unwrap();
    let next = operator.key("next");
    operator.ok(&["registry", "rotate", "registry", "--key", "registry", "--new-key", "next"]);
    operator.exec(&["registry", "refresh", "registry", "--key", "registry"]).fails(3, "retired");
    user.ok(&["install", "tides"]);
    assert!(user.ok(&["registry", "list"]).ends_with(&next));

    operator.write("registry/index.json", before);
    (0..3).for_each(|_| shop.refresh(&[]));
    user.exec(&["update"]).fails(3, &format!("not by {next}"));
}
