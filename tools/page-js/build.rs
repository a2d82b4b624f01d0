//! Compiles `js/` to QuickJS bytecode, since every call is a new instance that would parse it again.

use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use rquickjs::loader::{BuiltinResolver, ModuleLoader};
use rquickjs::module::{ModuleDef, WriteOptions};
use rquickjs::{CatchResultExt, Context, Module, Runtime};

/// Stands in for a module while one that imports it is compiled.
struct Empty;

impl ModuleDef for Empty {}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=js");
    let mut names = Vec::new();
    for entry in fs::read_dir("js")? {
        names.push(entry?.file_name().display().to_string());
    }
    names.sort();

    let (out, mut table) = (PathBuf::from(env::var("OUT_DIR")?), String::new());
    for name in &names {
        fs::write(out.join(name), compile(name, &names)?)?;
        writeln!(table, "({name:?}, include_bytes!({name:?})),")?;
    }
    Ok(fs::write(out.join("bytecode.rs"), format!("&[\n{table}]"))?)
}

fn compile(name: &str, all: &[String]) -> Result<Vec<u8>, Box<dyn Error>> {
    let (mut resolver, mut loader) = (BuiltinResolver::default(), ModuleLoader::default());
    for other in all {
        resolver.add_module(other);
        loader.add_module(other, Empty);
    }
    let runtime = Runtime::new()?;
    runtime.set_loader(resolver, loader);
    let source = fs::read(format!("js/{name}"))?;
    Context::full(&runtime)?.with(|ctx| {
        let options = WriteOptions { strip_source: true, strip_debug: true, ..Default::default() };
        let module = Module::declare(ctx.clone(), name, source);
        let bytecode = module.and_then(|module| module.write(options)).catch(&ctx);
        Ok(bytecode.map_err(|error| format!("js/{name}: {error}"))?)
    })
}
