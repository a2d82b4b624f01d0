use indexmap::IndexMap;
use mpp_page::{Mode, Part, Reading, Sections, page_request};
use mpp_sdk::{Error, Reply, Result, context};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use url::form_urlencoded;

use crate::target::received;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Input {
    /// The https:// address to post to, such as a form's action.
    url: String,
    /// Values by field name, sent URL-encoded. A list repeats its name. Give this or json.
    form: Option<IndexMap<String, Value>>,
    /// A value to send as JSON.
    json: Option<Value>,
    /// What to return of the answer. By default title and markdown.
    #[schemars(length(min = 1, max = 16))]
    extract: Option<Vec<Mode>>,
}

pub(crate) fn run(input: Input) -> Result<Reply<Sections<Reading>>> {
    let request = page_request("POST", &input.url)?;
    let request = match (input.form, input.json) {
        (Some(form), None) => {
            request.header("content-type", "application/x-www-form-urlencoded").body(encode(&form)?)
        }
        (None, Some(json)) => request.json(&json),
        _ => return Err(Error::invalid_input("give either `form` or `json`")),
    };
    let reply =
        received(request.send()?)?.read(input.extract.as_deref().unwrap_or(Mode::DEFAULT))?;

    // There is no next offset: asking for a second part would post a second time.
    let mut part = Part::new(reply, 0)?;
    if let Some(budget) = context::output_budget() {
        part.limit(budget);
    }
    Ok(part.into_last_reply())
}

fn encode(form: &IndexMap<String, Value>) -> Result<String> {
    let mut body = form_urlencoded::Serializer::new(String::new());
    for (name, values) in form {
        for value in values.as_array().map_or(std::slice::from_ref(values), Vec::as_slice) {
            match value {
                Value::String(text) => body.append_pair(name, text),
                Value::Number(_) | Value::Bool(_) => body.append_pair(name, &value.to_string()),
                _ => {
                    let message = format!(
                        "the form field `{name}` must be text, a number, a boolean or a list of them"
                    );
                    return Err(Error::invalid_input(message));
                }
            };
        }
    }
    Ok(body.finish())
}
