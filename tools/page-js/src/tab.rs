//! One page, from its HTML to the HTML that its scripts leave.

use std::cell::{Cell, RefCell};
use std::ops::ControlFlow::{self, Break, Continue};
use std::rc::Rc;
use std::time::{Duration, Instant};

use mpp_sdk::http::parse_url;
use mpp_sdk::{Result, Url, context};
use rquickjs::{Function, Value};
use url::Origin;

use crate::host;
use crate::import_map::ImportMap;
use crate::network::{Arrival, Network};
use crate::report::{Ending, Report, describe};
use crate::timers::Timers;
use crate::window::Window;

/// What is kept of the call's time for writing the page out and reading it.
const WRAP_UP: Duration = Duration::from_secs(4);

/// The number that JavaScript gives to a callback that waits.
pub(crate) type Task = u32;

pub(crate) struct Settings {
    pub(crate) timeout: Duration,
    /// How much waiting for timers may be skipped.
    pub(crate) wait: Duration,
    pub(crate) readable_origins: Vec<Origin>,
    pub(crate) offset: u64,
}

/// What the event loop shares with the functions that JavaScript calls.
pub(crate) struct Tab {
    pub(crate) url: Url,
    pub(crate) deadline: Cell<Instant>,
    pub(crate) import_map: RefCell<ImportMap>,
    pub(crate) network: RefCell<Network>,
    pub(crate) report: RefCell<Report>,
    pub(crate) timers: RefCell<Timers>,
}

/// Runs the scripts of the page at `url` until they rest or their time is up.
pub(crate) fn render(
    html: &str,
    url: Option<&Url>,
    settings: Settings,
) -> Result<(String, Report)> {
    let url = url.cloned().map_or_else(|| parse_url("about:blank"), Ok)?;
    let time_left = context::time_left();
    let wrap_up = WRAP_UP.min(time_left / 3);
    let tab = Rc::new(Tab {
        deadline: Cell::new(Instant::now() + time_left - wrap_up),
        import_map: RefCell::default(),
        network: Network::new(&url, settings.readable_origins, settings.offset).into(),
        report: RefCell::default(),
        timers: RefCell::default(),
        url,
    });
    let window = Window::open(&tab, html)?;

    tab.deadline.update(|latest| latest.min(Instant::now() + settings.timeout));
    let ending = window.with("run", |main| Ok(tab.run(&main.get("wake")?, settings.wait)))?;

    tab.deadline.set(Instant::now() + wrap_up * 3 / 4);
    Ok((window.serialize()?, tab.close(ending)))
}

impl Tab {
    pub(crate) fn is_late(&self) -> bool {
        Instant::now() >= self.deadline.get()
    }

    pub(crate) fn report_thrown(&self, thrown: Value<'_>) {
        let message = describe(thrown);
        self.report.borrow_mut().add_problem(None, &message);
    }

    /// The event loop.
    fn run(&self, wake: &Function<'_>, wait: Duration) -> Ending {
        let ctx = wake.ctx();
        loop {
            let outcome = match ctx.drain_jobs() {
                _ if self.is_late() => return Ending::Timeout,
                Err(failed_job) => failed_job.into_value(ctx).and_then(|it| Err(ctx.throw(it))),
                Ok(()) => match self.next_task(wait) {
                    Break(ending) => return ending,
                    Continue(None) => Ok(()),
                    Continue(Some((task, None))) => wake.call((task,)),
                    Continue(Some((task, Some(arrival)))) => {
                        host::deliver(ctx, self, arrival).and_then(|it| wake.call((task, it)))
                    }
                },
            };
            if outcome.is_err() {
                let thrown = ctx.catch();
                if !self.is_late() {
                    self.report_thrown(thrown);
                }
            }
        }
    }

    /// Waits for real while a request is under way, and otherwise skips to the next timer.
    fn next_task(&self, wait: Duration) -> ControlFlow<Ending, Option<(Task, Option<Arrival>)>> {
        let (mut network, mut timers) = (self.network.borrow_mut(), self.timers.borrow_mut());
        match timers.until_next() {
            until_next if network.is_busy() => {
                let started = Instant::now();
                let time_left = self.deadline.get().saturating_duration_since(started);
                let arrival = network.next(until_next.map_or(time_left, |it| it.min(time_left)));
                timers.pass(started.elapsed());
                if let Some((task, arrival)) = arrival {
                    return Continue(Some((task, Some(arrival))));
                }
            }
            Some(until_next) if timers.skipped() + until_next <= wait => timers.skip(until_next),
            Some(_) => return Break(Ending::Waited),
            None => return Break(Ending::Idle),
        }
        Continue(timers.pop_due().map(|task| (task, None)))
    }

    fn close(&self, ending: Ending) -> Report {
        let (mut report, network) = (self.report.take(), self.network.borrow());
        (report.ending, report.requests) = (ending, network.requests);
        network.refusals.iter().for_each(|refusal| report.add_refusal(refusal));
        report.close();
        report
    }
}
