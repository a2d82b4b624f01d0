//! A host program with its own policy, approver and audit sink, and no home folder.

#[path = "../../examples/agent.rs"]
#[expect(dead_code, reason = "its main reads the environment")]
mod agent;

use std::fs;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use mpp_runtime::core::SecretKey;
use mpp_runtime::{
    Api, ApprovalRequest, Approver, AuditSink, Builder, Call, CallRecord, CallSummary, Code,
    PublicKey, Runtime, Verdict, async_trait,
};
use mpp_test_support::{Mpp, Site, guest, manifest, reply};
use serde_json::{Value, json};

#[derive(Default)]
struct Host {
    asked: Mutex<Vec<String>>,
    records: Mutex<Vec<CallSummary>>,
}

/// Approves the caller `owner` alone.
#[async_trait]
impl Approver for Host {
    async fn approve(&self, request: ApprovalRequest<'_>) -> Verdict {
        let ApprovalRequest { package, tool, input, caller, .. } = request;
        self.asked.lock().unwrap().push(format!("{package} {} {input}", tool.name));
        if caller == Some("owner") { Verdict::Approved } else { Verdict::Declined }
    }
}

impl AuditSink for Host {
    fn record(&self, record: &CallRecord<'_>) {
        self.records.lock().unwrap().push(record.into());
    }
}

impl Host {
    fn outcomes(&self) -> Vec<String> {
        let records = self.records.lock().unwrap();
        records.iter().map(|call| format!("{} {}", call.target, call.outcome)).collect()
    }
}

fn builder() -> Builder {
    Runtime::builder().cache(Mpp::cache())
}

async fn signed(name: &str, rest: &str) -> (Vec<u8>, PublicKey) {
    let (component, key) = (fs::read(guest(name)).unwrap(), SecretKey::generate().unwrap());
    let package = builder().build().pack(manifest(name, rest).as_bytes(), &component).await;
    (package.unwrap().sign(&key).unwrap().bytes().into(), key.public())
}

async fn with_rogue(builder: Builder, rest: &str) -> Runtime {
    let (runtime, (bytes, key)) = (builder.build(), signed("rogue", rest).await);
    runtime.load(bytes, key).unwrap();
    runtime
}

async fn code(runtime: &Runtime, call: Call) -> Code {
    runtime.call(call).await.result.unwrap_err().code
}

