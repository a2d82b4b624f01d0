//! Native tests of tools, against a stand-in host that belongs to the test's thread.
//!
//! ```
//! use mpp_sdk::http::Request;
//! use mpp_sdk::testing::{Answer, Host};
//!
//! Host::default().serve(|request| Ok(Answer::new(200, request.url.path()))).install();
//! assert_eq!(Request::get("https://tides.example/today")?.send()?.body, b"/today");
//! # Ok::<(), mpp_sdk::Error>(())
//! ```

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;
use std::{env, fs};

use serde_json::{Value, json};

use crate::http::{Headers, Request};
use crate::{Error, Result, Tool, tool};

thread_local! {
    pub(crate) static HOST: RefCell<Host> = RefCell::default();
}

type Handler<In, Out> = Option<Rc<dyn Fn(&In) -> Result<Out>>>;

/// The stand-in host. By default it has an empty `kv` and no budget, and denies everything else.
#[derive(Default)]
#[must_use]
pub struct Host {
    pub(crate) budget: Option<u64>,
    pub(crate) settings: BTreeMap<String, String>,
    pub(crate) store: BTreeMap<String, Vec<u8>>,
    pub(crate) server: Handler<Request, Answer>,
    pub(crate) gate: Handler<str, ()>,
}

impl Host {
    /// Sets the budget for the serialised envelope.
    pub fn budget(mut self, bytes: u64) -> Self {
        self.budget = Some(bytes);
        self
    }

    /// Adds one of the owner's settings.
    pub fn setting(mut self, name: &str, value: &str) -> Self {
        self.settings.insert(name.to_owned(), value.to_owned());
        self
    }

    /// Answers each HTTP request, hop by hop.
    pub fn serve(mut self, server: impl Fn(&Request) -> Result<Answer> + 'static) -> Self {
        self.server = Some(Rc::new(server));
        self
    }

    /// Answers [`gate::check`](crate::gate::check).
    pub fn gate(mut self, gate: impl Fn(&str) -> Result<()> + 'static) -> Self {
        self.gate = Some(Rc::new(gate));
        self
    }

    /// Makes this the current thread's host.
    pub fn install(self) {
        HOST.set(self);
    }
}

/// What the stand-in server says to one request.
#[derive(Debug, Clone)]
#[must_use]
pub struct Answer {
    pub(crate) status: u16,
    pub(crate) headers: Headers,
    pub(crate) body: Vec<u8>,
}

impl Answer {
    /// An answer with no headers.
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: Headers::new(), body: body.into() }
    }

    /// Adds a header.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_ascii_lowercase(), value.to_owned()));
        self
    }
}

pub(crate) fn denied(what: &str) -> Error {
    Error::new("denied", format!("the test host does not allow {what}"))
}

/// Calls one of a package's `TOOLS` and gives the envelope. Unlike the real host, it checks no schema.
pub fn call(tools: &[Tool], name: &str, input: &Value) -> Value {
    match tool::dispatch(tools, name, input.to_string()) {
        Ok(reply) => {
            let data: Value = serde_json::from_str(&reply.data).expect("a tool's data is JSON");
            json!({"status": "ok", "data": data, "meta": reply.meta})
        }
        Err(error) => json!({"status": "error", "error": error, "meta": error.meta}),
    }
}

/// Panics unless every input schema suits all MCP clients, and `tools.json` in the crate's folder
/// describes `tools`. With `MPP_BLESS=1` it writes that file first.
#[track_caller]
pub fn assert_tools_json(tools: &[Tool]) {
    let descriptors: Vec<_> = tools.iter().map(Tool::describe).collect();
    for crate::Descriptor { name, input_schema, .. } in &descriptors {
        let has_shapes =
            ["anyOf", "oneOf", "allOf"].iter().any(|keyword| input_schema.get(keyword).is_some());
        assert!(
            input_schema["type"] == "object" && !has_shapes,
            "the input of `{name}` must be a struct"
        );
        for keyword in ["\"$ref\"", "\"exclusiveM"] {
            assert!(
                !input_schema.to_string().contains(keyword),
                "some clients refuse the {keyword} in `{name}`"
            );
        }
    }

    let path = Path::new(&env::var_os("CARGO_MANIFEST_DIR").expect("cargo runs the test"))
        .join("tools.json");
    let described = format!("{:#}\n", json!(descriptors));
    if env::var_os("MPP_BLESS").is_some_and(|bless| bless == "1") {
        fs::write(&path, &described).expect("tools.json can be written");
    }
    let stored =
        fs::read(&path).ok().and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok());
    assert!(
        stored == Some(json!(descriptors)),
        "{} is out of date: run this test with MPP_BLESS=1",
        path.display()
    );
}
