//! Host patterns, and the lists that are checked before any lookup.

use mpp_core::{Code, Effect, Grant, HostPattern, Standing};
use proptest::prelude::*;

use crate::{allowed, grant, grant_of, network, seeded};

fn reaches(grant: &Grant, url: &str) -> bool {
    allowed(grant.destination(&url.parse().unwrap()))
}

fn pattern() -> impl Strategy<Value = String> {
    "(\\*|(\\*\\.)?([ab]\\.){0,2}example)(:(443|8443))?"
}

#[test]
fn patterns_match_as_the_manual_says() {
    for (pattern, host, expected) in [
        ("*", "a.example:1", true),
        ("*:443", "a.example", true),
        ("*:443", "a.example:444", false),
        ("a.example", "a.example:8443", true),
        ("A.Example.", "a.EXAMPLE", true),
        ("a.example", "a.example.", true),
        ("a.example", "b.a.example", false),
        ("a.example", "a.example.evil.example", false),
        ("a.example", "a.example@evil.example", false),
        ("a.example:8443", "a.example", false),
        ("*.a.example", "b.a.example", true),
        ("*.a.example", "c.b.a.example", true),
        ("*.a.example", "a.example", false),
        ("*.a.example", "evila.example", false),
        ("bücher.example", "xn--bcher-kva.example", true),
        ("8.8.8.8", "0x8080808", true),
        ("8.8.8.8", "[::ffff:8.8.8.8]", true),
        ("[2606:4700::1]", "[2606:4700:0::1]:1", true),
        ("[2606:4700::1]:2", "[2606:4700::1]:1", false),
    ] {
        let url = format!("https://{host}/");
        let in_manifest = grant(&network("fetch-only", &format!("'{pattern}'")), "");
        assert_eq!(reaches(&in_manifest, &url), expected, "{pattern} {host}");
        for table in ["network", "packages.demo.network"] {
            for (list, passes) in [("allow", expected), ("deny", !expected)] {
                let policy = format!("[{table}]\n{list} = ['{pattern}']");
                let grant = grant(&network("fetch-only", "'*'"), &policy);
                assert_eq!(reaches(&grant, &url), passes, "{policy} {host}");
            }
        }
    }
}

#[test]
fn a_pattern_that_would_match_nothing_is_an_error() {
    let bad = "https://a.example a.example/x *a.example a.*.example *.1.2.3.4 a..example \
               a.example: a.example:70000 ::1 10.0.0.0/8 *. a,b 10.0.0.1.. 1。。";
    for text in bad.split(' ').chain([""]) {
        assert!(text.parse::<HostPattern>().is_err(), "{text:?}");
    }
}

#[test]
fn no_network_permission_reaches_nothing() {
    assert!(!reaches(&grant("", "[network]\nallow = ['*']"), "https://a.example"));
}

#[test]
fn an_empty_allow_list_allows_nothing() {
    assert!(!reaches(&grant(&network("http", "'*'"), "network.allow = []"), "https://a.example"));
}

#[test]
fn only_web_urls_have_a_destination() {
    for url in ["file:///etc/passwd", "ftp://a.example", "wss://a.example", "data:,a"] {
        assert!(!reaches(&grant(&network("sockets", "'*'"), ""), url), "{url}");
    }
}

#[test]
fn a_setting_allows_its_origin_alone() {
    let manifest = network("http", "{ setting = 'endpoint' }");
    let set = grant(&manifest, "packages.demo.settings.endpoint = 'https://a.example:8191/v1'");
    assert!(reaches(&set, "https://a.example:8191/other"));
    assert!(!reaches(&set, "https://a.example") && !reaches(&set, "https://b.example:8191"));
    assert!(!reaches(&grant(&manifest, ""), "https://a.example:8191"));
}

#[test]
fn only_a_package_with_an_endpoint_may_ask_about_hosts_off_its_list() {
    let (endpoint, set) =
        ("{ setting = 'endpoint' }", "packages.demo.settings.endpoint = 'https://e.example'");
    for (domains, policy, expected) in [
        (endpoint, set.to_owned(), true),
        (endpoint, format!("{set}\nnetwork.deny = ['a.example']"), false),
        (endpoint, String::new(), false),
        ("'b.example'", set.to_owned(), false),
        ("'a.example'", String::new(), true),
    ] {
        let grant = grant(&network("http", domains), &policy);
        let decision = grant.delegated_destination(&"https://a.example".parse().unwrap());
        assert_eq!(allowed(decision), expected, "{domains} {policy}");
    }
}

#[test]
fn tcp_needs_sockets_an_effect_and_the_list() {
    for (mode, effect, host, expected) in [
        ("sockets", Effect::Additive, "a.example", true),
        ("sockets", Effect::Additive, "2606:4700::1", true),
        ("sockets", Effect::Additive, "b.example", false),
        ("sockets", Effect::ReadOnly, "a.example", false),
        ("http", Effect::Destructive, "a.example", false),
    ] {
        let manifest = network(mode, "'a.example', '[2606:4700::1]'");
        let grant = grant_of(&manifest, effect, "", Standing::Original);
        let decision = grant.tcp_destination(host, 25).map(|to| assert_eq!(to.port(), 25));
        assert_eq!(allowed(decision), expected, "{mode} {effect} {host}");
    }
    let grant = grant(&network("sockets", "'*'"), "");
    assert_eq!(grant.tcp_destination("a b", 1).unwrap_err().code, Code::INVALID_INPUT);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_policy_only_narrows_and_deny_wins(
        listed in pattern(),
        allow in pattern(),
        deny in pattern(),
        host in "([ab]\\.){0,3}example:(443|8443)",
    ) {
        let covers = |pattern: &str| pattern.parse::<HostPattern>().unwrap().covers(&host.parse().unwrap());
        let policy = format!("[network]\nallow = ['{allow}']\ndeny = ['{deny}']\nallow_private = ['*']");
        let grant = grant(&network("fetch-only", &format!("'{listed}'")), &policy);
        prop_assert_eq!(
            reaches(&grant, &format!("https://{host}")),
            covers(&listed) && covers(&allow) && !covers(&deny)
        );
    }

    #[test]
    fn covering_is_transitive(patterns in [pattern(), pattern(), pattern()]) {
        let [a, b, c] = patterns.map(|text| text.parse::<HostPattern>().unwrap());
        prop_assert!(a.covers(&a));
        prop_assert!(!(a.covers(&b) && b.covers(&c)) || a.covers(&c));
    }

    #[test]
    fn a_pattern_reads_back_as_it_prints(text in "[*.:\\[\\]a-cA0-9xé%-]{0,12}") {
        if let Ok(pattern) = text.parse::<HostPattern>() {
            prop_assert_eq!(pattern.to_string().parse(), Ok(pattern));
        }
    }
}
