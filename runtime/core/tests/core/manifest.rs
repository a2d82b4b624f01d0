//! Reading `mpp.toml`.

use mpp_core::{Code, Csp, Manifest, NetworkMode, Permissions};
use proptest::prelude::*;

use crate::{as_people_save, manifest, network, seeded};

const SHORT_FORM: &str = r#"
description = 'network = "deny" # stays text'
[permissions]
network     = "fetch-only" # network = "sockets"
[permissions.network.allowlist]
domains = ["*"]
"#;

fn parse(rest: &str) -> mpp_core::Result<Manifest> {
    Manifest::parse(manifest(rest).as_bytes())
}

#[test]
fn what_is_absent_is_denied() {
    let manifest = parse("").unwrap();
    assert_eq!(manifest.permissions, Permissions::default());
    assert_eq!(manifest.permissions.to_string(), "network(deny), credentials(deny), fs(deny)");
    assert_eq!(manifest.sandbox.csp, Csp::Strict);
    assert_eq!(format!("{} {}", manifest.runtime.memory, manifest.runtime.timeout), "128MB 30s");
}

#[test]
fn the_short_form_of_network_means_the_long_one() {
    let short = parse(SHORT_FORM).unwrap();
    assert_eq!(short.permissions.network.mode, NetworkMode::FetchOnly);
    assert_eq!(short.package.description, "network = \"deny\" # stays text");
    for spelling in ["network.mode =", "'network' =", "network="] {
        assert_eq!(parse(&SHORT_FORM.replace("network     =", spelling)).unwrap(), short);
    }
}

#[test]
fn it_reads_the_same_however_it_was_saved() {
    let clean = parse(SHORT_FORM).unwrap();
    for bytes in as_people_save(&manifest(SHORT_FORM)) {
        assert_eq!(Manifest::parse(&bytes).unwrap(), clean);
    }
    assert_eq!(parse(&SHORT_FORM.replace("fetch-only", "Fetch-Only")).unwrap(), clean);
}

#[test]
fn every_permission_asked_for_is_shown() {
    let all = network("http", "'*'")
        + "credentials = 'caller'\nfs = 'read'\nkv = 'private'\ntools = 'call'\n\
           secrets.token = { header = 'Authorization' }";
    assert_eq!(
        parse(&all).unwrap().permissions.to_string(),
        "network(http), credentials(caller), fs(read), secret(token), kv(private), tools(call)"
    );
}

#[test]
fn a_line_that_would_be_ignored_is_an_error() {
    let secret = |usage: &str| network("http", "'*'") + "secrets.token = " + usage;
    for (rest, words) in [
        ("homepage = 'x'".into(), "line 4: unknown field `homepage`"),
        ("[permissions]\ncamera = 'deny'".into(), "line 5: unknown field `camera`"),
        ("[permissions]\nfs = 'all'".into(), "read-write"),
        ("[permissions]\nnetwork = 'fetch-only'".into(), "needs an allowlist"),
        (network("http", "'*'").replace("'https', 'http'", ""), "needs an allowlist"),
        (network("deny", "'*'"), "needs a network mode"),
        ("[permissions.secrets]\ntoken = { header = 'X-Key' }".into(), "needs a network mode"),
        (network("http", "'https://a.example'"), "is not a host pattern"),
        (network("http", "{ settings = 'a' }"), "unknown field `settings`"),
        (secret("{ header = 'Host' }"), "can carry a secret"),
        (secret("{ header = 'X-Key', scheme = 'a b' }"), "is not an authentication scheme"),
        ("[runtime]\nmemory = '4097MB'".into(), "runtime.memory"),
        ("[runtime]\ntarget = 'x86_64'".into(), "wasm32-wasip2"),
        ("[signing]\nkey_id = \"a)\\n✓\"".into(), "signing.key_id"),
        (format!("[signing]\nkey_id = '{}'", "a".repeat(65)), "signing.key_id"),
        ("[signing]\nalgorithm = 'none'".into(), "Ed25519"),
    ] {
        let error = parse(&rest).unwrap_err();
        assert!(
            error.code == Code::INVALID_INPUT && error.message.contains(words),
            "{rest}: {error}"
        );
    }
    assert!(parse("[runtime]\nmemory = '4GB'").is_ok());
    assert_eq!(parse(&"#".repeat(64 << 10)).unwrap_err().code, Code::TOO_LARGE);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_description_is_never_rewritten(text in "(network| |=|\"|'|\n|#|\\[|\\\\|deny|é){0,16}") {
        let parsed = parse(&format!("description = {}", toml::Value::from(text.as_str())));
        prop_assert_eq!(parsed.unwrap().package.description, text);
    }

    #[test]
    fn any_edit_gives_a_manifest_or_an_invalid_input(at in 0..SHORT_FORM.len(), text in "[\"'=\\[\n.]|\\PC{0,3}") {
        if let Err(error) = parse(&format!("{}{text}{}", &SHORT_FORM[..at], &SHORT_FORM[at + 1..])) {
            prop_assert_eq!(error.code, Code::INVALID_INPUT);
        }
    }
}