#[tokio::test]
async fn bytes_load_only_when_whole_and_signed_by_the_named_key() {
    let (runtime, (bytes, key)) = (builder().build(), signed("echo", "").await);
    let call = Call::new("echo", r#"{"a":1}"#);
    let mut changed = bytes.clone();
    changed[100] ^= 1;
    assert_eq!(runtime.load(changed, key).unwrap_err().code, Code::BAD_SIGNATURE);
    let stranger = SecretKey::generate().unwrap().public();
    assert_eq!(runtime.load(bytes.clone(), stranger).unwrap_err().code, Code::UNTRUSTED);
    assert_eq!(code(&runtime, call.clone()).await, Code::NOT_FOUND);

    runtime.load(bytes, key).unwrap();
    assert_eq!(runtime.call(call.clone()).await.data::<Value>().unwrap(), json!({ "a": 1 }));
    assert!(runtime.home().is_err());
    assert_eq!(code(&builder().build(), call).await, Code::NOT_FOUND);
}

#[tokio::test]
async fn the_hosts_policy_and_sink_take_the_place_of_the_homes() {
    let (ours, theirs, host) = (Site::https(), Site::https(), Arc::<Host>::default());
    let mpp = Mpp::reaching(&[&theirs]);
    let network = format!(
        "[network]\nallow_private = [{:?}]\nca_files = [{:?}]",
        ours.host(),
        mpp.home().join("ca.pem")
    );
    let builder = builder().home(mpp.home()).policy(network.parse().unwrap());
    let runtime = builder.audit(Arc::clone(&host)).build();
    for site in [&ours, &theirs] {
        let input = json!({ "url": site.page("/", "<p>Noon.</p>") });
        runtime.call(Call::new("ghost-browser", input.to_string())).await;
    }
    assert_eq!(host.outcomes(), ["ghost-browser/read ok", "ghost-browser/read denied"]);
    assert_eq!(host.records.lock().unwrap()[0].origins, [ours.url("")]);
    assert_eq!(theirs.connections(), 0);
    assert!(!mpp.home().join("audit").exists());
}

#[tokio::test]
async fn the_approver_decides_destructive_calls_with_valid_input_and_no_others() {
    let host = Arc::<Host>::default();
    let runtime = with_rogue(builder().approver(Arc::clone(&host)), "").await;
    let count = |target| Call::new(target, r#"{"do":"count"}"#);
    assert!(runtime.call(count("rogue/look")).await.result.is_ok());
    assert_eq!(code(&runtime, Call::new("rogue/wreck", "{}")).await, Code::INVALID_INPUT);
    assert!(host.asked.lock().unwrap().is_empty());

    assert_eq!(code(&runtime, count("rogue/wreck").caller("guest")).await, Code::DENIED);
    assert!(runtime.call(count("rogue/wreck").caller("owner")).await.result.is_ok());
    assert_eq!(*host.asked.lock().unwrap(), [r#"rogue@1.0.0 wreck {"do":"count"}"#; 2]);
    assert_eq!(code(&with_rogue(builder(), "").await, count("rogue/wreck")).await, Code::DENIED);
}

#[tokio::test]
async fn a_dropped_call_stops_and_is_recorded() {
    let host = Arc::<Host>::default();
    let runtime = with_rogue(builder().audit(Arc::clone(&host)), "").await;
    runtime.call(Call::new("rogue", r#"{"do":"count"}"#)).await;
    let endless = runtime.call(Call::new("rogue", r#"{"do":"loop"}"#));
    tokio::time::timeout(Duration::from_millis(20), endless).await.unwrap_err();
    assert_eq!(host.outcomes(), ["rogue/act ok", "rogue/act cancelled"]);
}

#[tokio::test]
async fn a_model_is_offered_and_can_call_what_the_policy_does_not_deny() {
    let policy = "[approval]\nghost-browser = 'deny'\n'rogue/act' = 'deny'".parse().unwrap();
    let runtime = with_rogue(builder().policy(policy), "").await;
    let definitions = runtime.definitions(Api::Anthropic).unwrap();
    let names: Vec<_> = definitions.iter().map(|tool| &tool["name"]).collect();
    assert_eq!(names, ["rogue_look", "rogue_wreck"]);

    let count = |name| Call::from_model(name, r#"{"do":"count"}"#);
    assert_eq!(runtime.call(count("rogue_look")).await.data(), Ok(1));
    assert_eq!(code(&runtime, count("rogue_act")).await, Code::DENIED);
    // A host that screens calls by name must not be passed with another spelling.
    for other_spelling in ["rogue", "rogue/look"] {
        assert_eq!(code(&runtime, count(other_spelling)).await, Code::NOT_FOUND);
    }
    assert_eq!(code(&runtime, Call::from_model("rogue_look", "{")).await, Code::INVALID_INPUT);
    let flood = Call::from_model("rogue_look", r#"{"do":"flood","bytes":100000}"#);
    assert_eq!(code(&runtime, flood).await, Code::TOO_LARGE);
}

#[tokio::test]
async fn an_input_that_is_not_an_object_is_one_argument_to_a_model() {
    let (runtime, key) = (builder().build(), SecretKey::generate().unwrap());
    let component = fs::read(guest("echo")).unwrap();
    let mut tools = runtime.describe(&component).await.unwrap();
    tools[0].input_schema = json!({ "type": "string" });
    let manifest = manifest("echo", "");
    let package = mpp_runtime::core::Unsigned::new(manifest.as_bytes(), &component, &tools);
    runtime.load(package.unwrap().sign(&key).unwrap().bytes(), key.public()).unwrap();

    let definition = &runtime.definitions(Api::OpenAiResponses).unwrap()[0];
    assert_eq!(definition["parameters"]["properties"], json!({ "input": { "type": "string" } }));
    let call = Call::from_model("echo_echo", r#"{"input": "noon"}"#);
    assert_eq!(runtime.call(call).await.data(), Ok("noon"));
}

#[tokio::test]
async fn the_example_agent_runs_what_its_model_asks_for_and_hands_back_the_result() {
    let server = Site::plain();
    server.route("/v1/chat/completions", |request| {
        let request: Value = serde_json::from_slice(&request.body).unwrap();
        let message = match request["messages"].get(2) {
            Some(result) => {
                json!({ "content": format!("{} {}", result["tool_call_id"], result["content"]) })
            }
            None => json!({ "tool_calls": [{ "id": "first", "function": {
                "name": request["tools"][0]["function"]["name"],
                "arguments": r#"{"html": "<p>High water is at <b>noon</b>.</p>"}"#,
            } }] }),
        };
        reply(200, &[], json!({ "choices": [{ "message": message }] }).to_string())
    });
    let model =
        agent::Model { url: server.url("/v1"), name: "scripted".into(), key: String::new() };
    let answer = agent::answer(&builder().build(), &model, "When is high water?").await.unwrap();
    assert!(answer.contains("first") && answer.contains("at **noon**"), "{answer}");
}
