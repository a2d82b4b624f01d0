//! A QuickJS runtime with the window of `js/` in it.

use std::hash::{BuildHasher, RandomState};
use std::mem::ManuallyDrop;
use std::rc::Rc;

use mpp_sdk::{Error, Result};
use rquickjs::loader::bundle::{Bundle, ScaBundleData};
use rquickjs::{Context, Ctx, Function, Module, Object, Persistent, Runtime};

use crate::host;
use crate::modules::PageModules;
use crate::report::describe;
use crate::tab::Tab;

/// The modules of `js/`, which `build.rs` compiled.
const BYTECODE: ScaBundleData<&[u8]> = include!(concat!(env!("OUT_DIR"), "/bytecode.rs"));

/// What scripts may allocate. The rest of the manifest's memory is for downloads and for reading.
const SCRIPT_MEMORY: usize = 128 << 20;
/// Added afterwards, so that a page that used all of its memory can still be written out.
const WRITING_MEMORY: usize = 32 << 20;
/// Small enough that runaway recursion is a `RangeError` before the sandbox's own stack ends.
const STACK: usize = 256 << 10;
/// A first collection any sooner would only slow down the start.
const FIRST_COLLECTION: usize = 16 << 20;

/// It is never dropped: the instance ends with the call, which frees everything sooner.
pub(crate) struct Window {
    context: ManuallyDrop<Context>,
    /// What `js/main.js` exports.
    main: ManuallyDrop<Persistent<Object<'static>>>,
}

impl Window {
    /// Builds the page's tree. None of its scripts has run yet.
    pub(crate) fn open(tab: &Rc<Tab>, html: &str) -> Result<Self> {
        let context = new_runtime(tab).and_then(|runtime| Context::full(&runtime));
        let context = ManuallyDrop::new(context.map_err(|error| failure("opened", error))?);
        let main = context.with(|ctx| {
            let import = || {
                ctx.globals().set("host", host::new(&ctx, tab)?)?;
                Module::import(&ctx, "main.js")?.finish::<Object<'_>>()
            };
            Ok(Persistent::save(&ctx, import().map_err(|error| caught(&ctx, "opened", error))?))
        })?;
        context.runtime().set_loader(PageModules(Rc::clone(tab)), PageModules(Rc::clone(tab)));

        let window = Self { context, main: ManuallyDrop::new(main) };
        window.with("built", |main| main.get::<_, Function<'_>>("open")?.call::<_, ()>((html,)))?;
        Ok(window)
    }

    /// The page as it would be drawn now.
    pub(crate) fn serialize(&self) -> Result<String> {
        self.context.runtime().set_memory_limit(SCRIPT_MEMORY + WRITING_MEMORY);
        self.with("written out", |main| main.get::<_, Function<'_>>("serialize")?.call(()))
    }

    /// Works with the exports of `js/main.js`. If that fails, the page could not be `done`.
    pub(crate) fn with<T>(
        &self,
        done: &str,
        work: impl FnOnce(Object<'_>) -> rquickjs::Result<T>,
    ) -> Result<T> {
        self.context.with(|ctx| {
            let main = Persistent::clone(&self.main).restore(&ctx);
            main.and_then(work).map_err(|error| caught(&ctx, done, error))
        })
    }
}

fn new_runtime(tab: &Rc<Tab>) -> rquickjs::Result<Runtime> {
    let runtime = Runtime::new()?;
    runtime.set_memory_limit(SCRIPT_MEMORY);
    runtime.set_max_stack_size(STACK);
    runtime.set_gc_threshold(FIRST_COLLECTION);
    runtime.set_loader(Bundle(BYTECODE), Bundle(BYTECODE));

    let watched = Rc::clone(tab);
    runtime.set_interrupt_handler(Some(Box::new(move || watched.is_late())));

    let (tab, identities) = (Rc::clone(tab), RandomState::new());
    runtime.set_host_promise_rejection_tracker(Some(Box::new(
        move |_, promise, reason, is_handled| {
            let promise = identities.hash_one(promise);
            if is_handled {
                tab.report.borrow_mut().remove_rejection(promise);
            } else if !tab.is_late() {
                let reason = describe(reason);
                tab.report.borrow_mut().add_rejection(promise, reason);
            }
        },
    )));
    Ok(runtime)
}

fn caught(ctx: &Ctx<'_>, done: &str, error: rquickjs::Error) -> Error {
    failure(done, if error.is_exception() { describe(ctx.catch()) } else { error.to_string() })
}

fn failure(done: &str, cause: impl std::fmt::Display) -> Error {
    Error::new("render_failed", format!("the page could not be {done}: {cause}"))
        .with_hint("ghost-browser/read gives what the page has without its scripts")
}
