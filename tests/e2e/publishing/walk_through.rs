//! The manual's walk-through: new, pack, publish, install in a second home, run, update, revoke.

use std::fs;

use mpp_test_support::Mpp;
use serde_json::json;

use super::daemons::Daemon;
use super::projects;

/// Takes a new project as far as a stranger's updated install. `install` is the stranger's request.
fn new_to_update(author: &Mpp, stranger: &Mpp, name: &str, to: &[&str], install: &[&str]) {
    let publish =
        || author.ok(&[&["publish", &author.ok(&["pack", name, "--key", "me"])], to].concat());
    let count = || stranger.run(name, json!({ "text": "high and low" })).data();
    author.ok(&["new", name]);
    author.key("me");
    publish();
    stranger.ok(&[&["install"], install].concat());
    assert_eq!(count(), json!({ "words": 3 }));

    let manifest = author.home().join(name).join("mpp.toml");
    fs::write(&manifest, fs::read_to_string(&manifest).unwrap().replace("0.1.0", "0.2.0")).unwrap();
    publish();
    assert_eq!(stranger.ok(&["update"]), format!("Installed {name}@0.2.0"));
    assert_eq!(count(), json!({ "words": 3 }));
}

fn through_a_static_registry(author: &Mpp, name: &str, location: &str) {
    let (stranger, key) = (Mpp::default(), author.key("registry"));
    author.ok(&["registry", "init", "site", "--key", "registry"]);
    stranger.ok(&["registry", "add", "team", location, "--trust", &key]);
    new_to_update(author, &stranger, name, &["--to", "site", "--key", "registry"], &[name]);

    author.ok(&["revoke", &format!("{name}@0.2.0"), "--in", "site", "--key", "registry"]);
    stranger.exec(&["update"]).fails(3, "revoked");
    stranger.run(name, json!({ "text": "ebb" })).error(3, "revoked");
}

#[test]
fn through_a_folder() {
    let author = projects::author(&[]);
    through_a_static_registry(&author, "by-folder", author.home().join("site").to_str().unwrap());
}

#[test]
#[ignore = "needs nginx"]
fn through_nginx() {
    let author = projects::author(&[]);
    let nginx = Daemon::nginx(&author.home().join("site"));
    through_a_static_registry(&author, "by-nginx", &format!("https://{}", nginx.host));
}

#[test]
#[ignore = "needs docker-registry"]
fn through_docker_registry() {
    let (author, stranger, registry) =
        (projects::author(&[]), Mpp::default(), Daemon::docker_registry(false));
    let (address, key) = (format!("oci://{}/team/by-oci", registry.host), author.key("me"));
    new_to_update(&author, &stranger, "by-oci", &["--to", &address], &[&address, "--trust", &key]);

    // With no index there is nobody to sign a revocation, so the user withdraws trust.
    stranger.ok(&["trust", "remove", &key]);
    stranger.run("by-oci", json!({ "text": "ebb" })).error(3, "untrusted");
}
