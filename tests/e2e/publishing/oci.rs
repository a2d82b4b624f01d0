//! OCI registries: a real one, and a stand-in for the token service and the faults that it lacks.

use std::fs;
use std::process::Command;

use mpp_runtime::core::Digest;
use mpp_test_support::{Mpp, Outcome, Proxy, Site, reply};
use serde_json::json;

use super::bad_registries::endless;
use super::daemons::{Daemon, LOGIN, log_in};
use super::shop::{manifest, running, text};

fn pack(author: &Mpp, release: &str, key: &str) -> String {
    author.pack("echo", &manifest(release, ""), key)
}

/// A repository `team/tides` with version 1.0.0, which its user has installed.
struct StandIn {
    site: Site,
    author: Mpp,
    user: Mpp,
    address: String,
}

impl StandIn {
    fn new() -> Self {
        let site = Site::https();
        let address = format!("oci://{}/team/tides", site.host());
        let this = Self { site, author: Mpp::default(), user: Mpp::default(), address };
        this.site.route("/v2/", |_| reply(200, &[], "{}"));
        this.tag("1.0.0", "tides@1.0.0", "author");
        this.install("").fails(0, "");
        this
    }

    /// Serves a release as the only tag, and gives its blob's path.
    fn tag(&self, tag: &str, release: &str, key: &str) -> String {
        let bytes = fs::read(pack(&self.author, release, key)).unwrap();
        let (digest, kind) = (Digest::of(&bytes), "application/vnd.mpp.package.v1+zip");
        let layer = json!({ "mediaType": kind, "digest": digest, "size": bytes.len() });
        let manifest = json!({ "schemaVersion": 2, "config": layer, "layers": [layer] });
        let blob = format!("/v2/team/tides/blobs/{digest}");
        self.site.page("/v2/team/tides/tags/list", json!({ "tags": [tag] }).to_string());
        self.site.page(&format!("/v2/team/tides/manifests/{tag}"), manifest.to_string());
        self.site.page(&blob, bytes);
        blob
    }

    fn install(&self, suffix: &str) -> Outcome {
        let address = format!("{}{suffix}", self.address);
        self.user.exec(&["install", &address, "--trust", &self.author.key("author")])
    }

    fn challenge(&self, realm: &str) {
        let challenge = format!("Bearer realm=\"{realm}\",service=\"stand-in\"");
        self.site.route("/v2/", move |_| reply(401, &[("www-authenticate", &challenge)], ""));
    }

    #[track_caller]
    fn refuses(&self, exit: i32, cause: &str) {
        self.user.exec(&["update", "--yes"]).fails(exit, cause);
        assert_eq!(running(&self.user, "tides"), "1.0.0");
    }
}

#[test]
fn only_the_user_can_trust_a_key_from_an_oci_registry() {
    let registry = StandIn::new();
    Mpp::default().exec(&["install", &registry.address, "--yes"]).fails(3, "not trusted");
    registry.tag("1.1.0", "tides@1.1.0", "stranger");
    registry.refuses(3, "pinned");
}

#[test]
fn a_tag_or_digest_with_the_wrong_content_is_refused() {
    let registry = StandIn::new();
    for release in ["waves@1.1.0", "tides@0.9.0"] {
        registry.tag("1.1.0", release, "author");
        registry.refuses(3, &format!("tides:1.1.0 holds {release}"));
    }
    registry.site.page(&registry.tag("1.1.0", "tides@1.1.0", "author"), "PK");
    registry.refuses(3, "the file does not have the digest");

    let digest = Digest::of("another manifest").to_string();
    registry.tag(&digest, "tides@1.1.0", "author");
    registry.install(&format!("@{digest}")).fails(3, "the manifest does not have the digest");
}

#[test]
fn every_answer_has_a_size_limit() {
    let registry = StandIn::new();
    let blob = registry.tag("1.1.0", "tides@1.1.0", "author");
    for path in [&*blob, "/v2/team/tides/manifests/1.1.0", "/v2/team/tides/tags/list", "/token"] {
        let url = registry.site.route(path, |_| endless());
        if path == "/token" {
            registry.challenge(&url);
        }
        registry.refuses(5, &format!("{url} is over the limit"));
    }
}

