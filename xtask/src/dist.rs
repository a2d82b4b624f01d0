//! `cargo xtask dist`: an archive of the binary, checked as its user would receive it.

use std::collections::BTreeMap;
use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::{Result, cargo, root, run};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const COMPLETIONS: [(&str, &str); 3] =
    [("bash", "mpp.bash"), ("fish", "mpp.fish"), ("zsh", "_mpp")];

/// The ordinary release build, so that nothing is compiled twice.
pub(crate) fn build() -> Result<PathBuf> {
    let messages = stdout_of(cargo(".").args([
        "build",
        "--locked",
        "--release",
        "--message-format=json-render-diagnostics",
    ]))?;
    let mut messages = messages.lines().flat_map(serde_json::from_str::<Value>);
    let binary = messages.find_map(|message| message["executable"].as_str().map(PathBuf::from));
    Ok(binary.ok_or("cargo built no binary")?)
}

/// Leaves the archive in `dist`, beside the binary's folder, only if it passes.
pub(crate) fn ship(binary: &Path) -> Result {
    let binary = std::path::absolute(binary)?;
    let name = format!("mpp-{VERSION}-{ARCH}-{OS}");
    let (staging, elsewhere) = (tempfile::tempdir()?, tempfile::tempdir()?);
    fill(&staging.path().join(&name), &binary)?;
    let archive = staging.path().join("archive.tar.gz");
    run(Command::new("tar").current_dir(&staging).arg("-czf").arg(&archive).arg(&name))?;

    run(Command::new("tar").current_dir(&elsewhere).arg("-xzf").arg(&archive))?;
    check(&elsewhere.path().join(&name))?;

    let folder = binary.ancestors().nth(2).ok_or("the binary is in no folder")?.join("dist");
    let shipped = folder.join(format!("{name}.tar.gz"));
    fs::create_dir_all(&folder)?;
    fs::copy(&archive, &shipped)?;
    println!("{}", shipped.display());
    Ok(())
}

fn fill(folder: &Path, binary: &Path) -> Result {
    fs::create_dir_all(folder.join("completions"))?;
    fs::copy(binary, folder.join("mpp"))
        .map_err(|error| format!("{}: {error}", binary.display()))?;
    for file in ["LICENSE", "README.md"] {
        fs::copy(root().join(file), folder.join(file))?;
    }
    run(Command::new("cp").arg("-R").args(["docs", "examples"]).arg(folder).current_dir(root()))?;
    for (shell, file) in COMPLETIONS {
        let script = stdout_of(Command::new(binary).args(["completions", shell]))?;
        fs::write(folder.join("completions").join(file), script)?;
    }
    Ok(())
}

/// Runs the unpacked binary with a new home and no environment.
fn check(folder: &Path) -> Result {
    let mpp = |arguments: &[&str]| {
        let mut command = Command::new(folder.join("mpp"));
        stdout_of(command.args(arguments).current_dir(folder).env_clear().env("HOME", folder))
    };
    let version = format!("mpp {VERSION} (build {})", mpp_fingerprint::of(root())?);
    require_equal("version", mpp(&["--version"])?.trim_end(), &version)?;

    let listing = mpp(&["list", "--all"])?;
    require_equal("packages", &listed_packages(&listing), &source_packages()?).map_err(
        |error| {
            format!("{error}\nThe JavaScript packages are built in only with clang and wasi-libc.")
        },
    )?;

    let envelope = mpp(&["run", "ghost-browser", "--input", "@examples/tides.json"])?;
    let envelope: Value = serde_json::from_str(&envelope)?;
    require_equal(
        "page title",
        &envelope["data"]["title"],
        &"Tide tables for the north quay".into(),
    )
}

/// Each package's version and tools, by name.
type Packages = BTreeMap<String, (String, String)>;

/// Columns are two or more spaces apart: name, version, source, tools.
fn listed_packages(listing: &str) -> Packages {
    let row = |line: &str| {
        let mut cells =
            line.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).map(String::from);
        Some((cells.next()?, (cells.next()?, cells.nth(1)?)))
    };
    listing.lines().filter_map(row).collect()
}

fn source_packages() -> Result<Packages> {
    let mut packages = Packages::new();
    for folder in fs::read_dir(root().join("tools"))? {
        let folder = folder?.path();
        if !folder.join("mpp.toml").exists() {
            continue;
        }
        let manifest: toml::Table = fs::read_to_string(folder.join("mpp.toml"))?.parse()?;
        let field = |key: &str| manifest["package"][key].as_str().unwrap_or_default().to_owned();
        let tools: Vec<Value> = serde_json::from_slice(&fs::read(folder.join("tools.json"))?)?;
        let tools: Vec<_> = tools.iter().filter_map(|tool| tool["name"].as_str()).collect();
        packages.insert(field("name"), (field("version"), tools.join(", ")));
    }
    Ok(packages)
}

fn require_equal<T: PartialEq + std::fmt::Debug + ?Sized>(
    what: &str,
    shipped: &T,
    source: &T,
) -> Result {
    if shipped == source {
        return Ok(());
    }
    Err(format!("the archive has the wrong {what}\n  binary: {shipped:?}\n  source: {source:?}")
        .into())
}

fn stdout_of(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output()?;
    if !output.status.success() {
        return Err(format!(
            "{:?} failed: {}",
            command.get_args().collect::<Vec<_>>(),
            output.status
        )
        .into());
    }
    Ok(String::from_utf8(output.stdout)?)
}
