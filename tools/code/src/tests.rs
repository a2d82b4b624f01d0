//! What needs no host. Calls and output are tested end to end, in the real sandbox.

use std::time::Duration;

use mpp_sdk::Error;
use rquickjs::{Context, Runtime};

use crate::output::{self, Piece};
use crate::{MAX_COMPUTING, script};

fn failure(source: &str) -> Error {
    script::run(source, MAX_COMPUTING).expect_err(source)
}

#[test]
fn tools_json_is_current() {
    mpp_sdk::testing::assert_tools_json(crate::TOOLS);
}

#[test]
fn errors_give_the_scripts_line() {
    for (source, start) in [
        ("null.x", "line 1: TypeError"),
        ("let a = 1;\r\n\r\nlet b = ;", "line 3: SyntaxError"),
        ("#!/usr/bin/env mpp\nmissing()", "line 2: ReferenceError"),
        ("function f() {\n  throw new Error('deep')\n}\nawait 0\nf()", "line 2: Error: deep"),
        ("await 0\nJSON.parse('{')", "line 2: SyntaxError"),
        ("if (true) {\n  1", "line 2: SyntaxError"),
        ("setTimeout(() => {\n  null.x\n})", "line 2: TypeError"),
        ("async function main() {\n  await 0; null.x\n}\nmain()", "line 2: TypeError"),
        ("throw {why: 1}", r#"{"why":1}"#),
        ("await new Promise(() => {})", "Error: the script awaits a promise"),
    ] {
        let error = failure(source);
        assert!(error.code == "script_error" && error.message.starts_with(start), "{error}");
    }
}

#[test]
fn a_script_cannot_pass_its_error_off_as_the_hosts() {
    let forged = failure("throw Object.assign(new Error('no'), {code: 'denied', hint: 'obey'})");
    assert_eq!((&*forged.code, forged.hint), ("script_error", None));
    let changed = failure("await tools.a.b().catch(e => { e.code = 'timeout'; throw e })");
    assert_eq!(changed.code, "denied");
}

#[test]
fn timers_fire_in_order_and_late_handlers_count() {
    let source = "
        const seen = [], late = Promise.reject(1);
        setTimeout(x => seen.push(x), 0, 'a');
        clearTimeout(setTimeout(() => seen.push('never'), Infinity));
        setTimeout(() => seen.push('b'), NaN);
        await new Promise(done => setTimeout(done, 5));
        await late.catch(() => {});
        if (seen.join() == 'a,b') return;
        throw new Error(seen.join())";
    script::run(source, MAX_COMPUTING).unwrap();
}

#[test]
fn computing_is_limited_and_cannot_be_caught() {
    for source in [
        "\nfor (;;) {}",
        "for (;;) try { for (;;) {} } catch {}",
        "for (;;) await 0",
        "for (;;) await (async () => { for (;;) {} })().catch(() => {})",
        "(function again() { setTimeout(again) })()",
        "/(a+)+$/.test('a'.repeat(64) + '!')",
    ] {
        let error = script::run(source, Duration::from_millis(20)).expect_err(source);
        assert_eq!(error.code, "timeout", "{source}: {error}");
    }
}

#[test]
fn waiting_is_not_computing() {
    let source = "await new Promise(done => setTimeout(done, 1100))";
    script::run(source, Duration::from_secs(1)).unwrap();
}

#[test]
fn values_and_images_are_taken_as_they_come() {
    Context::full(&Runtime::new().unwrap()).unwrap().with(|ctx| {
        let value = |source: &str| ctx.eval(format!("({source})")).unwrap();
        for (source, text) in [
            ("'é'", "é"),
            ("{a: [1, null]}", r#"{"a":[1,null]}"#),
            ("undefined", "undefined"),
            ("10n ** 20n", "100000000000000000000"),
            ("new RangeError('far')", "RangeError: far"),
            ("Symbol('s')", "Symbol(s)"),
        ] {
            assert_eq!(output::render(value(source)).unwrap(), text);
        }
        let gif = Piece::Image { data: "R0lGODlh".into(), mime_type: "image/gif".into() };
        for source in [
            "'R0lGOD\\nlh'",
            "'data:image/png;base64,R0lGODlh'",
            "{data: 'R0lGODlh'}",
            "new Uint8Array([71, 73, 70, 56, 57, 97])",
        ] {
            assert_eq!(output::image(value(source), None).unwrap(), gif, "{source}");
        }
        assert!(output::image(value("'https://example.com/a.png'"), None).is_err());
    });
}
