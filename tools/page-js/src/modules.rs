//! Gives QuickJS a page's scripts and the modules that they import.

use std::rc::Rc;

use mpp_sdk::Url;
use rquickjs::context::EvalOptions;
use rquickjs::loader::{ImportAttributes, Loader, Resolver};
use rquickjs::{Ctx, Exception, Module, Promise, Result};

use crate::tab::Tab;

pub(crate) struct PageModules(pub(crate) Rc<Tab>);

impl Resolver for PageModules {
    fn resolve<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        importer: &str,
        specifier: &str,
        _: Option<ImportAttributes<'js>>,
    ) -> Result<String> {
        let importer = Url::parse(importer).unwrap_or_else(|_| self.0.url.clone());
        let url = self.0.import_map.borrow().resolve(specifier, &importer);
        url.map(String::from).ok_or_else(|| {
            Exception::throw_type(ctx, &format!("cannot resolve the import \"{specifier}\""))
        })
    }
}

impl Loader for PageModules {
    fn load<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        url: &str,
        attributes: Option<ImportAttributes<'js>>,
    ) -> Result<Module<'js>> {
        let kind = attributes.map(|attributes| attributes.get_type()).transpose()?.flatten();
        let (final_url, text) = download(ctx, &self.0, url)?;
        match kind.as_deref() {
            None => declare(ctx, url, &final_url, text),
            Some("json") => {
                let source = format!("export default JSON.parse({})", serde_json::json!(text));
                declare(ctx, url, &final_url, source)
            }
            Some(kind) => Err(Exception::throw_type(ctx, &format!("cannot import {kind}"))),
        }
    }
}

/// Runs the script at `url`, or the inline `source` of the page at `url`.
pub(crate) fn run_classic(
    ctx: &Ctx<'_>,
    tab: &Tab,
    url: &str,
    source: Option<String>,
) -> Result<()> {
    let (url, source) = match source {
        Some(source) => (url.to_owned(), source),
        None => download(ctx, tab, url)?,
    };
    let mut options = EvalOptions::default();
    (options.strict, options.filename) = (false, Some(url));
    ctx.eval_with_options(source, options)
}

/// As [`run_classic`]. A module that was imported before does not run again.
pub(crate) fn run_module<'js>(
    ctx: Ctx<'js>,
    url: String,
    source: Option<String>,
) -> Result<Promise<'js>> {
    match source {
        Some(source) => Ok(declare(&ctx, &url, &url, source)?.eval()?.1),
        None => Module::import(&ctx, url),
    }
}

fn declare<'js>(ctx: &Ctx<'js>, name: &str, url: &str, source: String) -> Result<Module<'js>> {
    let module = Module::declare(ctx.clone(), name, source)?;
    module.meta()?.set("url", url)?;
    Ok(module)
}

/// A script's address after redirects, and its text.
fn download(ctx: &Ctx<'_>, tab: &Tab, url: &str) -> Result<(String, String)> {
    let script = tab.network.borrow_mut().script(url, tab.deadline.get());
    let script = script.map_err(|error| {
        Exception::throw_message(ctx, &format!("cannot load {url}: {}", error.message))
    })?;
    let text = mpp_dom::decode_text(&script.body, script.header("content-type"));
    Ok((script.url.to_string(), text.into_owned()))
}
