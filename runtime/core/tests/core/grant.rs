//! What a grant takes from the manifest, the effect and the policy.

use mpp_core::{Approval, Effect, Fs, Standing};

use crate::{allowed, grant, grant_of, key, network};

#[test]
fn ceilings_lower_what_a_manifest_asks_and_never_raise_it() {
    let limits = |ceilings: &str| {
        let grant = grant("[runtime]\nmemory = '64MB'\ntimeout = '20s'", ceilings);
        let limits = grant.limits();
        format!("{} {} {} {}", limits.memory, limits.timeout, limits.output, limits.response)
    };
    assert_eq!(grant("", "").limits().written.to_string(), "256MB");
    assert_eq!(limits(""), "64MB 20s 64MB 32MB");
    let low = "limits = { memory = '8MB', timeout = '1s', output = '1KB', response = '2KB' }";
    assert_eq!(limits(low), "8MB 1s 1KB 2KB");
    let high = "limits = { memory = '1GB', timeout = '1h', output = '1GB' }";
    assert_eq!(limits(high), "64MB 20s 64MB 32MB");
}

#[test]
fn a_policy_section_belongs_to_one_publisher() {
    let [own, other] = [1, 2].map(|seed| format!("key = '{}'", key(seed).public()));
    for (standing, key_line, expected) in [
        (Standing::Original, "", true),
        (Standing::Original, &own, true),
        (Standing::Original, &other, false),
        (Standing::Successor, "", false),
        (Standing::Successor, &own, true),
        (Standing::Successor, &other, false),
        (Standing::Visitor, "", false),
        (Standing::Visitor, &own, false),
    ] {
        let policy = format!(
            "[packages.demo]\n{key_line}\nsettings.port = 80\nfolders.work = '/work'\n\
             network = {{ allow_private = ['localhost'], deny = ['a.example'] }}"
        );
        let manifest = network("sockets", "'*'") + "fs = 'read'";
        let grant = grant_of(&manifest, Effect::Additive, &policy, standing);
        let private =
            grant.tcp_destination("localhost", 1).unwrap().screen(&[[127, 0, 0, 1].into()]);
        assert_eq!(
            [grant.setting("port") == Some("80"), grant.folders().count() == 1, allowed(private)],
            [expected; 3],
            "{standing:?} {key_line}"
        );
        assert!(!allowed(grant.tcp_destination("a.example", 1)), "what narrows always applies");
    }
}

#[test]
fn folders_are_read_only_for_a_read_only_tool() {
    for (fs, effect, expected) in [
        ("deny", Effect::Destructive, None),
        ("read", Effect::Destructive, Some(Fs::Read)),
        ("read-write", Effect::ReadOnly, Some(Fs::Read)),
        ("read-write", Effect::Additive, Some(Fs::ReadWrite)),
    ] {
        let (manifest, policy) =
            (format!("[permissions]\nfs = '{fs}'"), "packages.demo.folders.work = '/work'");
        let grant = grant_of(&manifest, effect, policy, Standing::Original);
        assert_eq!(grant.folders().next().map(|(.., access)| access), expected, "{fs} {effect}");
    }
}

#[test]
fn deny_wins_then_the_closest_rule_and_destructive_tools_ask() {
    use Approval::{Allow, Ask, Deny};
    for (rules, effect, expected) in [
        ("", Effect::Additive, Allow),
        ("", Effect::Destructive, Ask),
        ("'demo/act' = 'allow'", Effect::Destructive, Allow),
        ("'demo/other' = 'allow'\nother = 'allow'", Effect::Destructive, Ask),
        ("'*' = 'ask'", Effect::ReadOnly, Ask),
        ("'*' = 'ask'\ndemo = 'allow'", Effect::ReadOnly, Allow),
        ("demo = 'allow'\n'Demo/Act' = 'ASK'", Effect::ReadOnly, Ask),
        ("'*' = 'deny'\n'demo/act' = 'allow'", Effect::ReadOnly, Deny),
    ] {
        let grant = grant_of("", effect, &format!("[approval]\n{rules}"), Standing::Original);
        assert_eq!(grant.approval(), expected, "{rules}");
    }
}
