//! `text` and `image`, which reach the caller, and `console`, which reaches only the log.

use std::rc::Rc;

use mpp_sdk::calls;
use rquickjs::function::{Opt, Rest, This};
use rquickjs::{Coerced, Ctx, Exception, Function, Object, Result, Value};
use serde::Serialize;

use crate::event_loop::EventLoop;

/// How the base64 of each kind of image starts.
const SIGNATURES: [(&str, &str); 4] = [
    ("iVBORw0KGg", "image/png"),
    ("/9j/", "image/jpeg"),
    ("R0lGOD", "image/gif"),
    ("UklGR", "image/webp"),
];

#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub(crate) enum Piece {
    Text { text: String },
    Image { data: String, mime_type: String },
}

pub(crate) fn install<'js>(ctx: &Ctx<'js>, events: &Rc<EventLoop<'js>>) -> Result<()> {
    let emit = |events: &EventLoop<'js>, ctx: &Ctx<'js>, piece: Piece| {
        let json = serde_json::to_string(&piece).unwrap_or_default();
        calls::emit(&json).map_err(|error| events.throw(ctx, error))
    };
    let (for_text, for_image) = (Rc::clone(events), Rc::clone(events));
    let text = move |ctx: Ctx<'js>, values: Rest<Value<'js>>| {
        emit(&for_text, &ctx, Piece::Text { text: joined(values)? })
    };
    let image = move |ctx: Ctx<'js>, source: Value<'js>, kind: Opt<Option<String>>| {
        emit(&for_image, &ctx, image(source, kind.0.flatten())?)
    };
    let log = Function::new(ctx.clone(), |values: Rest<Value<'js>>| {
        joined(values).map(|line| eprintln!("{line}"))
    })?;
    let console = Object::new(ctx.clone())?;
    for level in ["log", "info", "warn", "error", "debug"] {
        console.set(level, log.clone())?;
    }
    let globals = ctx.globals();
    globals.set("text", Function::new(ctx.clone(), text)?)?;
    globals.set("image", Function::new(ctx.clone(), image)?)?;
    globals.set("console", console)
}

fn joined(values: Rest<Value<'_>>) -> Result<String> {
    Ok(values.0.into_iter().map(render).collect::<Result<Vec<_>>>()?.join(" "))
}

/// Data as JSON, and anything else as `String` would give it.
pub(crate) fn render(value: Value<'_>) -> Result<String> {
    let ctx = value.ctx().clone();
    if let Some(symbol) = value.as_symbol() {
        return Ok(format!("Symbol({})", symbol.as_atom().to_string()?));
    }
    if value.is_promise() {
        return Ok("[a promise: await it]".into());
    }
    let is_data = value.is_object() && !value.is_error();
    let json = is_data.then(|| ctx.json_stringify(&value)).transpose()?.flatten();
    match json {
        Some(json) => json.to_string_lossy(),
        None => value.get::<Coerced<rquickjs::String>>()?.to_string_lossy(),
    }
}

/// Takes base64, a `data:` URL, a `Uint8Array`, or an object with `data` and perhaps `mimeType`.
pub(crate) fn image(source: Value<'_>, kind: Option<String>) -> Result<Piece> {
    let ctx = source.ctx().clone();
    let (source, kind) = match source.as_object().filter(|object| !object.is_typed_array::<u8>()) {
        Some(object) => (object.get("data")?, kind.or(object.get("mimeType")?)),
        None => (source, kind),
    };
    let encoded: String = match source.as_object() {
        Some(bytes) if bytes.is_typed_array::<u8>() => {
            bytes.get::<_, Function>("toBase64")?.call((This(bytes.clone()),))?
        }
        _ if source.is_string() => source.get()?,
        _ => {
            let usage = "image() takes base64, a data: URL, a Uint8Array or {data, mimeType}";
            return Err(Exception::throw_type(&ctx, usage));
        }
    };
    let in_url = encoded.strip_prefix("data:").and_then(|url| url.split_once(";base64,"));
    let (declared, data) =
        in_url.map_or((kind.as_deref(), &*encoded), |(kind, data)| (Some(kind), data));
    // The bytes outrank the label, since models' APIs refuse an image whose label is wrong.
    let sniffed = SIGNATURES.iter().find(|(start, _)| data.starts_with(start));
    let mime_type = sniffed.map(|(_, kind)| *kind).or(declared).ok_or_else(|| {
        Exception::throw_type(&ctx, "this is no PNG, JPEG, GIF or WebP: give image() its type too")
    })?;
    Ok(Piece::Image { data: data.split_ascii_whitespace().collect(), mime_type: mime_type.into() })
}
