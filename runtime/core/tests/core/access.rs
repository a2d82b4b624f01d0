//! Which updates need a new yes.

use mpp_core::{Access, Effect};

use crate::{network, package, tool};

fn access(rest: &str, tools: &[(&str, Effect)]) -> Access {
    let tools: Vec<_> = tools.iter().map(|&(name, effect)| tool(name, effect)).collect();
    package(rest, &tools).info().access()
}

#[test]
fn each_widening_is_named_and_its_reverse_is_not() {
    let permit = |line: &str| format!("[permissions]\n{line}");
    let web = network("http", "'*'");
    for (narrow, wide, words) in [
        (String::new(), network("fetch-only", "'a.example'"), "POST requests to a.example"),
        (network("fetch-only", "'*'"), web.clone(), "request to any public host"),
        (web.clone(), network("sockets", "'*'"), "open TCP"),
        (network("http", "'*.a.example'"), network("http", "'*.example'"), "to *.example"),
        (network("http", "'a.example:1'"), network("http", "'a.example'"), "to a.example"),
        (web.clone(), network("http", "'*', { setting = 'endpoint' }"), "\"endpoint\""),
        (web.replace(", 'http'", ""), web.clone(), "unencrypted HTTP"),
        (web.clone(), web.clone() + "secrets.token.header = 'X-Key'", "secret \"token\""),
        (String::new(), permit("credentials = 'caller'"), "passwords"),
        (String::new(), permit("fs = 'read'"), "read the folders"),
        (permit("fs = 'read'"), permit("fs = 'read-write'"), "read and write"),
        (String::new(), permit("kv = 'private'"), "keep data"),
        (String::new(), permit("tools = 'call'"), "other tools"),
        (String::new(), "[sandbox]\ncsp = 'none'".into(), "scripts"),
        (String::new(), "[runtime]\nmemory = '129MB'".into(), "129MB"),
        (String::new(), "[runtime]\ntimeout = '31s'".into(), "31s"),
    ] {
        let [narrow, wide] = [narrow, wide].map(|rest| access(&rest, &[("act", Effect::Additive)]));
        let asks = wide.beyond(&narrow);
        assert!(asks.len() == 1 && asks[0].contains(words), "{words}: {asks:?}");
        assert!(wide.in_words().contains(&asks[0]));
        assert_eq!([narrow.beyond(&wide), wide.beyond(&wide)].concat(), [""; 0], "{words}");
    }
}

#[test]
fn a_secret_that_moves_to_another_header_is_asked_again() {
    let [old, new] = ["X-Key", "Referer"].map(|header| {
        let manifest = network("http", "'*'") + &format!("secrets.token.header = '{header}'");
        access(&manifest, &[("act", Effect::Additive)])
    });
    assert_eq!(new.beyond(&old).len(), 1);
}

#[test]
fn a_changed_effect_or_a_stronger_new_tool_is_asked() {
    use Effect::{Additive, Destructive, ReadOnly};
    let old = access("", &[("act", Additive)]);
    for (tools, expected) in [
        (&[("act", ReadOnly)][..], "treat act as read-only, which was additive"),
        (&[("act", Destructive)], "treat act as destructive, which was additive"),
        (&[("act", Additive), ("wipe", Destructive)], "add the destructive tool wipe"),
        (&[("act", Additive), ("add", Additive)], ""),
    ] {
        assert_eq!(access("", tools).beyond(&old).concat(), expected);
    }
}
