//! `mpp serve` with programs from outside: nginx, the official clients and the conformance suite.

use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::{fs, thread};

use mpp_test_support::mcp::{Client, HttpServer, Protocol};
use mpp_test_support::{Mpp, Outcome, Running, Site, eventually, manifest, repository};
use serde_json::{Value, json};

use crate::serve::with_rogue;
use crate::serve_http::bearer;

/// The conformance suite's scenarios for what the server offers, and whether they apply to each version.
const SCENARIOS: [(&str, &[Protocol]); 11] = [
    ("server-initialize", &[Protocol::Handshake]),
    ("ping", &[Protocol::Handshake]),
    ("server-stateless", &[Protocol::Stateless]),
    ("http-header-validation", &[Protocol::Stateless]),
    ("caching", &[Protocol::Stateless]),
    ("tools-list", &Protocol::ALL),
    ("tools-call-simple-text", &Protocol::ALL),
    ("tools-call-error", &Protocol::ALL),
    ("tools-call-with-progress", &Protocol::ALL),
    ("server-sse-multiple-streams", &[Protocol::Stateless]),
    ("dns-rebinding-protection", &Protocol::ALL),
];
/// Checks within those of prompts, resources, and tools that fail without some capability of the client's.
const NOT_OFFERED: [&str; 5] = [
    "sep-2549-prompts-list-caching-hints",
    "sep-2549-resources-list-caching-hints",
    "sep-2549-resources-templates-list-caching-hints",
    "sep-2575-missing-capability-http-400",
    "sep-2575-server-rejects-undeclared-capability",
];

/// Starts nginx before the replicas, with further lines for its location, and gives its endpoint.
fn nginx(mpp: &Mpp, replicas: &[&HttpServer], lines: &str) -> (Running, String) {
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let servers: Vec<_> =
        replicas.iter().map(|replica| format!("server {};", replica.address())).collect();
    let folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
    let config = format!(
        "daemon off; master_process off; pid nginx.pid; events {{}}
         http {{
             access_log off; {}
             upstream mpp {{ {} keepalive 32; }}
             server {{
                 listen {address};
                 location / {{
                     proxy_pass http://mpp;
                     proxy_http_version 1.1;
                     proxy_set_header Connection \"\";
                     proxy_set_header Host $http_host;
                     {lines}
                 }}
             }}
         }}",
        folders.map(|kind| format!("{kind}_temp_path {kind};")).concat(),
        servers.concat(),
    );
    let mut command = Command::new("nginx");
    command.args(["-e", "nginx.log", "-p"]).arg(mpp.home()).arg("-c");
    let process = Running::start(command.arg(mpp.write("nginx.conf", config)));
    eventually(|| TcpStream::connect(address).ok());
    (process, format!("http://{address}/mcp"))
}

fn with_conformance_tools() -> Mpp {
    let mpp = Mpp::default();
    mpp.install("conformance", &manifest("test", ""));
    mpp
}

/// Runs a script of `tests/clients` with the user's environment.
fn run_client(program: &str, script: &str) {
    let mpp = with_conformance_tools();
    let server = HttpServer::start(&mpp, &[]);
    let mut command = Command::new(program);
    command.arg(repository().join("tests/clients").join(script));
    command.arg(Mpp::binary()).args([&server.url, &server.token]);
    command.env("MPP_HOME", mpp.home()).env("MPP_CACHE", Mpp::cache());
    let Outcome { exit, stdout, stderr } = command.output().unwrap().into();
    assert_eq!(exit, 0, "{stdout}\n{stderr}");
}

