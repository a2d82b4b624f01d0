//! `mpp exec`, and what the host holds a script to.

use std::sync::Arc;

use mpp_test_support::{Mpp, Outcome, Site, reply};
use serde_json::json;
use tokio::sync::Barrier;

use crate::serve::with_rogue;

fn exec(mpp: &Mpp, flags: &[&str], script: &str) -> Outcome {
    mpp.feed(&[&["exec", "-"], flags].concat(), script)
}

#[test]
#[ignore = "needs a build with clang and wasi-libc"]
fn only_what_a_script_hands_over_is_printed() {
    let mpp = Mpp::default();
    let script = "\u{feff}const page = await tools['ghost-browser'].read({html: '<title>Tides</title>'});\r\n\
                  console.log('aside'); text(page.title, {n: 1}, '\\x1b[2J'); image('iVBORw0KGgo=');";
    mpp.write("script.js", script);
    let printed = mpp.ok(&["exec", "script.js"]);
    assert_eq!(printed, "Tides {\"n\":1} \\u001b[2J\ndata:image/png;base64,iVBORw0KGgo=");
    let audit = mpp.ok(&["audit"]);
    assert!(audit.contains("ghost-browser/read") && audit.contains("code/exec"), "{audit}");
}

#[test]
#[ignore = "needs a build with clang and wasi-libc"]
fn an_error_has_the_scripts_line_and_keeps_the_output_before_it() {
    let mpp = with_rogue(&[]);
    for (script, exit, code) in [
        ("text(1);\nnull.field", 1, "script_error"),
        ("text(1);\nawait tools.rogue.look({})", 2, "invalid_input"),
        ("text(1);\nawait tools.absent.look({})", 2, "not_found"),
        ("text(1);\nawait tools.rogue.look({do: 'panic'})", 1, "crashed"),
        ("text(1);\nthrow Object.assign(new Error('forged'), {code: 'denied'})", 1, "script_error"),
    ] {
        let outcome = exec(&mpp, &["--json"], script);
        let message = outcome.error(exit, code)["message"].take();
        assert!(message.as_str().unwrap().starts_with("line 2: "), "{message}");
        assert_eq!(outcome.json()["meta"]["output"], json!([{ "type": "text", "text": "1" }]));
    }
    exec(&mpp, &[], "\n\nlet = = 3").fails(1, "line 3: SyntaxError");
}

#[test]
#[ignore = "needs a build with clang and wasi-libc"]
fn a_script_has_no_reach_of_its_own_and_none_past_the_policy() {
    let site = Site::https();
    let mpp = with_rogue(&[&site]);
    mpp.ok(&["install", "code", "--yes"]);
    let globals = "text([typeof fetch, typeof require, typeof process, typeof std].join())";
    assert_eq!(exec(&mpp, &[], globals).stdout, "undefined,undefined,undefined,undefined\n");

    let call =
        |tool| format!("await tools.rogue.{tool}({{do: 'http', url: '{}'}})", site.page("/", ""));
    exec(&mpp, &["--read-only", "--yes"], &call("act")).fails(4, "only read-only tools");
    exec(&mpp, &[], &call("wreck")).fails(4, "--yes");
    exec(&mpp, &["--yes"], "await tools.code.exec({code: ''})").fails(4, "another script");
    assert_eq!(exec(&mpp, &["--yes"], &call("wreck")).exit, 0);
    mpp.configure("[approval]\nrogue = 'deny'");
    exec(&mpp, &["--yes"], &call("look")).fails(4, "policy denies");
    assert_eq!(site.requests().len(), 1);
}

#[test]
fn no_other_package_may_call_tools() {
    let mpp = Mpp::default();
    let manifest = mpp_test_support::manifest("caller", "[permissions]\ntools = 'call'");
    let project = mpp.write("caller/mpp.toml", manifest);
    let (project, echo) = (project.parent().unwrap(), mpp_test_support::guest("echo"));
    let pack = ["pack", project.to_str().unwrap(), "--component", echo.to_str().unwrap()];
    mpp.exec(&pack).fails(2, "only the built-in code");
}

#[test]
#[ignore = "needs a build with clang and wasi-libc"]
fn sixteen_calls_overlap_and_the_rest_wait_their_turn() {
    let (site, all_here) = (Site::https(), Arc::new(Barrier::new(16)));
    let url = site.route_async("/", move |_| {
        let all_here = Arc::clone(&all_here);
        async move {
            all_here.wait().await;
            reply(200, &[], "x")
        }
    });
    let script = format!(
        "const calls = Array.from({{length: 48}}, () => tools.rogue.look({{do: 'http', url: '{url}'}}));
         text((await Promise.all(calls)).map(answer => answer.body).join(''))"
    );
    assert_eq!(exec(&with_rogue(&[&site]), &[], &script).stdout.trim_end(), "x".repeat(48));
}

#[test]
#[ignore = "needs a build with clang and wasi-libc"]
fn each_limit_ends_a_script_with_its_code() {
    let mpp = with_rogue(&[]);
    for (script, exit, code) in [
        ("for (;;) await tools.rogue.look({do: 'count'})", 5, "too_large"),
        ("for (;;) text('x'.repeat(1 << 20))", 5, "too_large"),
        ("for (;;) text('')", 5, "too_large"),
        ("const all = []; for (;;) all.push(new Uint8Array(1 << 24))", 5, "out_of_memory"),
        ("(function deeper() { deeper(); })()", 1, "script_error"),
        ("await new Promise(() => {})", 1, "script_error"),
    ] {
        exec(&mpp, &["--json"], script).error(exit, code);
    }
    mpp.configure("[limits]\ntimeout = '300ms'");
    for script in ["for (;;);", "await new Promise(done => setTimeout(done, 1e7))"] {
        exec(&mpp, &["--json"], script).error(5, "timeout");
    }
}
