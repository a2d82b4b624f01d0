//! The private-address rule, with tables in place of a resolver.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use mpp_core::{Code, Grant, Result, Standing};
use proptest::prelude::*;
use url::Host;

use crate::{allowed, grant, grant_of, key, network, seeded};

const PUBLIC: &str = "93.184.215.14";

fn open(policy: &str) -> Grant {
    grant(&network("sockets", "'*'"), policy)
}

fn parse(answers: &[&str]) -> Vec<IpAddr> {
    answers.iter().map(|answer| answer.parse().unwrap()).collect()
}

fn screen(grant: &Grant, url: &str, answers: &[&str]) -> Result<Vec<String>> {
    let usable = grant.destination(&url.parse().unwrap())?.screen(&parse(answers))?;
    Ok(usable.iter().map(ToString::to_string).collect())
}

fn is_public(grant: &Grant, address: IpAddr) -> bool {
    allowed(grant.tcp_destination("site.example", 443).unwrap().screen(&[address]))
}

#[test]
fn each_reserved_range_is_refused_to_its_edges() {
    let grant = open("");
    let refused = "0.0.0.0 0.255.255.255 10.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255 \
        127.0.0.1 127.255.255.255 168.63.129.16 169.254.0.0 169.254.255.255 172.16.0.0 172.31.255.255 \
        192.0.0.0 192.0.0.255 192.0.2.1 192.88.99.1 192.168.0.0 192.168.255.255 198.18.0.0 \
        198.19.255.255 198.51.100.1 203.0.113.1 224.0.0.0 240.0.0.1 255.255.255.255 \
        :: ::1 ::127.0.0.1 ::8.8.8.8 ::ffff:127.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 100::1 2001::1 \
        2001:1ff::1 2001:db8::1 2002:7f00:1:: 3fff::1 4000:: fc00::1 fd00::1 fe80::1 fec0::1 ff02::1";
    let public = "1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0 \
        168.63.129.17 169.253.255.255 169.255.0.0 172.15.255.255 172.32.0.0 192.0.1.0 192.167.255.255 \
        192.169.0.0 198.17.255.255 198.20.0.0 223.255.255.255 ::ffff:8.8.8.8 64:ff9b::8.8.8.8 \
        2001:200::1 2001:db9::1 2606:4700::1 3fff:1000::";
    for (addresses, expected) in [(refused, false), (public, true)] {
        for address in addresses.split_whitespace() {
            assert_eq!(is_public(&grant, address.parse().unwrap()), expected, "{address}");
        }
    }
}

#[test]
fn every_spelling_of_loopback_is_refused() {
    let grant = open("");
    for host in
        ["127.1", "2130706433", "0x7f.0.0.1", "0177.0.0.1", "１２７.0.0.1", "0", "[::ffff:7f00:1]"]
    {
        let destination = grant.destination(&format!("https://{host}/").parse().unwrap()).unwrap();
        let address = match *destination.host() {
            Host::Ipv4(address) => address.into(),
            Host::Ipv6(address) => address.into(),
            Host::Domain(_) => panic!("{host} was taken for a name"),
        };
        assert!(!allowed(destination.screen(&[address])), "{host}");
    }
}

#[test]
fn private_answers_are_dropped_and_the_rest_tried() {
    let usable = screen(&open(""), "https://site.example:8443", &["10.0.0.1", PUBLIC, "::1"]);
    assert_eq!(usable.unwrap(), [format!("{PUBLIC}:8443")]);
    assert_eq!(screen(&open(""), "https://site.example", &[]).unwrap_err().code, Code::NETWORK);
}

#[test]
fn a_refusal_does_not_reveal_the_address() {
    let error = screen(&open(""), "https://wiki.example", &["10.1.2.3"]).unwrap_err();
    assert!(!format!("{error:?}").contains("10.1.2.3"), "{error:?}");
}

#[test]
fn an_exception_covers_its_name_and_port_alone() {
    for table in ["network", "packages.demo.network"] {
        let grant = open(&format!("[{table}]\nallow_private = ['wiki.example:8443']"));
        for (url, expected) in [
            ("https://wiki.example:8443", true),
            ("https://wiki.example", false),
            ("https://other.example:8443", false),
        ] {
            assert_eq!(allowed(screen(&grant, url, &["10.0.0.1"])), expected, "{table} {url}");
        }
    }
    let grant = open("[packages.other.network]\nallow_private = ['*']");
    assert!(!allowed(screen(&grant, "https://wiki.example", &["10.0.0.1"])));
}

#[test]
fn an_exception_never_widens_allow() {
    let grant = open("[network]\nallow = ['docs.example']\nallow_private = ['localhost']");
    assert!(!allowed(screen(&grant, "https://localhost", &["127.0.0.1"])));
}

#[test]
fn a_denied_address_is_denied_under_any_name() {
    let grant = open(&format!("[network]\ndeny = ['{PUBLIC}']"));
    for answer in [PUBLIC.to_owned(), format!("::ffff:{PUBLIC}")] {
        assert!(!allowed(screen(&grant, "https://alias.example", &[&answer])));
    }
}

#[test]
fn the_hint_is_a_policy_that_allows_it() {
    let refusal = screen(&open(""), "https://localhost:8443", &["127.0.0.1"]).unwrap_err();
    let hint = refusal.hint.unwrap();
    let grant = open(hint.split_once('\n').unwrap().1);
    assert!(allowed(screen(&grant, "https://localhost:8443", &["127.0.0.1"])));
}

#[test]
fn the_hint_names_the_table_that_would_count() {
    let has_table = "[packages.demo.network]\ndeny = ['a.example']";
    for (standing, policy, words) in [
        (Standing::Original, has_table, "to allow_private under [packages.demo.network]".into()),
        (Standing::Visitor, "", "to allow_private under [network]".into()),
        (Standing::Successor, "", format!("key = \"{}\"", key(1).public())),
    ] {
        let grant = grant_of(&network("http", "'*'"), mpp_core::Effect::ReadOnly, policy, standing);
        let hint = screen(&grant, "https://localhost", &["::1"]).unwrap_err().hint.unwrap();
        assert!(hint.contains(&words), "{hint}");
    }
}

#[test]
fn through_a_proxy_every_answer_must_be_public() {
    let trusting = "[network]\nproxy_resolves = true";
    for (policy, host, answers, expected) in [
        ("", "site.example", &[PUBLIC][..], true),
        ("", "site.example", &[PUBLIC, "10.0.0.1"], false),
        ("", "site.example", &[], false),
        (trusting, "site.example", &[], true),
        (trusting, "site.example", &["10.0.0.1"], false),
        (trusting, "app.localhost", &[], false),
        ("[network]\nallow_private = ['app.localhost']", "app.localhost", &[], true),
    ] {
        let grant = open(policy);
        let decision = grant.tcp_destination(host, 443).unwrap().screen_for_proxy(&parse(answers));
        assert_eq!(allowed(decision), expected, "{policy} {host} {answers:?}");
    }
}

#[test]
fn an_ipv4_address_gets_one_answer_in_every_form() {
    let grant = open("");
    proptest!(seeded(), |(bits: u32)| {
        let plain = Ipv4Addr::from_bits(bits);
        let public = is_public(&grant, plain.into());
        let nat64 = Ipv6Addr::from_bits(0x64_ff9b << 96 | u128::from(bits));
        prop_assert_eq!(is_public(&grant, plain.to_ipv6_mapped().into()), public);
        prop_assert_eq!(is_public(&grant, nat64.into()), public);
        let special = plain.is_private() || plain.is_loopback() || plain.is_multicast();
        prop_assert!(!(public && special));
    });
}
