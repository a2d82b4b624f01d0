//! `mpp serve --code-mode`.

use std::fs;
use std::time::Duration;

use mpp_test_support::mcp::{Client, HttpServer, Protocol, ToolResult};
use mpp_test_support::{Mpp, Site, manifest};
use serde_json::{Value, json};

use crate::serve::with_rogue;
use crate::serve_approval::{answer, asking, question};

const FLAGS: [&str; 1] = ["--code-mode"];

fn client(mpp: &Mpp) -> Client {
    Client::speaking(Protocol::Stateless).stdio(mpp, &FLAGS)
}

fn texts(result: &ToolResult) -> Vec<&str> {
    let blocks = result.0["content"].as_array().unwrap();
    blocks.iter().map(|block| block["text"].as_str().unwrap()).collect()
}

/// All of a cell's output from this result on, and the last result.
fn collect(client: &mut Client, mut result: ToolResult) -> (String, ToolResult) {
    let mut output = String::new();
    loop {
        let pieces = result.envelope()["meta"]["output"].as_array().unwrap();
        output.extend(pieces.iter().map(|piece| piece["text"].as_str().unwrap()));
        match &result.envelope()["data"]["cell"] {
            Value::Null => return (output, result),
            cell => result = client.call("wait", json!({ "cell": cell })),
        }
    }
}

/// A script that visits `/first` by itself, and then `/second` by a call that needs approval.
fn asking_script(site: &Site) -> Value {
    let (first, second) = (site.page("/first", "1"), site.page("/second", "2"));
    json!({ "code": format!(
        "text((await tools.rogue.act({{do: 'http', url: '{first}'}})).body);
         text((await tools.rogue.wreck({{do: 'http', url: '{second}'}})).body);"
    ) })
}

fn paths(site: &Site) -> Vec<String> {
    site.requests().into_iter().map(|request| request.path).collect()
}

#[test]
#[ignore = "needs a build with clang and wasi-libc"]
fn twenty_pages_are_read_filtered_and_saved_in_one_exec() {
    let (site, work) = (Site::https(), tempfile::tempdir().unwrap());
    let urls: Vec<_> = (0..20)
        .map(|day| {
            let sea = if day % 7 == 3 { "storm" } else { "calm" };
            site.page(&format!("/{day}"), format!("<title>Day {day}</title><p>The sea: {sea}."))
        })
        .collect();
    let mpp = Mpp::reaching(&[&site]).with_database();
    mpp.configure(&format!("[packages.files]\nfolders.work = {:?}", work.path()));
    mpp.ok(&["install", "files", "--yes"]);
    let code = format!(
        r#"const urls = {urls:?};
        const pages = await Promise.all(urls.map(url => tools["ghost-browser"].read({{url}})));
        const stormy = pages.filter(page => page.markdown.includes("storm"));
        await tools.files.write({{path: "/work/storms.txt", content: stormy.map(page => page.title).join("\n")}});
        text(`${{stormy.length}} of ${{pages.length}}`);"#
    );

    let mut client = asking(Protocol::Handshake).stdio(&mpp, &FLAGS);
    let id = client.start("exec", json!({ "code": code }));
    let question = client.hear("elicitation/create");
    assert!(question["params"]["message"].as_str().unwrap().contains("/work/storms.txt"));
    client.post(json!({ "id": question["id"], "result": { "action": "accept" } }));
    let first = ToolResult(client.result(id));
    let (output, last) = collect(&mut client, first);
    assert_eq!((&*output, last.data()), ("3 of 20", json!({ "calls": 21 })));
    assert_eq!(
        fs::read_to_string(work.path().join("storms.txt")).unwrap(),
        "Day 3\nDay 10\nDay 17"
    );
    assert_eq!(site.requests().len(), 20);
}

