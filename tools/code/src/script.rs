//! One script, from its text to its outcome.

use std::mem::ManuallyDrop;
use std::rc::Rc;
use std::time::Duration;

use mpp_sdk::{Error, Result};
use rquickjs::context::EvalOptions;
use rquickjs::{Context, Ctx, Promise, Runtime};

use crate::event_loop::{EventLoop, Rejections};
use crate::stopwatch::Stopwatch;
use crate::{Summary, failure, output, tools};

/// The name of the script in stack traces.
pub(crate) const FILE: &str = "script";
/// Low enough that QuickJS throws a `RangeError` before the sandbox's own stack runs out.
const MAX_STACK: usize = 256 << 10;

pub(crate) fn run(source: &str, max_computing: Duration) -> Result<Summary> {
    let broken = |error: rquickjs::Error| Error::new(failure::SCRIPT_ERROR, error.to_string());
    // The instance ends with the script, so freeing the heap object by object would be wasted time.
    let runtime = ManuallyDrop::new(Runtime::new().map_err(broken)?);
    let context = ManuallyDrop::new(Context::full(&runtime).map_err(broken)?);
    runtime.set_max_stack_size(MAX_STACK);
    let rejections = Rejections::track(&runtime);
    let stopwatch = Rc::new(Stopwatch::start(max_computing));
    let watched = Rc::clone(&stopwatch);
    runtime.set_interrupt_handler(Some(Box::new(move || watched.is_spent())));

    context.with(|ctx| {
        let events = EventLoop::new(Rc::clone(&stopwatch), rejections);
        let Err(error) = start(&ctx, source, &events).and_then(|main| events.run(&ctx, &main))
        else {
            return Ok(Summary { calls: events.calls() });
        };
        let thrown = if error.is_exception() { ctx.catch() } else { return Err(broken(error)) };
        let line = failure::line(&thrown).map(|line| line.min(source.lines().count()));
        let error = match stopwatch.overrun() {
            Some(overrun) => overrun,
            None => events.refusal_behind(&thrown).unwrap_or_else(|| failure::describe(&thrown)),
        };
        Err(failure::at(line, error))
    })
}

fn start<'js>(
    ctx: &Ctx<'js>,
    source: &str,
    events: &Rc<EventLoop<'js>>,
) -> rquickjs::Result<Promise<'js>> {
    output::install(ctx, events)?;
    tools::install(ctx, events)?;
    events.install_timers(ctx)?;

    let mut options = EvalOptions::default();
    options.strict = false;
    options.filename = Some(FILE.into());
    // A function's body may `await` and `return`. It starts on the first line, so lines keep their numbers.
    let shebang = if source.starts_with("#!") { "//" } else { "" };
    ctx.eval_with_options(format!("(async () => {{{shebang}{source}\n}})()"), options)
}
