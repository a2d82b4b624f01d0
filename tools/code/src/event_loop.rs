//! Runs a script until it has nothing left to wait for: no job, call or timer.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::rc::Rc;
use std::time::{Duration, Instant};

use mpp_sdk::Error;
use mpp_sdk::calls::{self, Call};
use rquickjs::function::{Opt, Rest};
use rquickjs::promise::PromiseState;
use rquickjs::{
    Coerced, Ctx, Exception, Function, Object, Persistent, Promise, Result, Runtime, Value,
};

use crate::stopwatch::Stopwatch;

/// Longer than any call may last, and short enough to add to an `Instant`.
const MAX_DELAY: Duration = Duration::from_hours(48);

/// What a call's promise gives.
#[derive(Clone, Copy)]
pub(crate) enum Wanted {
    /// The data, or a rejection.
    Data,
    /// The whole envelope, also of a failure.
    Envelope,
}

pub(crate) struct Request<'js> {
    pub(crate) package: String,
    pub(crate) tool: String,
    pub(crate) input: String,
    pub(crate) wanted: Wanted,
    pub(crate) error: Exception<'js>,
    pub(crate) resolve: Function<'js>,
    pub(crate) reject: Function<'js>,
}

type Timer<'js> = (Function<'js>, Vec<Value<'js>>);

pub(crate) struct EventLoop<'js> {
    stopwatch: Rc<Stopwatch>,
    rejections: Rc<Rejections>,
    /// Calls that wait for the host to have room.
    queued: RefCell<VecDeque<Request<'js>>>,
    running: RefCell<Vec<(Call, Request<'js>)>>,
    started: Cell<usize>,
    /// By when they are due, and then by id.
    timers: RefCell<BTreeMap<(Instant, u32), Timer<'js>>>,
    due: RefCell<HashMap<u32, Instant>>,
    last_timer: Cell<u32>,
    /// The host's errors by the object that stands for each, which a script can change but not forge.
    refusals: RefCell<HashMap<Value<'js>, Error>>,
}

impl<'js> EventLoop<'js> {
    pub(crate) fn new(stopwatch: Rc<Stopwatch>, rejections: Rc<Rejections>) -> Rc<Self> {
        Rc::new(Self {
            stopwatch,
            rejections,
            queued: RefCell::default(),
            running: RefCell::default(),
            started: Cell::default(),
            timers: RefCell::default(),
            due: RefCell::default(),
            last_timer: Cell::default(),
            refusals: RefCell::default(),
        })
    }

    pub(crate) fn calls(&self) -> usize {
        self.started.get()
    }

    pub(crate) fn run(&self, ctx: &Ctx<'js>, main: &Promise<'js>) -> Result<()> {
        loop {
            if let Err(failed) = ctx.drain_jobs() {
                return Err(ctx.throw(failed.into_value(ctx)?));
            }
            main.result::<Value>().transpose()?;
            if self.stopwatch.is_spent() {
                return Err(Exception::throw_internal(ctx, "interrupted"));
            }
            if self.running.borrow().is_empty() && self.timers.borrow().is_empty() {
                break;
            }
            self.next_event(ctx)?;
        }
        if let Some(reason) = self.rejections.first() {
            return Err(ctx.throw(reason.restore(ctx)?));
        }
        if main.state() == PromiseState::Pending {
            let cause = "the script awaits a promise that nothing is left to settle";
            return Err(Exception::throw_message(ctx, cause));
        }
        Ok(())
    }

    /// Settles a call that has ended or fires a timer that is due. With neither, it waits for one.
    fn next_event(&self, ctx: &Ctx<'js>) -> Result<()> {
        if let Some((request, envelope)) = self.ended_call() {
            self.start_queued()?;
            return self.settle(ctx, request, envelope);
        }
        let next = self.timers.borrow().keys().next().copied();
        let delay = next.map(|(due, _)| due.saturating_duration_since(Instant::now()));
        let due = next.filter(|_| delay == Some(Duration::ZERO));
        if let Some((callback, arguments)) = due.and_then(|(_, id)| self.remove_timer(id)) {
            return callback.call((Rest(arguments),));
        }
        let running = self.running.borrow();
        self.stopwatch.stopped_for(|| calls::wait_any(running.iter().map(|(call, _)| call), delay));
        Ok(())
    }

    pub(crate) fn call(&self, request: Request<'js>) -> Result<()> {
        self.queued.borrow_mut().push_back(request);
        // Any other in the queue means that the host has no room, and need not be sent its input again.
        if self.queued.borrow().len() == 1 { self.start_queued() } else { Ok(()) }
    }

    fn start_queued(&self) -> Result<()> {
        loop {
            let Some(request) = self.queued.borrow_mut().pop_front() else { return Ok(()) };
            match Call::start(&request.package, &request.tool, &request.input) {
                Ok(call) => {
                    self.started.update(|started| started + 1);
                    let request = Request { input: String::new(), ..request };
                    self.running.borrow_mut().push((call, request));
                }
                Err(error) if error.code == "busy" && !self.running.borrow().is_empty() => {
                    self.queued.borrow_mut().push_front(request);
                    return Ok(());
                }
                Err(error) => self.reject(request, error)?,
            }
        }
    }