#[test]
#[ignore = "needs nginx"]
fn no_call_is_lost_or_repeated_when_one_of_two_replicas_stops_under_load() {
    let (site, token) = (Site::https(), "0123456789abcdef".repeat(2));
    let mut homes = [with_rogue(&[&site]), with_rogue(&[&site])];
    let [mut stopped, other] =
        homes.each_mut().map(|mpp| HttpServer::start(mpp.set_env("MPP_TOKEN", &token), &[]));
    let retry = "proxy_next_upstream error non_idempotent;";
    let (_nginx, url) = nginx(&homes[0], &[&stopped, &other], retry);

    let input = json!({ "do": "http", "url": site.page("/", "hit") });
    let (calls, done) = (AtomicUsize::new(0), AtomicBool::new(false));
    let work = |protocol| {
        let mut client = Client::speaking(protocol).http(&url, &token);
        while !done.load(Relaxed) {
            assert_eq!(client.call("rogue_act", input.clone()).data()["body"], "hit");
            calls.fetch_add(1, Relaxed);
        }
    };
    let (metrics, exit) = thread::scope(|scope| {
        let workers: Vec<_> = Protocol::ALL
            .repeat(8)
            .into_iter()
            .map(|protocol| scope.spawn(move || work(protocol)))
            .collect();
        let let_calls_pass = || {
            let enough = calls.load(Relaxed) + 300;
            let failed = || workers.iter().any(|worker| worker.is_finished());
            eventually(|| (calls.load(Relaxed) >= enough || failed()).then_some(()));
        };
        let_calls_pass();
        let metrics = stopped.request("GET", "/metrics", &[("authorization", &bearer(&token))], "");
        stopped.process.terminate();
        let exit = stopped.process.exit_status();
        let_calls_pass();
        done.store(true, Relaxed);
        (metrics.body, exit)
    });
    assert!(metrics.contains(r#"outcome="ok""#), "the stopped replica took no call: {metrics}");
    assert_eq!((exit, site.requests().len()), (Some(0), calls.into_inner()));
}

#[test]
#[ignore = "needs the Python package mcp"]
fn the_official_python_client_works() {
    run_client("python3", "python_client.py");
}

#[test]
#[ignore = "needs the Python package mcp"]
fn the_official_python_client_signs_in_with_oauth() {
    run_client("python3", "python_oauth.py");
}

#[test]
#[ignore = "needs Node and the packages of tests/clients"]
fn the_official_typescript_client_works() {
    run_client("node", "typescript_client.mjs");
}

#[test]
#[ignore = "needs nginx, Node and the packages of tests/clients"]
fn the_conformance_suite_passes() {
    let mpp = with_conformance_tools();
    let server = HttpServer::start(&mpp, &[]);
    // The suite cannot send a credential.
    let credential = format!("proxy_set_header Authorization \"{}\";", bearer(&server.token));
    let (_nginx, url) = nginx(&mpp, &[&server], &credential);
    let suite = repository().join("tests/clients/node_modules/.bin/conformance");
    let mut failures = Vec::new();
    for (scenario, protocols) in SCENARIOS {
        for version in protocols.iter().map(|protocol| protocol.date()) {
            let results = mpp.home().join(scenario).join(version);
            let mut command = Command::new(&suite);
            command.args([
                "server",
                "--url",
                &url,
                "--scenario",
                scenario,
                "--spec-version",
                version,
            ]);
            command.arg("--output-dir").arg(&results).output().unwrap();
            let run = fs::read_dir(results).unwrap().next().unwrap().unwrap().path();
            let checks: Vec<Value> =
                serde_json::from_slice(&fs::read(run.join("checks.json")).unwrap()).unwrap();
            let passed = checks.iter().filter(|check| check["status"] == "SUCCESS").count();
            println!("{scenario} {version}: {passed} of {}", checks.len());
            assert!(passed > 0, "{checks:?}");
            let counts = |check: &Value| !NOT_OFFERED.iter().any(|id| check["id"] == *id);
            failures.extend(
                checks.into_iter().filter(|check| check["status"] == "FAILURE").filter(counts),
            );
        }
    }
    assert!(failures.is_empty(), "{:#}", json!(failures));
}
