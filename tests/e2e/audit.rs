//! The audit log, as `mpp run` writes it and `mpp audit` reads it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use mpp_test_support::{Mpp, Outcome, Site};
use serde_json::{Value, json};

const READ: [&str; 4] = ["run", "ghost-browser", "--input", r#"{"html": "<p>Noon.</p>"}"#];

fn current(mpp: &Mpp) -> PathBuf {
    mpp.home().join("audit/current.jsonl")
}

fn records(mpp: &Mpp) -> Vec<Value> {
    serde_json::from_str(&mpp.ok(&["audit", "--all", "--json"])).unwrap()
}

fn report(mpp: &Mpp) -> Value {
    serde_json::from_str(&mpp.ok(&["audit", "verify", "--json"])).unwrap()
}

/// Makes a call from a shell that first runs `setup`, and in which no file may grow past 512 bytes.
fn read_with_little_room(mpp: &Mpp, setup: &str) -> Outcome {
    let call = mpp.command(&READ);
    let script = format!("{setup}; ulimit -c 0; ulimit -f 1; exec \"$@\"");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, "sh"]).arg(call.get_program()).args(call.get_args());
    shell.env_clear().envs(call.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell.output().unwrap().into()
}

#[test]
fn a_record_has_the_digest_origins_and_denials_but_nothing_that_was_sent_or_read() {
    let (site, forbidden) = (Site::https(), Site::https());
    let mpp = Mpp::reaching(&[&site]);
    let page = site.page("/private-path", "<p>private-body</p>");
    mpp.run("ghost-browser", json!({ "url": format!("{page}?private-query") })).data();
    let hop = site.redirect("/hop", 302, &forbidden.url("/private-path?private-query"));
    mpp.run("ghost-browser", json!({ "url": hop })).error(4, "denied");
    mpp.run("ghost-browser", json!({ "html": ["private-input"] })).error(2, "invalid_input");

    let records = records(&mpp);
    let outcomes: Vec<_> = records.iter().map(|record| &record["outcome"]).collect();
    assert_eq!(outcomes, ["ok", "denied", "invalid_input"]);
    let digest = &mpp.exec(&["list", "--json"]).json()[0]["digest"];
    for record in &records[..2] {
        assert_eq!((&record["target"], &record["digest"]), (&"ghost-browser/read".into(), digest));
        assert_eq!(record["origins"], json!([site.url("")]));
    }
    let denial = records[1]["denials"][0]["message"].as_str().unwrap();
    assert!(denial.contains(&forbidden.host()), "{denial}");
    assert!(mpp.ok(&["audit"]).contains(denial));
    assert!(!fs::read_to_string(current(&mpp)).unwrap().contains("private-"));
    assert_eq!(current(&mpp).metadata().unwrap().permissions().mode() & 0o077, 0);
}

#[test]
fn a_call_that_the_policy_denies_is_recorded_with_the_reason() {
    let mpp = Mpp::default();
    mpp.configure("[approval]\nghost-browser = \"deny\"").exec(&READ).error(4, "denied");
    let message = &records(&mpp)[0]["denials"][0]["message"];
    assert_eq!(message, "the owner's policy denies ghost-browser/read");
}

#[test]
fn verify_passes_a_whole_log_and_names_an_edited_record() {
    let mpp = Mpp::default();
    assert_eq!(mpp.ok(&["audit", "verify"]), "The log is empty");
    mpp.run("missing", json!({})).error(2, "not_found");
    let head = report(&mpp)["head"].as_str().unwrap().to_owned();
    mpp.ok(&READ);
    assert!(mpp.ok(&["audit", "verify", "--anchor", &head]).contains("records: 2"));
    assert_eq!(mpp.ok(&["audit", "-n", "1"]).lines().count(), 2);

    let text = fs::read_to_string(current(&mpp)).unwrap();
    fs::write(current(&mpp), text.replace("not_found", "ok")).unwrap();
    mpp.exec(&["audit", "verify"]).fails(1, "line 1: record 1 was edited");
}

#[test]
fn many_processes_write_one_chain() {
    let mpp = Mpp::default();
    let calls: Vec<_> =
        (0..24).map(|_| mpp.command(&["run", "missing"]).spawn().unwrap()).collect();
    for call in calls {
        Outcome::from(call.wait_with_output().unwrap()).error(2, "not_found");
    }
    assert_eq!(report(&mpp)["records"], 24);
}

#[test]
fn a_disk_that_fills_midway_is_reported_and_fails_neither_the_call_nor_the_chain() {
    let mpp = Mpp::default();
    mpp.ok(&READ);
    let before = fs::read(current(&mpp)).unwrap();
    read_with_little_room(&mpp, "trap '' XFSZ").fails(0, "NOT being recorded");
    assert_eq!(fs::read(current(&mpp)).unwrap(), before);
    mpp.ok(&READ);
    assert_eq!(report(&mpp)["records"], 2);
}

#[test]
fn a_process_killed_midway_is_counted_and_the_chain_goes_on() {
    let mpp = Mpp::default();
    mpp.ok(&READ);
    assert_eq!(read_with_little_room(&mpp, ":").exit, -1);
    assert!(!fs::read(current(&mpp)).unwrap().ends_with(b"\n"));
    mpp.ok(&READ);
    let report = report(&mpp);
    assert_eq!((&report["records"], &report["lost"]), (&2.into(), &1.into()));
}
