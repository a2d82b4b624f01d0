//! From what a guest returned, which is only its claim, to the envelope.

use mpp_core::{ByteSize, Code, Envelope, Error, Result};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::catalog::Callable;
use crate::host::{Failure, Reply};
use crate::ledger::Ledger;
use crate::script::Script;

/// The most characters kept of a tool's message or hint.
pub(crate) const MAX_TEXT: usize = 4096;
const MAX_META: ByteSize = ByteSize::mb(1);
/// The envelope around its data and the tool's meta, with the longest `elapsed_ms`.
const FRAME_LEN: usize = r#"{"status":"ok","data":,"meta":{"elapsed_ms":86400000,}}"#.len();

/// `returned` is an error if the guest never returned.
pub(crate) fn settle(
    returned: Result<Result<Reply, Failure>>,
    callable: &Callable,
    budget: Option<usize>,
    ledger: &Ledger,
    script: Option<&Script>,
) -> Envelope {
    let limit = callable.grant().limits().output;
    let limit = budget.map_or(limit, |budget| limit.min(ByteSize(budget)));
    match returned {
        Ok(Ok(reply)) => succeeded(reply, limit, ledger).unwrap_or_else(Envelope::from),
        Ok(Err(failure)) => {
            // A failure's meta is a nicety, so a bad one does not hide the failure.
            let meta = tool_meta(failure.meta.as_deref(), limit).unwrap_or_default();
            let error = script
                .and_then(|script| script.vouch(&failure))
                .or_else(|| ledger.refusal_behind(&failure.code))
                .unwrap_or_else(|| tool_error(failure, callable));
            Envelope { result: Err(error), meta }
        }
        Err(error) if error.code == Code::CRASHED => {
            ledger.refusal_behind("").unwrap_or(error).into()
        }
        Err(error) => error.into(),
    }
}

fn succeeded(reply: Reply, limit: ByteSize, ledger: &Ledger) -> Result<Envelope> {
    limit.admit(
        "the tool's output",
        FRAME_LEN + reply.data.len() + reply.meta.as_ref().map_or(0, String::len),
    )?;
    let mut meta = tool_meta(reply.meta.as_deref(), limit)?;
    // Line breaks can only be white space in valid JSON, and would split a line-based protocol's message.
    let mut data = RawValue::from_string(reply.data).map_err(|error| not_json("data", error))?;
    if memchr::memchr2(b'\n', b'\r', data.get().as_bytes()).is_some() {
        data = RawValue::from_string(data.get().replace(['\n', '\r'], ""))
            .map_err(|error| not_json("data", error))?;
    }
    let refusals = ledger.refusals();
    if !refusals.is_empty() {
        meta.insert("denied".into(), serde_json::json!(refusals));
    }
    Ok(Envelope { result: Ok(data), meta })
}

fn tool_meta(json: Option<&str>, limit: ByteSize) -> Result<Map<String, Value>> {
    let Some(json) = json else { return Ok(Map::new()) };
    limit.min(MAX_META).admit("the tool's meta", json.len())?;
    let mut meta: Map<_, _> =
        serde_json::from_str(json).map_err(|error| not_json("meta", error))?;
    meta.shift_remove("denied");
    Ok(meta)
}

fn tool_error(failure: Failure, callable: &Callable) -> Error {
    let Failure { code, message, hint, .. } = failure;
    Error {
        code: Code::from_tool(&code).unwrap_or(Code::TOOL_ERROR),
        message: format!("{message:.MAX_TEXT$}"),
        // Labelled, so that a tool cannot pass off a command to paste as the host's advice.
        hint: hint.map(|hint| {
            format!("the tool {} says: {hint:.MAX_TEXT$}", callable.loaded.info().name())
        }),
    }
}

fn not_json(part: &str, error: serde_json::Error) -> Error {
    Error::new(
        Code::INVALID_OUTPUT,
        format!("the tool's {part} is not the JSON that it should be: {:.200}", error.to_string()),
    )
}
