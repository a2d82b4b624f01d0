//! `mpp serve`: asking the client's user before a call.

use mpp_test_support::mcp::{Client, Profile, Protocol, ToolResult};
use mpp_test_support::{Mpp, Site, manifest};
use serde_json::{Value, json};

use crate::serve::with_rogue;

const WRECK: &str = "rogue_wreck";

pub(crate) fn asking(protocol: Protocol) -> Profile {
    Client::speaking(protocol).able(json!({ "elicitation": {} }))
}

/// The sealed state of the question that a call must be answered with.
#[track_caller]
pub(crate) fn question(client: &mut Client, tool: &str, input: &Value) -> Value {
    let ToolResult(mut result) = client.call(tool, input.clone());
    assert_eq!(result["inputRequests"]["approval"]["method"], "elicitation/create", "{result}");
    result["requestState"].take()
}

#[track_caller]
pub(crate) fn answer(
    client: &mut Client,
    tool: &str,
    input: &Value,
    state: &Value,
    action: &str,
) -> ToolResult {
    let params = json!({
        "name": tool,
        "arguments": input,
        "requestState": state,
        "inputResponses": { "approval": { "action": action } },
    });
    ToolResult(client.ask("tools/call", params))
}

/// A site that shows whether a call ran, and the input that reaches it.
fn target() -> (Site, Mpp, Value) {
    let site = Site::https();
    let input = json!({ "do": "http", "url": site.page("/", "hit") });
    let mpp = with_rogue(&[&site]);
    (site, mpp, input)
}

#[test]
fn in_a_session_a_destructive_call_waits_for_a_yes() {
    let (site, mpp, input) = target();
    let mut client = asking(Protocol::Handshake).stdio(&mpp, &[]);
    let mut reply = |answer: Value| {
        let id = client.start(WRECK, input.clone());
        let question = client.hear("elicitation/create");
        let message = question["params"]["message"].as_str().unwrap();
        assert!(message.contains("rogue/wreck") && message.contains(&site.url("/")), "{message}");
        assert_eq!(site.requests().len(), 0);
        client.post(json!({ "id": question["id"], "result": answer }));
        ToolResult(client.result(id))
    };
    for refusal in [json!({ "action": "decline" }), json!({ "action": "cancel" }), json!({})] {
        reply(refusal).fails("denied", "not approved");
    }
    assert_eq!(reply(json!({ "action": "accept" })).data()["body"], "hit");
}

#[test]
fn a_cancelled_call_withdraws_its_question_and_a_late_yes_runs_nothing() {
    let (site, mpp, input) = target();
    let mut client = asking(Protocol::Handshake).stdio(&mpp, &[]);
    let id = client.start(WRECK, input.clone());
    let question = client.hear("elicitation/create");
    client.cancel(id);
    assert_eq!(client.hear("notifications/cancelled")["params"]["requestId"], question["id"]);
    client.post(json!({ "id": question["id"], "result": { "action": "accept" } }));
    client.call("rogue_look", input).data();
    assert_eq!(site.requests().len(), 1);
}

#[test]
fn an_approval_runs_its_call_once() {
    let (site, mpp, input) = target();
    let client = &mut asking(Protocol::Stateless).stdio(&mpp, &[]);
    let state = question(client, WRECK, &input);
    assert_eq!(site.requests().len(), 0);
    assert_eq!(answer(client, WRECK, &input, &state, "accept").data()["body"], "hit");
    answer(client, WRECK, &input, &state, "accept").fails("denied", "already answered");
    assert_eq!(site.requests().len(), 1);
}

#[test]
fn a_no_cannot_be_sent_again_as_a_yes() {
    let (site, mpp, input) = target();
    let client = &mut asking(Protocol::Stateless).stdio(&mpp, &[]);
    let state = question(client, WRECK, &input);
    answer(client, WRECK, &input, &state, "decline").fails("denied", "not approved");
    answer(client, WRECK, &input, &state, "accept").fails("denied", "already answered");
    assert_eq!(site.requests().len(), 0);
}

#[test]
fn an_approval_is_sealed_and_bound_to_its_input_tool_and_package() {
    let (site, mpp, input) = target();
    mpp.configure("[approval]\nrogue = \"ask\"");
    let client = &mut asking(Protocol::Stateless).stdio(&mpp, &[]);
    let state = question(client, WRECK, &input);
    let other_input = json!({ "do": "http", "url": site.url("/other") });
    let altered = json!(format!("{}A", state.as_str().unwrap()));
    for (tool, input, state) in [
        (WRECK, &other_input, &state),
        ("rogue_act", &input, &state),
        (WRECK, &input, &altered),
        (WRECK, &input, &json!("")),
    ] {
        answer(client, tool, input, state, "accept").fails("denied", "was for another");
    }
    let yes = json!({ "approval": { "action": "accept" } });
    let unasked = json!({ "name": WRECK, "arguments": input, "inputResponses": yes });
    assert_eq!(client.ask("tools/call", unasked)["resultType"], "input_required");

    mpp.install("rogue", &manifest("rogue", "").replace("1.0.0", "1.0.1"));
    answer(client, WRECK, &input, &state, "accept").fails("denied", "was for another");
    assert_eq!(site.requests().len(), 0);
}

#[test]
fn a_client_that_cannot_ask_is_told_how_the_owner_can_allow_the_call() {
    for protocol in Protocol::ALL {
        let (site, mpp, input) = target();
        let links_only = json!({ "elicitation": { "url": {} } });
        let mut client = Client::speaking(protocol).able(links_only).stdio(&mpp, &[]);
        let refused = client.call(WRECK, input.clone());
        refused.fails("denied", "[approval]");
        assert_eq!(site.requests().len(), 0);

        mpp.configure(&format!("[approval]\n{}", refused.text().lines().last().unwrap()));
        assert_eq!(client.call(WRECK, input).data()["body"], "hit");
    }
}