#[test]
fn a_password_buys_a_token_over_https_alone() {
    let (registry, plain) = (StandIn::new(), Site::plain());
    log_in(&registry.user, &registry.site.host(), LOGIN);
    registry.challenge(&plain.url("/token"));
    registry.refuses(1, "not an HTTPS URL");
    assert_eq!(plain.connections(), 0);

    // Registries send blobs from other hosts, which must not get the token.
    let (blob, store) = (registry.tag("1.1.0", "tides@1.1.0", "author"), Site::https());
    let bytes = fs::read(pack(&registry.author, "tides@1.1.0", "author")).unwrap();
    registry.site.redirect(&blob, 307, &store.page("/blob", bytes));
    registry.challenge(&registry.site.page("/token", r#"{"access_token": "ticket"}"#));
    registry.user.ok(&["update"]);
    assert_eq!(running(&registry.user, "tides"), "1.1.0");

    let requests = registry.site.requests();
    let asked = requests.iter().find(|request| request.path.starts_with("/token")).unwrap();
    assert_eq!(asked.path, "/token?scope=repository%3Ateam%2Ftides%3Apull&service=stand-in");
    assert_eq!(asked.headers["authorization"], "Basic dGlkZXM6aGlnaC13YXRlcg==");
    assert_eq!(requests.last().unwrap().headers["authorization"], "Bearer ticket");
    assert!(!store.requests()[0].headers.contains_key("authorization"));
}

#[test]
fn tags_are_read_page_by_page_but_not_for_ever() {
    let registry = StandIn::new();
    registry.tag("1.1.0", "tides@1.1.0", "author");
    let lead_to = |next: &'static str| {
        registry.site.route("/v2/team/tides/tags/list", move |_| {
            reply(200, &[("link", &format!("<{next}>; rel=\"next\""))], r#"{"tags": ["1.0.0"]}"#)
        })
    };
    lead_to("/v2/team/tides/tags/list");
    registry.refuses(5, "100 pages");
    registry.site.page("/more", r#"{"tags": ["latest", "1.1.0"]}"#);
    lead_to("/more");
    assert_eq!(registry.user.ok(&["update"]), "Installed tides@1.1.0");
}

#[test]
#[ignore = "needs docker-registry and oras"]
fn docker_registry_holds_an_artifact_that_oras_pulls() {
    let (registry, author, user) = (Daemon::docker_registry(false), Mpp::default(), Mpp::default());
    let (to, address) =
        (format!("oci://{}/team", registry.host), format!("oci://{}/team/tides", registry.host));
    let file = pack(&author, "tides@1.0.0+b7", "author");
    for _ in 0..2 {
        assert_eq!(
            author.ok(&["publish", &file, "--to", &format!("{address}:stable")]),
            format!("{address}:1.0.0_b7")
        );
    }
    author
        .exec(&["publish", &pack(&author, "tides@1.0.0", "other"), "--to", &to])
        .fails(2, "never changes");
    author
        .exec(&["publish", &file, "--to", &format!("{address}:2.0.0")])
        .fails(2, "cannot be published as");
    author.ok(&["publish", &pack(&author, "tides@2.0.0", "author"), "--to", &to]);

    let oras = |arguments: &[&str]| {
        let mut oras = Command::new("oras");
        oras.args(arguments)
            .args(["--plain-http", &format!("{}/team/tides:1.0.0_b7", registry.host)]);
        let outcome =
            Outcome::from(oras.current_dir(user.home()).env("HOME", user.home()).output().unwrap());
        outcome.fails(0, "");
        outcome.stdout
    };
    oras(&["pull"]);
    assert_eq!(fs::read(user.home().join("tides-1.0.0+b7.mpp")).unwrap(), fs::read(file).unwrap());

    let by_digest = format!("@{}", oras(&["resolve"]).trim());
    for (suffix, version) in [
        ("", "2.0.0"),
        (":stable", "1.0.0+b7"),
        (":2.0.0", "2.0.0"),
        (&by_digest, "1.0.0+b7"),
        ("@^1", "1.0.0+b7"),
    ] {
        user.ok(&["install", &format!("{address}{suffix}"), "--trust", &author.key("author")]);
        assert_eq!(running(&user, "tides"), version);
    }
    user.exec(&["install", &format!("{address}:3.0.0")]).fails(2, "404");

    let (lock, teammate) = (user.home().join(user.ok(&["lock"])), Mpp::default());
    teammate.ok(&["install", "--locked", text(&lock)]);
    assert_eq!(running(&teammate, "tides"), "1.0.0+b7");
}

#[test]
#[ignore = "needs docker-registry"]
fn docker_registry_takes_dockers_password_through_the_owners_proxy() {
    let (registry, proxy, author) = (Daemon::docker_registry(true), Proxy::start(), Mpp::default());
    author.configure(&format!("proxy = '{}'", proxy.url()));
    let (file, to) =
        (pack(&author, "tides@1.0.0", "author"), format!("oci://{}/tides", registry.host));
    let publish = || author.exec(&["publish", &file, "--to", &to]);
    publish().fails(1, &format!("docker login {}", registry.host));
    log_in(&author, &registry.host, "tides:low-water");
    publish().fails(1, "refused Docker's credentials");
    log_in(&author, &registry.host, LOGIN);
    let before = proxy.requests().len();
    publish().fails(0, "");
    assert!(proxy.requests().len() >= before + 2, "the reader and the pusher each have a tunnel");

    let user = Mpp::default();
    let install = || user.exec(&["install", &to, "--trust", &author.key("author")]);
    install().fails(1, "needs a login");
    log_in(&user, &registry.host, LOGIN);
    install().fails(0, "");
    user.write("config.toml", "");
    install().fails(1, "ca_files");
}

#[test]
#[ignore = "needs docker-registry"]
fn docker_registry_carries_a_rotation_to_users_who_skip_versions() {
    let (registry, author, user) = (Daemon::docker_registry(false), Mpp::default(), Mpp::default());
    let to = format!("oci://{}/tides", registry.host);
    author.ok(&["publish", &pack(&author, "tides@1.0.0", "old"), "--to", &to]);
    user.ok(&["install", &to, "--trust", &author.key("old")]);
    author.write("rotation.json", author.ok(&["key", "rotate", "old", &author.key("new")]));
    author.ok(&[
        "publish",
        &pack(&author, "tides@1.1.0", "new"),
        "--to",
        &to,
        "--rotation",
        "rotation.json",
    ]);
    author.ok(&["publish", &pack(&author, "tides@1.2.0", "new"), "--to", &to]);
    user.ok(&["update"]);
    assert_eq!(running(&user, "tides"), "1.2.0");
}
