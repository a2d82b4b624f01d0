//! A whole agent host: a model with the installed tools, and a person at the terminal to approve.
//!
//! It speaks OpenAI's Chat Completions API, as most model servers do:
//!
//! ```sh
//! export OPENAI_BASE_URL=http://localhost:11434/v1 OPENAI_MODEL=qwen3   # and OPENAI_API_KEY, if it needs one
//! cargo run --release --example agent -- "What does https://example.com say?"
//! ```

use std::error::Error;
use std::{env, io};

use mpp_runtime::core::text::{one_line, printable};
use mpp_runtime::{Api, ApprovalRequest, Approver, Builder, Call, Runtime, Verdict, async_trait};
use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const MAX_TURNS: usize = 20;

pub(crate) struct Model {
    pub(crate) url: String,
    pub(crate) name: String,
    pub(crate) key: String,
}

#[tokio::main]
async fn main() -> Result<()> {
    let question = env::args().nth(1).ok_or("give a question")?;
    let model = Model {
        url: env::var("OPENAI_BASE_URL").map_err(|_| "set OPENAI_BASE_URL")?,
        name: env::var("OPENAI_MODEL").map_err(|_| "set OPENAI_MODEL")?,
        key: env::var("OPENAI_API_KEY").unwrap_or_default(),
    };
    // The user's own packages, policy and audit log, as the `mpp` command has them.
    let runtime = Builder::from_env()?.approver(Terminal).build();
    println!("{}", printable(&answer(&runtime, &model, &question).await?));
    Ok(())
}

/// Lets the model call tools until it has an answer.
pub(crate) async fn answer(runtime: &Runtime, model: &Model, question: &str) -> Result<String> {
    let client =
        reqwest::Client::builder().tls_backend_preconfigured(runtime.tls_config()?).build()?;
    let tools = runtime.definitions(Api::OpenAiChat)?;
    let mut messages = vec![json!({ "role": "user", "content": question })];
    for _ in 0..MAX_TURNS {
        let request = client
            .post(format!("{}/chat/completions", model.url))
            .bearer_auth(&model.key)
            .json(&json!({ "model": model.name, "tools": tools, "messages": messages }));
        let reply: Value = request.send().await?.error_for_status()?.json().await?;
        let message = &reply["choices"][0]["message"];
        let Some(calls) = message["tool_calls"].as_array().filter(|calls| !calls.is_empty()) else {
            return Ok(message["content"].as_str().ok_or("the model gave no answer")?.into());
        };
        messages.push(message.clone());
        for call in calls {
            let field = |name| call["function"][name].as_str().unwrap_or_default();
            // A failure goes back too: its message and hint are written for a model to act on.
            let envelope = runtime
                .call(Call::from_model(field("name"), field("arguments")).caller("agent"))
                .await;
            messages.push(
                json!({ "role": "tool", "tool_call_id": call["id"], "content": envelope.to_string() }),
            );
        }
    }
    Err(format!("no answer after {MAX_TURNS} turns").into())
}

struct Terminal;

#[async_trait]
impl Approver for Terminal {
    async fn approve(&self, request: ApprovalRequest<'_>) -> Verdict {
        let ApprovalRequest { package, tool, input, .. } = request;
        eprint!("Run {} of {package} with {}? [y/N] ", tool.name, one_line(input));
        match tokio::task::spawn_blocking(|| io::stdin().lines().next()).await {
            Ok(Some(Ok(line))) if line.trim().eq_ignore_ascii_case("y") => Verdict::Approved,
            _ => Verdict::Declined,
        }
    }
}