#[test]
fn the_four_tools_stay_the_same_and_search_finds_the_rest() {
    let mpp = with_rogue(&[]);
    let mut client = client(&mpp);
    let before = client.ask("tools/list", json!({}));
    assert_eq!(client.tools(), ["tools_search", "exec_read", "exec", "wait"]);
    for name in ["files", "net-guarded"] {
        mpp.ok(&["install", name, "--yes"]);
    }
    mpp.configure("[approval]\n'files/patch' = 'deny'");
    assert_eq!(client.ask("tools/list", json!({})), before);

    let mut search =
        |query: &str| client.call("tools_search", json!({ "query": query })).text().to_owned();
    for (query, best) in [
        ("Checking broken LINKS", r#"tools["net-guarded"]["check-links"](input: {"#),
        ("write a file", r#"tools["files"].write(input: {"#),
        ("css selectors", r#"tools["ghost-browser"].select(input: {"#),
    ] {
        assert_eq!(search(query).lines().nth(1), Some(best));
    }
    assert!(search("write").contains("  content: string;"));
    assert!(search("").contains("\nfiles: read, list, search, write\n"));
    assert!(!search("patch").contains(".patch("));
}

#[test]
#[ignore = "needs a build with clang and wasi-libc"]
fn exec_read_and_only_hold_a_script_to_their_tools() {
    let mpp = with_rogue(&[]);
    let count =
        |tool| json!({ "code": format!("text(await tools.rogue.{tool}({{do: 'count'}}))") });
    let mut all = client(&mpp);
    assert_eq!(texts(&all.call("exec_read", count("look"))), ["1"]);
    all.call("exec_read", count("act")).fails("denied", "only read-only");
    assert!(!mpp.home().join("state.sqlite").exists());

    let mut some =
        Client::speaking(Protocol::Stateless).stdio(&mpp, &["--code-mode", "--only", "rogue/act"]);
    assert_eq!(texts(&some.call("exec", count("act"))), ["1"]);
    some.call("exec", count("look")).fails("denied", "not among the tools");
    assert!(some.call("tools_search", json!({})).text().ends_with("\nrogue: act"));
}

#[test]
#[ignore = "needs a build with clang and wasi-libc"]
fn a_yes_resumes_the_cell_and_never_runs_the_script_again() {
    let site = Site::https();
    let (mpp, script) = (with_rogue(&[&site]).with_database(), asking_script(&site));
    let mut client = asking(Protocol::Stateless).stdio(&mpp, &FLAGS);
    let state = question(&mut client, "exec", &script);
    assert!(mpp.ok(&["job", "list"]).contains("waiting_user"));

    let forged = json!(format!("{}x", state.as_str().unwrap()));
    let unmoved = answer(&mut client, "exec", &script, &forged, "accept");
    assert_eq!(unmoved.data()["state"], "waiting_user");
    assert_eq!(paths(&site), ["/first"]);

    let resumed = answer(&mut client, "exec", &script, &state, "accept");
    assert_eq!(texts(&unmoved)[0].to_owned() + &collect(&mut client, resumed).0, "12");
    answer(&mut client, "exec", &script, &state, "accept").data();
    assert_eq!(paths(&site), ["/first", "/second"]);

    let state = question(&mut client, "exec", &script);
    let declined = answer(&mut client, "exec", &script, &state, "decline");
    let cause = "line 2: rogue/wreck: the call to rogue/wreck was not approved";
    assert!(texts(&declined)[1].contains(cause), "{declined:?}");
    assert_eq!(paths(&site), ["/first", "/second", "/first"]);
}

#[test]
#[ignore = "needs a build with clang and wasi-libc"]
fn the_deadline_stops_while_the_owner_is_asked() {
    let site = Site::https();
    let (mpp, script) = (with_rogue(&[&site]).with_database(), asking_script(&site));
    mpp.configure("[limits]\ntimeout = '5s'");
    let mut client = client(&mpp);
    let parked = client.call("exec", script);
    let cell = parked.data()["cell"].as_str().unwrap().to_owned();
    assert!(texts(&parked)[1].contains(&format!("mpp job approve {cell}")));
    std::thread::sleep(Duration::from_millis(5500));
    mpp.ok(&["job", "approve", &cell]);
    let (output, last) = collect(&mut client, parked);
    assert_eq!((&*output, last.data()), ("12", json!({ "calls": 2 })));
}

#[test]
#[ignore = "needs a build with clang and wasi-libc"]
fn a_long_script_yields_a_cell_that_any_replica_can_collect_or_cancel() {
    let mpp = Mpp::default().with_database();
    let servers = [(); 2].map(|()| HttpServer::start(&mpp, &FLAGS));
    let [mut here, mut there] =
        servers.each_ref().map(|it| Client::speaking(Protocol::Stateless).http(&it.url, &it.token));
    let pause =
        |ms| format!("text('a'); await new Promise(done => setTimeout(done, {ms})); text('b')");
    let ids = [11_000, 600_000].map(|ms| here.start("exec_read", json!({ "code": pause(ms) })));
    let [brief, endless] = ids.map(|id| ToolResult(here.result(id)));
    assert_eq!(collect(&mut there, brief).0, "ab");

    let cell = endless.data()["cell"].take();
    client(&mpp).call("wait", json!({ "cell": cell })).fails("not_found", "no job or cell");
    let cancelled = there.call("wait", json!({ "cell": cell, "cancel": true }));
    assert_eq!(cancelled.envelope()["error"]["code"], "cancelled");
}

#[test]
#[ignore = "needs a build with clang and wasi-libc"]
fn output_past_the_budget_comes_in_parts_that_add_up() {
    let mpp = Mpp::default().with_database();
    let mut client = client(&mpp);
    let first =
        client.call("exec_read", json!({ "code": "text('é1'.repeat(60000)); text('end')" }));
    assert!(first.text().len() <= 60_000);
    assert!(collect(&mut client, first).0 == "é1".repeat(60_000) + "end");

    let ToolResult(image) = client.call("exec_read", json!({ "code": "image('iVBORw0KGgo=')" }));
    assert_eq!(
        image["content"],
        json!([{ "type": "image", "data": "iVBORw0KGgo=", "mimeType": "image/png" }])
    );
}

#[test]
#[ignore = "needs a build with clang and wasi-libc"]
fn a_script_submitted_as_a_job_outlives_its_connection() {
    let mpp = Mpp::default().with_database();
    mpp.install("echo", &manifest("echo", ""));
    let _daemon = crate::jobs::daemon(&mpp, "one");
    let code =
        "await new Promise(done => setTimeout(done, 1500)); text(await tools.echo.echo({n: 7}))";
    let accepted = client(&mpp).call("exec", json!({ "code": code, "job": true }));
    assert_eq!(collect(&mut client(&mpp), accepted).0, r#"{"n":7}"#);
}
