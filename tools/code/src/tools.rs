//! The `tools` object. It knows no names: the host judges each call, so a script starts as fast with 500 tools as with one.

use std::rc::Rc;

use rquickjs::function::Opt;
use rquickjs::proxy::{ProxyHandler, ProxyProperty};
use rquickjs::{Ctx, Exception, Function, IntoJs, Object, Proxy, Result, Value};

use crate::event_loop::{EventLoop, Request, Wanted};

/// What `await` and `JSON.stringify` look up on any object.
const PROTOCOL_NAMES: [&str; 2] = ["then", "toJSON"];

pub(crate) fn install<'js>(ctx: &Ctx<'js>, events: &Rc<EventLoop<'js>>) -> Result<()> {
    let events = Rc::clone(events);
    let packages = namespace(ctx, move |ctx, package| {
        // No package's name has an underscore, so `tools.ghost_browser` can mean only one thing.
        let (events, package) = (Rc::clone(&events), package.replace('_', "-"));
        namespace(ctx, move |ctx, tool| {
            let function = |wanted| caller(ctx, &events, &package, &tool, wanted);
            let call = function(Wanted::Data)?;
            call.set("envelope", function(Wanted::Envelope)?)?;
            Ok(call)
        })
    })?;
    ctx.globals().set("tools", packages)
}

/// An object that has every name.
fn namespace<'js, T: IntoJs<'js> + 'js>(
    ctx: &Ctx<'js>,
    member: impl Fn(&Ctx<'js>, String) -> Result<T> + 'js,
) -> Result<Proxy<'js>> {
    let handler =
        ProxyHandler::new(ctx.clone())?.with_getter(move |_, key: ProxyProperty<'js>, _| {
            let name = key.0.as_string().map(rquickjs::String::to_string_lossy).transpose()?;
            let name = name.filter(|name| !PROTOCOL_NAMES.contains(&&**name));
            name.map(|name| member(key.0.ctx(), name)).transpose()
        })?;
    Proxy::new(ctx.clone(), Object::new(ctx.clone())?, handler)
}

fn caller<'js>(
    ctx: &Ctx<'js>,
    events: &Rc<EventLoop<'js>>,
    package: &str,
    tool: &str,
    wanted: Wanted,
) -> Result<Function<'js>> {
    let (events, package, tool) = (Rc::clone(events), package.to_owned(), tool.to_owned());
    Function::new(ctx.clone(), move |ctx: Ctx<'js>, input: Opt<Value<'js>>| {
        let json = input.0.map(|input| ctx.json_stringify(input)).transpose()?.flatten();
        let (promise, resolve, reject) = ctx.promise()?;
        events.call(Request {
            package: package.clone(),
            tool: tool.clone(),
            input: json.map_or_else(|| Ok("{}".into()), |json| json.to_string_lossy())?,
            wanted,
            // Made now, while the stack still shows the line of the call.
            error: Exception::from_message(ctx, "")?,
            resolve,
            reject,
        })?;
        Result::Ok(promise)
    })
}
