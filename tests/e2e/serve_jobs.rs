//! `mpp serve`: jobs as the protocol's tasks, and as plain tools.

use mpp_test_support::mcp::{Client, Protocol, ToolResult};
use mpp_test_support::{Site, eventually};
use serde_json::{Value, json};

use crate::serve::{HeldPage, with_rogue};

fn with_tasks() -> Value {
    json!({ "elicitation": {}, "extensions": { "io.modelcontextprotocol/tasks": {} } })
}

#[track_caller]
fn task_in(client: &mut Client, id: &Value, status: &str) -> Value {
    let get = json!({ "taskId": id });
    eventually(|| {
        Some(client.ask("tasks/get", get.clone())).filter(|task| task["status"] == status)
    })
}

#[test]
fn a_call_that_lasts_becomes_a_task() {
    let site = Site::https();
    let held = HeldPage::on(&site);
    let mpp = with_rogue(&[&site]).with_database();
    let mut client = Client::speaking(Protocol::Stateless).able(with_tasks()).stdio(&mpp, &[]);
    let urls = [held.url.clone(), site.route_async("/never", |_| std::future::pending())];
    let ids = urls.map(|url| client.start("rogue_act", json!({ "do": "http", "url": url })));
    let [late, never] = ids.map(|id| client.result(id)["taskId"].take());
    assert_eq!(client.call("rogue_act", json!({ "do": "count" })).data(), 1);

    held.release();
    let result = ToolResult(task_in(&mut client, &late, "completed")["result"].take());
    assert_eq!(result.data()["body"], "<title>Released</title>");
    for id in [&late, &never] {
        client.ask("tasks/cancel", json!({ "taskId": id }));
    }
    task_in(&mut client, &never, "cancelled");
    task_in(&mut client, &late, "completed");
    let unknown = client.send("tasks/get", json!({ "taskId": "0" }));
    assert_eq!(client.response(unknown)["error"]["code"], -32602);
}

#[test]
fn a_task_asks_through_its_input_requests() {
    let mpp = with_rogue(&[]).with_database();
    let mut client = Client::speaking(Protocol::Stateless).able(with_tasks()).stdio(&mpp, &[]);
    let submit = json!({ "tool": "rogue_wreck", "arguments": { "do": "count" } });
    for (action, status) in [("accept", "ok"), ("decline", "error")] {
        let id = client.call("mpp_job_submit", submit.clone()).data()["job"].take();
        let asked = task_in(&mut client, &id, "input_required");
        let (key, question) = asked["inputRequests"].as_object().unwrap().iter().next().unwrap();
        assert!(question["params"]["message"].as_str().unwrap().contains("rogue/wreck"));
        client.ask(
            "tasks/update",
            json!({ "taskId": id, "inputResponses": { key: { "action": action } } }),
        );
        assert_eq!(
            task_in(&mut client, &id, "completed")["result"]["structuredContent"]["status"],
            status
        );
    }
}

#[test]
fn plain_tools_reach_only_the_callers_own_jobs() {
    let mpp = with_rogue(&[]).with_database();
    let owners = mpp.ok(&["job", "submit", "rogue/look", "-i", r#"{"do": "count"}"#]);
    let connect = |flags| Client::speaking(Protocol::Handshake).stdio(&mpp, flags);
    let mut client = connect(&[]);
    let mut submit = |tool: &str| {
        client.call("mpp_job_submit", json!({ "tool": tool, "arguments": { "do": "count" } }))
    };
    submit("mpp_job_submit").fails("not_found", "no tool");
    let [job, asking] =
        ["rogue_act", "rogue_wreck"].map(|tool| json!({ "job": submit(tool).data()["job"] }));
    eventually(|| Some(client.call("mpp_job_wait", job.clone()).data()).filter(|data| *data == 1));

    let mut client = connect(&[]);
    assert_eq!(client.call("mpp_job_wait", job).data(), 1);
    assert_eq!(client.call("mpp_job_cancel", asking).data()["state"], "cancelled");
    assert_eq!(client.call("mpp_job_list", json!({})).data().as_array().unwrap().len(), 2);
    for tool in ["mpp_job_wait", "mpp_job_cancel"] {
        client.call(tool, json!({ "job": owners })).fails("not_found", "no job");
    }
    let mut narrow = connect(&["--only", "rogue/look"]);
    let refused = narrow.start("mpp_job_list", json!({}));
    assert_eq!(narrow.response(refused)["error"]["code"], -32602);
}
