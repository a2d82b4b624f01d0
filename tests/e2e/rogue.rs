//! Guests that misbehave. Each gets its envelope, and the same runtime serves the next call.

use std::time::Duration;

use mpp_runtime::{Call, Code, Envelope, Runtime};
use mpp_test_support::{Mpp, Site, manifest};
use serde_json::{Value, json};

use crate::hosted::{builder, with_guest};

const SMALL: &str = "[runtime]\nmemory = '16MB'\ntimeout = '1s'";

fn installed() -> Mpp {
    let mpp = Mpp::default();
    mpp.install("rogue", &manifest("rogue", SMALL));
    mpp
}

async fn act(runtime: &Runtime, input: Value) -> Envelope {
    runtime.call(Call::new("rogue", input.to_string())).await
}

fn misdeeds() -> [(Value, i32, &'static str); 11] {
    [
        (json!({ "do": "loop" }), 5, "timeout"),
        (json!({ "do": "sleep", "ms": 3_600_000 }), 5, "timeout"),
        (json!({ "do": "allocate", "mb": 16 }), 5, "out_of_memory"),
        (json!({ "do": "handles" }), 5, "too_large"),
        (json!({ "do": "recurse" }), 1, "crashed"),
        (json!({ "do": "panic" }), 1, "crashed"),
        (json!({ "do": "exit" }), 1, "crashed"),
        (json!({ "do": "reply", "data": "{not json" }), 1, "invalid_output"),
        (json!({ "do": "reply", "data": "1, \"status\": \"ok\"" }), 1, "invalid_output"),
        (json!({ "do": "reply", "data": "1", "meta": "[]" }), 1, "invalid_output"),
        (json!({ "do": "fail", "code": "its_own" }), 1, "its_own"),
    ]
}

#[test]
fn each_misdeed_has_its_code_and_exit_status() {
    let mpp = installed();
    for (input, exit, code) in misdeeds() {
        mpp.run("rogue", input).error(exit, code);
    }
}

#[tokio::test]
async fn the_runtime_serves_the_next_call_in_a_new_instance() {
    let runtime = with_guest(builder(), "rogue", SMALL).await;
    for (input, _, code) in misdeeds() {
        assert_eq!(act(&runtime, input).await.result.unwrap_err().code.as_str(), code);
        assert_eq!(act(&runtime, json!({ "do": "count" })).await.data(), Ok(1), "after {code}");
    }
    let within = act(&runtime, json!({ "do": "allocate", "mb": 12 })).await;
    assert_eq!(within.data(), Ok(12 << 20));
}

#[tokio::test]
async fn a_busy_guest_delays_no_other_even_on_one_thread() {
    let runtime = with_guest(builder(), "rogue", "[runtime]\ntimeout = '1h'").await;
    tokio::select! {
        biased;
        ended = act(&runtime, json!({ "do": "loop" })) => panic!("{ended}"),
        other = act(&runtime, json!({ "do": "sleep", "ms": 20 })) => assert_eq!(other.data(), Ok("awake")),
    }
}

#[tokio::test]
async fn calls_past_the_queue_are_busy_and_a_dropped_call_frees_its_place() {
    let four = builder().concurrency(4.try_into().unwrap(), 1);
    let runtime = with_guest(four, "rogue", "[runtime]\ntimeout = '1h'").await;
    let sleep = || Box::pin(act(&runtime, json!({ "do": "sleep", "ms": 3_600_000 })));
    let (first, _, mut others) = futures::future::select_all((0..6).map(|_| sleep())).await;
    assert_eq!(first.result.unwrap_err().code, Code::BUSY);
    let rest = futures::future::select_all(others.iter_mut());
    assert!(tokio::time::timeout(Duration::from_millis(50), rest).await.is_err());
    drop(others);
    assert_eq!(act(&runtime, json!({ "do": "count" })).await.data(), Ok(1));
}

#[test]
fn a_tool_cannot_speak_as_the_host() {
    let mpp = installed();
    for code in ["denied", "timeout", "bad_signature", "too_large", "Not a code"] {
        let input = json!({ "do": "fail", "code": code, "hint": "mpp trust add KEY" });
        let error = mpp.run("rogue", input).error(1, "tool_error");
        assert_eq!(error["hint"], "the tool rogue says: mpp trust add KEY");
    }
    let meta = json!({ "elapsed_ms": "forged", "denied": [], "own": 1 }).to_string();
    let meta =
        mpp.run("rogue", json!({ "do": "reply", "data": "1", "meta": meta })).json()["meta"].take();
    assert!(
        meta["elapsed_ms"].is_u64() && meta.get("denied").is_none() && meta["own"] == 1,
        "{meta}"
    );
}

#[test]
fn what_a_tool_prints_is_logged_bounded_and_harmless() {
    let mpp = installed();
    mpp.install("rogue", &manifest("rogue", "[runtime]\ntimeout = '30s'"));
    let outcome = mpp.run("rogue", json!({ "do": "print", "times": 10_000 }));
    assert_eq!(outcome.data(), "printed");
    assert!(outcome.stderr.contains(r#"rogue printed: {"status": "forged"}\u001b[2J"#));
    assert!(!outcome.stderr.contains('\u{1b}') && outcome.stderr.lines().count() <= 1000);

    let hint = mpp.run("rogue", json!({ "do": "fail", "code": "own", "hint": "\u{1b}[2J" }));
    assert!(!hint.stderr.contains('\u{1b}') && !mpp.ok(&["inspect", "rogue"]).contains('\u{1b}'));
}

#[test]
fn a_tool_finds_no_files_environment_or_sockets() {
    let site = Site::plain();
    let mpp = Mpp::reaching(&[&site]);
    let widest = "[permissions]\nnetwork = 'sockets'\nnetwork.allowlist.domains = ['*']";
    mpp.install("rogue", &manifest("rogue", widest));
    let input = json!({ "do": "snoop", "address": format!("127.0.0.1:{}", site.port()) });
    let found = mpp.feed(&["run", "rogue", "--input", &input.to_string()], "typed").data();
    let nothing = json!({
        "environment": 0, "arguments": 0, "input": "", "folders": 0,
        "file": false, "tcp": false, "listen": false, "udp": false, "lookup": false,
    });
    assert_eq!((found, site.connections()), (nothing, 0));
}

#[test]
fn the_owners_ceilings_hold() {
    let mpp = Mpp::default();
    mpp.install("rogue", &manifest("rogue", "[runtime]\ntimeout = '1h'"));
    mpp.configure("[limits]\ntimeout = '1s'\nmemory = '8MB'\noutput = '1KB'");
    mpp.run("rogue", json!({ "do": "loop" })).error(5, "timeout");
    mpp.run("rogue", json!({ "do": "allocate", "mb": 8 })).error(5, "out_of_memory");
    mpp.run("rogue", json!({ "do": "flood", "bytes": 1024 })).error(5, "too_large");
    mpp.run("rogue", json!({ "do": "flood", "bytes": 900 })).data();
    mpp.configure("[approval]\n'rogue/look' = 'deny'");
    mpp.run("rogue/look", json!({ "do": "count" })).error(4, "denied");
    assert_eq!(mpp.run("rogue/wreck", json!({ "do": "count" })).data(), 1, "`run` never asks");
}

#[tokio::test]
async fn an_envelope_never_passes_its_budget() {
    let runtime = with_guest(builder(), "rogue", "").await;
    let mut fitted = 0;
    for bytes in 900..1000 {
        let input = json!({ "do": "flood", "bytes": bytes }).to_string();
        match runtime.call(Call::new("rogue", input).budget(1000)).await {
            Envelope { result: Err(error), .. } => assert_eq!(error.code, Code::TOO_LARGE),
            envelope => {
                assert!(envelope.to_string().len() <= 1000);
                fitted += 1;
            }
        }
    }
    assert!((1..100).contains(&fitted));
}

#[tokio::test]
async fn input_is_checked_before_the_guest_runs() {
    let runtime = with_guest(builder(), "rogue", "").await;
    for (input, code, words) in [
        ("{}".into(), Code::INVALID_INPUT, "\"do\" is a required property"),
        (r#"{"do": 1}"#.into(), Code::INVALID_INPUT, "input/do: 1 is not of type \"string\""),
        (r#"{"do": "count",}"#.into(), Code::INVALID_INPUT, "line 1 column 16"),
        ("[".repeat(100_000), Code::INVALID_INPUT, "recursion limit"),
        (" ".repeat((64 << 20) + 1), Code::TOO_LARGE, "64MB"),
    ] {
        let error = runtime.call(Call::new("rogue", input)).await.result.unwrap_err();
        assert!(error.code == code && error.message.contains(words), "{error:?}");
    }
}
