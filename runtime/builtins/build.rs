//! Builds each folder of `tools/` that has an `mpp.toml`, and signs it with a key that is thrown away.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use mpp_core::{SecretKey, Tool, Unsigned};
use mpp_guest_build::{CToolchain, GuestBuild};

/// When set, a missing C toolchain fails the build, in place of leaving the QuickJS packages out.
const REQUIRE_ALL: &str = "MPP_REQUIRE_ALL";
const INSTALL_TOOLCHAIN: &str = "sudo apt-get install clang-19 wasi-libc";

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
    let left_out = match c_toolchain()? {
        Some(toolchain) => {
            toolchain.serve(&mut build);
            Vec::new()
        }
        None => names.extract_if(.., |name| embeds_quickjs(&tools.join(name))).collect(),
    };
    for name in &left_out {
        println!("cargo::warning={name} is left out. It needs: {INSTALL_TOOLCHAIN}");
    }
    fs::write(out.join("left_out.rs"), format!("{left_out:?}"))?;
    println!(
        "cargo::rustc-env=MPP_BUILD_ALL={INSTALL_TOOLCHAIN} && {REQUIRE_ALL}=1 cargo build --release"
    );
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

fn c_toolchain() -> Result<Option<CToolchain>, String> {
    println!("cargo::rerun-if-env-changed={REQUIRE_ALL}");
    println!("cargo::rerun-if-env-changed=WASI_SDK");
    match CToolchain::find() {
        None if env::var_os(REQUIRE_ALL).is_some() => Err(format!(
            "no clang compiles for WASI here. Set WASI_SDK, or run: {INSTALL_TOOLCHAIN}"
        )),
        found => Ok(found),
    }
}

fn embeds_quickjs(package: &Path) -> bool {
    fs::read_to_string(package.join("Cargo.toml")).is_ok_and(|text| text.contains("rquickjs"))
}
