//! Builds each folder of `tools/` that has an `mpp.toml`, and signs it with a key that is thrown away.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use mpp_core::{SecretKey, Tool, Unsigned};
use mpp_guest_build::GuestBuild;

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../..").canonicalize()?;
    let (tools, out) = (root.join("tools"), PathBuf::from(env::var("OUT_DIR")?));
    println!("cargo::rerun-if-changed={}", root.join("wit").display());
    let mut names = Vec::new();
    for entry in fs::read_dir(&tools)? {
        let entry = entry?;
        if entry.file_name() != "target" {
            println!("cargo::rerun-if-changed={}", entry.path().display());
        }
        if entry.path().join("mpp.toml").exists() {
            names.push(entry.file_name().display().to_string());
        }
    }
    names.sort();

    // Beside the profiles' folders, so that builds, tests and lints share one set of guests.
    let target_dir = out.ancestors().nth(4).unwrap_or(&out).join("guests");
    let mut build = GuestBuild::nested(&tools, &target_dir);
    for name in &names {
        build.package(name);
    }
    let components = build.run()?;

    let key = SecretKey::generate()?;
    let mut list = String::new();
    for name in &names {
        let component = components
            .iter()
            .find(|path| path.ends_with(format!("{}.wasm", name.replace('-', "_"))));
        let component =
            fs::read(component.ok_or_else(|| format!("tools/{name} built no component"))?)?;
        let folder = tools.join(name);
        let described = Tool::parse_list(&fs::read(folder.join("tools.json"))?)?;
        let package = Unsigned::new(&fs::read(folder.join("mpp.toml"))?, &component, &described)?
            .sign(&key)?;
        let (file, digest) = (out.join(format!("{name}.mpp")), package.info().digest);
        fs::write(&file, package.bytes())?;
        writeln!(
            list,
            "Builtin {{ name: {name:?}, digest: \"{digest}\", bytes: include_bytes!({file:?}) }},"
        )?;
    }
    Ok(fs::write(out.join("builtins.rs"), format!("[\n{list}]"))?)
}
