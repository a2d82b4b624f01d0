//! Core's decisions, by tables and seeded properties. Nothing here opens a socket.

#![allow(clippy::unwrap_used, reason = "a failure in a helper is a failed test")]

mod access;
mod addresses;
mod grant;
mod keys;
mod lists;
mod manifest;
mod package;
mod policy;
mod requests;
mod secrets;

use mpp_core::{Code, Effect, Grant, Result, SecretKey, Standing, Tool, Unsigned, Verified};
use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run, and few enough to take a moment.
fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(256) }
}

fn key(seed: u8) -> SecretKey {
    SecretKey::from_seed(&[seed; 32])
}

fn tool(name: &str, effect: Effect) -> Tool {
    Tool {
        name: name.parse().unwrap(),
        description: String::new(),
        effect,
        input_schema: true.into(),
        output_schema: None,
    }
}

/// The manifest of `demo`, followed by `rest`.
fn manifest(rest: &str) -> String {
    format!("[package]\nname = \"demo\"\nversion = \"1.0.0\"\n{rest}\n")
}

/// `[permissions]` for a network mode, which more keys may follow.
fn network(mode: &str, domains: &str) -> String {
    format!(
        "[permissions]\nnetwork = '{mode}'\nnetwork.allowlist.domains = [{domains}]\n\
         network.allowlist.schemes = ['https', 'http']\n"
    )
}

fn package(rest: &str, tools: &[Tool]) -> Verified {
    Unsigned::new(manifest(rest).as_bytes(), b"component", tools).unwrap().sign(&key(1)).unwrap()
}

fn grant_of(rest: &str, effect: Effect, policy: &str, standing: Standing) -> Grant {
    let tool = tool("act", effect);
    let package = package(rest, std::slice::from_ref(&tool));
    Grant::new(package.info(), &tool, &policy.parse().unwrap(), standing)
}

fn grant(rest: &str, policy: &str) -> Grant {
    grant_of(rest, Effect::Additive, policy, Standing::Original)
}

/// Whether a decision was yes. A no must be `denied`, and say how to get a yes.
#[track_caller]
fn allowed<T>(decision: Result<T>) -> bool {
    let check = |error: mpp_core::Error| {
        assert!(error.code == Code::DENIED && error.hint.is_some(), "{error:?}");
    };
    decision.map_err(check).is_ok()
}

/// The ways that editors and Windows save the same text.
fn as_people_save(text: &str) -> [Vec<u8>; 4] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [
        text.trim_end().into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into(),
    ]
}
