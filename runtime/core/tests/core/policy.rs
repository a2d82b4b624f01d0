//! Reading `config.toml`.

use mpp_core::{Code, Policy};
use proptest::prelude::*;

use crate::{as_people_save, seeded};

const WHOLE: &str = r#"
[network]
allow = ["docs.example"]
deny = []
allow_private = ["localhost:8443"]
ca_files = ["/etc/ssl/corp.pem"]
proxy = "http://proxy.example:3128"
user_agent = "mine/1"

[limits]
timeout = "10s"

[approval]
"net-open/tcp" = "deny"

[packages.net-scrape.settings]
endpoint = "http://localhost:8191"

[packages.net-scrape.network]
allow_private = ["localhost:8191"]

[packages.files]
folders = { work = "/home/me/project" }
"#;

#[test]
fn it_reads_the_same_however_it_was_saved() {
    let clean = format!("{:?}", WHOLE.parse::<Policy>().unwrap());
    assert!(clean.contains("mine/1"));
    for bytes in as_people_save(WHOLE) {
        assert_eq!(format!("{:?}", Policy::parse(&bytes).unwrap()), clean);
    }
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (policy, words) in [
        ("[network]\ndenny = []", "line 2: unknown field `denny`"),
        ("[netwrok]", "line 1: unknown field `netwrok`"),
        (
            "\n[network]\ndeny = ['https://a.example']",
            "line 3: \"https://a.example\" is not a host",
        ),
        ("[limits]\ntimeout = '10'", "line 2: \"10\" is not a time"),
        ("[approval]\ndemo = 'never'", "line 2"),
        ("[packages.demo.settings]\nlist = []", "a string, a number or a boolean"),
        ("format = 2", "format 2"),
    ] {
        let error = policy.parse::<Policy>().unwrap_err();
        assert!(error.code == Code::INVALID_INPUT && error.message.contains(words), "{error}");
    }
}

#[test]
fn a_database_is_postgresql_and_its_password_is_never_shown() {
    let policy = |url: &str| format!("database.url = '{url}'").parse::<Policy>();
    let url = "postgres://me:word@db.example/mpp";
    let database = policy(url).unwrap().database;
    assert_eq!(database.url(), Some(url));
    assert!(format!("{database:?}").contains("postgres://…"));
    assert!(!policy("mysql://me:word@db.example").unwrap_err().message.contains("me:word"));
}

#[test]
fn an_error_does_not_quote_a_password() {
    let error = "[network]\nproxy = http://me:hunter2@proxy.example".parse::<Policy>().unwrap_err();
    assert!(!error.message.contains("hunter2"), "{error}");
}

#[test]
fn a_huge_or_deep_file_is_refused() {
    assert_eq!(Policy::parse(&vec![b' '; (1 << 20) + 1]).unwrap_err().code, Code::TOO_LARGE);
    assert!(format!("network.allow = {}", "[".repeat(100_000)).parse::<Policy>().is_err());
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_edit_gives_a_policy_or_an_invalid_input(at in 0..WHOLE.len(), text in "\\PC{0,4}") {
        if let Err(error) = format!("{}{text}{}", &WHOLE[..at], &WHOLE[at + 1..]).parse::<Policy>() {
            prop_assert_eq!(error.code, Code::INVALID_INPUT);
        }
    }
}
