//! A page's requests: their budgets, and which answers it may read.
//!
//! The gate lets this tool reach whatever the owner allows, private hosts included. A page must not
//! borrow that reach to read one site and tell another, so the same-origin rule holds as in browsers.

use std::collections::{HashMap, VecDeque};
use std::rc::Rc;
use std::time::{Duration, Instant};

use mpp_sdk::http::{InFlight, Request, Response};
use mpp_sdk::{Error, Result, Url};
use url::Origin;

use crate::tab::Task;

const IN_FLIGHT: usize = 8;
const MAX_REQUESTS: usize = 200;
const RESPONSE_BYTES: usize = 8 << 20;
const TOTAL_MEGABYTES: usize = 32;

/// An answer that a task was waiting for.
pub(crate) enum Arrival {
    Data(String, Result<Response>),
    /// Whether the script can be run. Its text stays on this side.
    Script(bool),
}

enum Errand {
    Data(Task, String),
    Script(String),
}

enum Download {
    AwaitedBy(Vec<Task>),
    Done(Result<Rc<Response>>),
}

pub(crate) struct Network {
    origin: Origin,
    readable_origins: Vec<Origin>,
    offset: u64,
    queued: VecDeque<(Errand, Request)>,
    in_flight: InFlight<Errand>,
    arrivals: VecDeque<(Task, Arrival)>,
    scripts: HashMap<String, Download>,
    received: usize,
    pub(crate) requests: usize,
    pub(crate) refusals: Vec<Error>,
}

impl Network {
    pub(crate) fn new(page: &Url, mut readable_origins: Vec<Origin>, offset: u64) -> Self {
        let origin = page.origin();
        readable_origins.push(origin.clone());
        Self {
            origin,
            readable_origins,
            offset,
            queued: VecDeque::new(),
            in_flight: InFlight::default(),
            arrivals: VecDeque::new(),
            scripts: HashMap::new(),
            received: 0,
            requests: 0,
            refusals: Vec::new(),
        }
    }

    pub(crate) fn fetch(&mut self, task: Task, url: String, request: Result<Request>) {
        self.send(Errand::Data(task, url), request);
    }

    /// Downloads a script unless that was done before, and then wakes `task`.
    pub(crate) fn download(&mut self, url: &str, task: Option<Task>) {
        match self.scripts.get_mut(url) {
            Some(Download::AwaitedBy(tasks)) => tasks.extend(task),
            Some(Download::Done(script)) => {
                self.arrivals.extend(task.map(|task| (task, Arrival::Script(script.is_ok()))))
            }
            None => {
                self.scripts.insert(url.to_owned(), Download::AwaitedBy(Vec::from_iter(task)));
                self.send(Errand::Script(url.to_owned()), Request::get(url));
            }
        }
    }

    /// A script, waited for if need be: QuickJS asks for a module's imports in the middle of a call.
    pub(crate) fn script(&mut self, url: &str, deadline: Instant) -> Result<Rc<Response>> {
        self.download(url, None);
        loop {
            if let Some(Download::Done(script)) = self.scripts.get(url) {
                return script.clone();
            }
            if !self.advance(deadline.saturating_duration_since(Instant::now())) {
                return Err(Error::new("request_timeout", "it did not arrive in time"));
            }
        }
    }

    pub(crate) fn is_busy(&self) -> bool {
        !self.in_flight.is_empty() || !self.arrivals.is_empty()
    }

    /// The next answer that a task waits for, if one comes within `patience`.
    pub(crate) fn next(&mut self, patience: Duration) -> Option<(Task, Arrival)> {
        if self.arrivals.is_empty() {
            self.advance(patience);
        }
        self.arrivals.pop_front()
    }

    fn send(&mut self, errand: Errand, request: Result<Request>) {
        match request.and_then(|request| self.admit(request)) {
            Ok(request) => self.queued.push_back((errand, request)),
            Err(error) => self.file(errand, Err(error)),
        }
        self.start_queued();
    }

    fn admit(&mut self, request: Request) -> Result<Request> {
        let refuse = |reason: String| Err(Error::new("not_sent", reason));
        if !matches!(request.method.as_str(), "GET" | "HEAD") {
            return refuse(format!("page-js is read-only, and sends no {}", request.method));
        }
        if !matches!(request.url.scheme(), "http" | "https") {
            return refuse(format!("page-js cannot load a {}: URL", request.url.scheme()));
        }
        if self.requests == MAX_REQUESTS {
            return refuse(format!("the page has made its {MAX_REQUESTS} requests"));
        }
        self.requests += 1;
        Ok(request.max_bytes(RESPONSE_BYTES).for_offset(self.offset))
    }

    fn start_queued(&mut self) {
        while self.in_flight.len() < IN_FLIGHT
            && let Some((errand, request)) = self.queued.pop_front()
        {
            if self.received < TOTAL_MEGABYTES << 20 {
                self.in_flight.start(errand, request);
            } else {
                let reason = format!("the page has downloaded its {TOTAL_MEGABYTES} MB");
                self.file(errand, Err(Error::new("not_sent", reason)));
            }
        }
    }

    /// Waits for one request to end, and says whether one did.
    fn advance(&mut self, patience: Duration) -> bool {
        let Some((errand, outcome)) = self.in_flight.wait(Some(patience)) else { return false };
        match &outcome {
            Ok(response) => self.received += response.body.len(),
            Err(error) if error.code == "response_too_large" => self.received += RESPONSE_BYTES,
            Err(error) if error.code == "denied" => self.refusals.push(error.clone()),
            Err(_) => {}
        }
        self.file(errand, outcome);
        self.start_queued();
        true
    }

    fn file(&mut self, errand: Errand, outcome: Result<Response>) {
        match errand {
            Errand::Data(task, url) => {
                let outcome = outcome.and_then(|response| self.readable(response));
                self.arrivals.push_back((task, Arrival::Data(url, outcome)));
            }
            Errand::Script(url) => {
                let script = outcome.and_then(Response::error_for_status).and_then(|response| {
                    if is_javascript(&response) { Ok(response) } else { self.readable(response) }
                });
                let has_arrived = script.is_ok();
                let before = self.scripts.insert(url, Download::Done(script.map(Rc::new)));
                if let Some(Download::AwaitedBy(tasks)) = before {
                    let arrival = |task| (task, Arrival::Script(has_arrived));
                    self.arrivals.extend(tasks.into_iter().map(arrival));
                }
            }
        }
    }

    fn readable(&self, response: Response) -> Result<Response> {
        let origin = response.url.origin();
        let is_shared = response.header("access-control-allow-origin").is_some_and(|allowed| {
            allowed.trim() == "*" || allowed.trim() == self.origin.ascii_serialization()
        });
        if is_shared || self.readable_origins.contains(&origin) {
            return Ok(response);
        }
        let origin = origin.ascii_serialization();
        let reason = format!(
            "{origin} does not share its answers with this page (CORS), and is not in readable_origins"
        );
        Err(Error::new("cross_origin", reason))
    }
}

/// Any page may run a script from any origin. Data must not pass for one.
fn is_javascript(response: &Response) -> bool {
    let kind = response.header("content-type").unwrap_or_default().to_ascii_lowercase();
    let essence = kind.split(';').next().unwrap_or_default().trim();
    essence.ends_with("javascript") || essence.ends_with("ecmascript")
}
