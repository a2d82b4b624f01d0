//! The `host` object of `js/host.js`: all that JavaScript can ask of Rust.

use std::rc::Rc;
use std::time::Duration;

use mpp_sdk::Url;
use mpp_sdk::http::{Request, Response};
use rquickjs::convert::List;
use rquickjs::prelude::Func;
use rquickjs::{Ctx, IntoJs, Object, Result, TypedArray, Value};

use crate::network::Arrival;
use crate::report::describe;
use crate::tab::{Tab, Task};
use crate::{markup, modules, urls};

/// Defines functions on `$host`, each with its own handle on `$tab`.
macro_rules! define {
    ($host:ident, $tab:ident, { $($name:literal => $function:expr,)+ }) => {
        $({
            let $tab = Rc::clone($tab);
            $host.set($name, Func::from($function))?;
        })+
    };
}

pub(crate) fn new<'js>(ctx: &Ctx<'js>, tab: &Rc<Tab>) -> Result<Object<'js>> {
    let host = Object::new(ctx.clone())?;
    host.set("url", tab.url.as_str())?;
    host.set("resolveUrl", Func::from(urls::resolve))?;
    host.set("urlPart", Func::from(urls::part))?;
    host.set("setUrlPart", Func::from(urls::with_part))?;
    host.set("parseQuery", Func::from(urls::parse_query))?;
    host.set("encodeQuery", Func::from(urls::encode_query))?;
    host.set("encodeText", Func::from(encode_text))?;
    host.set("decodeText", Func::from(decode_text))?;
    host.set("runModule", Func::from(modules::run_module))?;
    define!(host, tab, {
        "parse" => move |html: String, context: Option<String>, builder: Object<'js>| {
            markup::build(&html, context, &builder, tab.deadline.get())
        },
        "setTimer" => move |task: Task, milliseconds: u32| {
            tab.timers.borrow_mut().set(task, Duration::from_millis(milliseconds.into()))
        },
        "clearTimer" => move |task: Task| tab.timers.borrow_mut().clear(task),
        "skippedTime" => move || tab.timers.borrow().skipped().as_millis() as f64,
        "fetch" => move |task: Task, method: String, url: String, headers: Vec<List<(String, String)>>| {
            let request = Request::new(&method, &url).map(|request| {
                headers.into_iter().fold(request, |it, List((name, value))| it.header(&name, value))
            });
            tab.network.borrow_mut().fetch(task, url, request)
        },
        "download" => move |task: Task, url: String| tab.network.borrow_mut().download(&url, Some(task)),
        "addScript" => move |url: String| tab.report.borrow_mut().add_script(&url),
        // Its error is caught on this side, since JavaScript cannot catch running out of memory.
        "runClassic" => move |ctx: Ctx<'js>, number: usize, url: String, source: Option<String>| {
            let error = match modules::run_classic(&ctx, &tab, &url, source) {
                Err(interrupted) if tab.is_late() => return Err(interrupted),
                outcome => outcome.err().map(|_| describe(ctx.catch())),
            };
            tab.report.borrow_mut().end_script(number, error);
            Ok(())
        },
        "addImportMap" => move |number: usize, base: String, json: String| {
            let base = Url::parse(&base).unwrap_or_else(|_| tab.url.clone());
            let error = tab.import_map.borrow_mut().add(&json, &base).err();
            tab.report.borrow_mut().end_script(number, error.map(|it| format!("bad import map: {it}")))
        },
        "scriptRan" => move |number: usize| tab.report.borrow_mut().end_script(number, None),
        "scriptFailed" => move |number: usize, thrown: Value<'js>| {
            let error = describe(thrown);
            tab.report.borrow_mut().end_script(number, Some(error))
        },
        "reportError" => move |thrown: Value<'js>| tab.report_thrown(thrown),
        "reportNavigation" => move |url: String| tab.report.borrow_mut().navigation = Some(url),
    });
    Ok(host)
}

/// What a task is woken with. Why a request failed is for the caller alone, as in a browser's console.
pub(crate) fn deliver<'js>(ctx: &Ctx<'js>, tab: &Tab, arrival: Arrival) -> Result<Value<'js>> {
    match arrival {
        Arrival::Script(has_arrived) => has_arrived.into_js(ctx),
        Arrival::Data(url, Ok(response)) => {
            if response.status >= 400 {
                tab.report.borrow_mut().add_problem(Some(&url), &response.status_error().message);
            }
            answer(ctx, response)
        }
        Arrival::Data(url, Err(error)) => {
            tab.report.borrow_mut().add_problem(Some(&url), &error.message);
            ().into_js(ctx)
        }
    }
}

fn answer<'js>(ctx: &Ctx<'js>, response: Response) -> Result<Value<'js>> {
    let answer = Object::new(ctx.clone())?;
    answer.set("status", response.status)?;
    answer.set("url", response.url.as_str())?;
    answer.set("redirected", !response.redirects.is_empty())?;
    answer.set("headers", response.headers.into_iter().map(List).collect::<Vec<_>>())?;
    answer.set("body", TypedArray::<u8>::new_copy(ctx.clone(), response.body)?)?;
    Ok(answer.into_value())
}

/// A copy, so that it counts against the page's memory.
fn encode_text(ctx: Ctx<'_>, text: String) -> Result<TypedArray<'_, u8>> {
    TypedArray::new_copy(ctx, text.as_bytes())
}

fn decode_text(bytes: TypedArray<'_, u8>, content_type: String) -> String {
    #[expect(unsafe_code, reason = "rquickjs has no safe view of an array's bytes")]
    // SAFETY: no JavaScript runs, which could move or free the bytes, before the borrow ends.
    let bytes = unsafe { bytes.as_bytes() }.unwrap_or_default();
    mpp_dom::decode_text(bytes, Some(&content_type)).into_owned()
}
