use serde_json::json;

use super::{execute, logged, serve};

const JS: &str = "text/javascript";

#[test]
fn scripts_run_in_a_browsers_order() {
    serve(&[
        ("/app/deferred.js", JS, "log('deferred', document.readyState)"),
        (
            "/app/plain.js",
            JS,
            "log(document.currentScript.src); Promise.resolve().then(() => log('job'))",
        ),
    ]);
    let html = "<script defer src=deferred.js></script><script type=module>log('module')</script>
        <script src=plain.js></script><script nomodule>log('old')</script><script type=text/x>log('data')</script>
        <body onload=log('load')><template><script>log('template')</script></template>
        <script type=' Text/JavaScript'>log('inline'); addEventListener('DOMContentLoaded', () => log('ready'))</script>";
    let wanted =
        "https://port.example/app/plain.js job inline deferred interactive module ready load";
    assert_eq!(logged(html), wanted);
}

#[test]
fn modules_load_once_through_cycles_and_import_maps() {
    serve(&[
        (
            "/app/main.js",
            JS,
            "import {b} from 'lib/b.js'; export const a = 1; log(b()); import('./late.js')",
        ),
        (
            "/lib/b.js",
            JS,
            "import {a} from '../app/main.js'; export const b = () => a + import.meta.url",
        ),
        (
            "/app/late.js",
            JS,
            "import './main.js'; import d from '/d.json' with {type: 'json'}; log(await d.n)",
        ),
        ("/d.json", "application/json", r#"{"n": 7}"#),
    ]);
    let html = r#"<script type=importmap>{"imports": {"lib/": "/lib/"}}</script>
        <script type=module src=main.js></script>"#;
    assert_eq!(logged(html), "1https://port.example/lib/b.js 7");
}

#[test]
fn inserted_and_written_scripts_run_but_those_in_inner_html_do_not() {
    serve(&[("/chunk.js", JS, "log('chunk')"), ("/written.js", JS, "log('written')")]);
    let html = r#"<body><script>
        document.write('<b id=w>Bold</b><script src=/written.js><\/script>')
        </script><script>
        log(document.getElementById('w').previousSibling.localName);
        document.createElement('div').innerHTML = document.body.innerHTML = '<script>log("inert")<\/script>';
        const add = (fields) => document.head.appendChild(Object.assign(document.createElement('SCRIPT'), fields));
        document.head.append(add({text: 'log("inline")'}).cloneNode(true));
        add({src: '/chunk.js', onload: () => log('loaded')});
        </script>"#;
    assert_eq!(logged(html), "written script inline chunk loaded");
}

#[test]
fn each_script_fails_alone_and_is_listed() {
    serve(&[("/broken.js", JS, "\nlet = = 1")]);
    let html = "<script src=/gone.js onerror=log('gone')></script><script src=/broken.js></script>
        <script>missing()</script><script type=module>import 'nowhere'</script>
        <script type=module>await 0; throw new Error('late')</script><script>log('last')</script>";
    let envelope = execute(html, json!({}));
    let scripts = envelope["data"]["scripts"].as_array().unwrap();
    let causes = ["status 404", "broken.js:2", "missing is not defined", "\"nowhere\"", "late"];
    for (script, cause) in scripts[1..].iter().zip(causes) {
        assert!(
            script["status"] == "failed" && script["error"].as_str().unwrap().contains(cause),
            "{script}"
        );
    }
    let (data, meta) = (&envelope["data"], &envelope["meta"]);
    assert_eq!(
        json!([data["title"], data["errors"], meta["scripts_ran"], meta["scripts_failed"]]),
        json!(["gone last", [], 2, 5])
    );
}

#[test]
fn uncaught_errors_are_listed_and_caught_ones_are_not() {
    let html = "<script>
        Promise.reject('lost'); Promise.reject('caught').catch(() => {});
        setTimeout(() => { throw 'timer' }); queueMicrotask(() => { throw 'job' });
        addEventListener('load', () => { throw 'listener' }); addEventListener('load', () => log('next'));
        </script>";
    let data = &execute(html, json!({}))["data"];
    let errors = ["job", "listener", "timer", "lost"].map(|message| json!({"message": message}));
    assert_eq!(json!([data["title"], data["errors"]]), json!(["next", errors]));
}

#[test]
fn timers_fire_in_order_up_to_the_wait_and_clocks_follow() {
    let html = "<script>
        const start = Date.now();
        setTimeout(() => log('hour'), 3600e3);
        setTimeout(() => log(new Date() - start >= 4000, performance.now() >= 4000), 4000);
        let ticks = 0; const timer = setInterval(() => (log(++ticks), ticks == 2 && clearInterval(timer)), 1000);
        clearTimeout(setTimeout(log, 1, 'cleared')); requestAnimationFrame(() => log('frame'));
        const {port1, port2} = new MessageChannel(); port1.onmessage = ({data}) => log(data); port2.postMessage('port');
        </script>";
    let envelope = execute(html, json!({}));
    assert_eq!(envelope["data"]["title"], "port frame 1 2 true true");
    assert_eq!(envelope["meta"]["ended"], "waited");
    assert_eq!(execute(html, json!({"wait_ms": 0}))["data"]["title"], "port");
}