    fn ended_call(&self) -> Option<(Request<'js>, String)> {
        let mut running = self.running.borrow_mut();
        let (index, envelope) = (running.iter().enumerate())
            .find_map(|(index, (call, _))| Some((index, call.try_finish()?)))?;
        Some((running.remove(index).1, envelope))
    }

    fn settle(&self, ctx: &Ctx<'js>, request: Request<'js>, envelope: String) -> Result<()> {
        let envelope: Object = ctx.json_parse(envelope)?.get()?;
        let succeeded = envelope.get::<_, String>("status")? == "ok";
        match request.wanted {
            Wanted::Envelope => request.resolve.call((envelope,)),
            Wanted::Data if succeeded => request.resolve.call((envelope.get::<_, Value>("data")?,)),
            Wanted::Data => {
                let error: Object = envelope.get("error")?;
                request.error.set("meta", envelope.get::<_, Value>("meta")?)?;
                let (code, message): (String, String) = (error.get("code")?, error.get("message")?);
                self.reject(
                    request,
                    Error { hint: error.get("hint")?, ..Error::new(code, message) },
                )
            }
        }
    }

    fn reject(&self, request: Request<'js>, error: Error) -> Result<()> {
        let message = format!("{}/{}: {}", request.package, request.tool, error.message);
        request.reject.call((self.stand_for(request.error, Error { message, ..error })?,))
    }

    /// Throws one of the host's errors in the script.
    pub(crate) fn throw(&self, ctx: &Ctx<'js>, error: Error) -> rquickjs::Error {
        let object = Exception::from_message(ctx.clone(), "");
        let thrown = object.and_then(|object| self.stand_for(object, error));
        thrown.map_or_else(|failed| failed, |thrown| ctx.throw(thrown))
    }

    fn stand_for(&self, object: Exception<'js>, error: Error) -> Result<Value<'js>> {
        object.set("name", "ToolError")?;
        object.set("code", &*error.code)?;
        object.set("message", &*error.message)?;
        object.set("hint", error.hint.as_deref())?;
        let value = object.into_object().into_value();
        self.refusals.borrow_mut().insert(value.clone(), error);
        Ok(value)
    }

    /// The host's error that a thrown value stands for, if it does.
    pub(crate) fn refusal_behind(&self, thrown: &Value<'js>) -> Option<Error> {
        self.refusals.borrow_mut().remove(thrown)
    }

    pub(crate) fn install_timers(self: &Rc<Self>, ctx: &Ctx<'js>) -> Result<()> {
        let (setter, clearer) = (Rc::clone(self), Rc::clone(self));
        let set = move |callback, delay: Opt<Coerced<f64>>, arguments: Rest<Value<'js>>| {
            let seconds = delay.0.map_or(0.0, |milliseconds| milliseconds.0.max(0.0) / 1e3);
            let delay = Duration::from_secs_f64(seconds.min(MAX_DELAY.as_secs_f64()));
            setter.add_timer(delay, (callback, arguments.0))
        };
        let clear = move |id: Opt<Value<'js>>| {
            id.0.and_then(|id| clearer.remove_timer(id.get().ok()?));
        };
        ctx.globals().set("setTimeout", Function::new(ctx.clone(), set)?)?;
        ctx.globals().set("clearTimeout", Function::new(ctx.clone(), clear)?)
    }

    fn add_timer(&self, delay: Duration, timer: Timer<'js>) -> u32 {
        self.last_timer.update(|id| id + 1);
        let (due, id) = (Instant::now() + delay, self.last_timer.get());
        self.due.borrow_mut().insert(id, due);
        self.timers.borrow_mut().insert((due, id), timer);
        id
    }

    fn remove_timer(&self, id: u32) -> Option<Timer<'js>> {
        let due = self.due.borrow_mut().remove(&id)?;
        self.timers.borrow_mut().remove(&(due, id))
    }
}

type Kept = Persistent<Value<'static>>;

/// The reasons of rejected promises that nothing handles, each with its place in time.
#[derive(Default)]
pub(crate) struct Rejections {
    unhandled: RefCell<HashMap<Kept, (u64, Kept)>>,
    count: Cell<u64>,
}

impl Rejections {
    pub(crate) fn track(runtime: &Runtime) -> Rc<Self> {
        let rejections = Rc::new(Self::default());
        let this = Rc::clone(&rejections);
        runtime.set_host_promise_rejection_tracker(Some(Box::new(
            move |ctx, promise, reason, is_handled| {
                let promise = Persistent::save(&ctx, promise);
                if is_handled {
                    this.unhandled.borrow_mut().remove(&promise);
                } else {
                    this.count.update(|count| count + 1);
                    let entry = (this.count.get(), Persistent::save(&ctx, reason));
                    this.unhandled.borrow_mut().insert(promise, entry);
                }
            },
        )));
        rejections
    }

    fn first(&self) -> Option<Kept> {
        self.unhandled
            .take()
            .into_values()
            .min_by_key(|(place, _)| *place)
            .map(|(_, reason)| reason)
    }
}
