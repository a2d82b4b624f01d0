//! `mpp connect`.

mod client;
mod format;

use std::path::{Path, PathBuf};
use std::{env, fs};

use clap::{Args, Parser};
use mpp_runtime::core::{ByteSize, text};
use mpp_runtime::files::{self, Readers, failed};
use mpp_runtime::{Code, Error, Result};
use serde_json::{Value, json};

pub(super) use self::client::Client;
use crate::{Cli, terminal};

const MAX_FILE: ByteSize = ByteSize::mb(64);
/// A client passes few of the shell's variables on to a server, so these go in its file.
const FOLDER_VARIABLES: [&str; 2] = ["MPP_HOME", "MPP_CACHE"];
const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Args)]
pub(crate) struct Connect {
    /// The client whose configuration to change
    #[arg(ignore_case = true)]
    client: Client,
    /// Show what would be set, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// The file to change, in place of the one for all of this user's projects
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,
    /// Options for `mpp serve`, such as --only ghost-browser [default: those already there]
    #[arg(last = true, value_name = "SERVE OPTIONS")]
    options: Vec<String>,
}

impl Connect {
    pub(super) fn execute(self) -> Result<()> {
        let client = self.client;
        let path = self.file.clone().map_or_else(|| client.file(), Ok)?;
        let about = |error: Error| error.about(path.display());
        let old = files::read_optional(&path, MAX_FILE)?;
        let bytes = old.as_deref().unwrap_or_default();
        let before = text::decode(bytes).map_err(about)?;
        let arguments = self.arguments(&client.entry(&before).map_err(about)?)?;
        let addition = client.configuration(&this_program()?, arguments, folders()?);
        let after = client.format().merge(&before, &addition).map_err(about)?;

        let Some(after) = after else {
            terminal::note(format_args!("{client} already has mpp, in {}", path.display()));
            return Ok(());
        };
        if self.dry_run {
            terminal::note(format_args!("This would be set in {}:", path.display()));
            let alone = client.format().merge("", &addition)?.unwrap_or_default();
            return terminal::data(alone.trim());
        }
        let mark = if bytes.starts_with(BYTE_ORDER_MARK.as_bytes()) { BYTE_ORDER_MARK } else { "" };
        let new = [mark, &after].concat();
        match &old {
            Some(old) => {
                let backup = replace(&path, old, new.as_bytes())?;
                terminal::note(format_args!("The old file is kept as {}", backup.display()));
            }
            None => {
                path.parent().map(files::create_private_dir).transpose()?;
                files::write_new(&path, new.as_bytes(), Readers::Owner)?;
            }
        }
        terminal::note(format_args!("Added mpp to {}\nRestart {client} to use it", path.display()));
        Ok(())
    }

    /// Options that are already there stay, since dropping an `--only` would offer more tools.
    fn arguments(&self, entry: &Value) -> Result<Value> {
        if !entry.is_null() && entry["args"][0] != "serve" {
            let client = self.client;
            return Err(Error::invalid(format!("{client} already has another server named mpp"))
                .with_hint("rename or remove that entry first"));
        }
        if self.options.is_empty() && !entry.is_null() {
            return Ok(entry["args"].clone());
        }
        let usage = |cause: &str| Error::new(Code::USAGE, cause).with_hint("mpp serve --help");
        let command: Vec<_> =
            ["mpp", "serve"].into_iter().chain(self.options.iter().map(String::as_str)).collect();
        if command.iter().any(|option| option.starts_with("--http")) {
            return Err(usage("a server that the client starts cannot use --http"));
        }
        Cli::try_parse_from(&command).map_err(|error| usage(&crate::cause_of(&error)))?;
        Ok(json!(command[1..]))
    }
}

/// By its whole path, since a desktop client does not have the shell's `PATH`.
fn this_program() -> Result<String> {
    literal(&env::current_exe().map_err(failed(Path::new("this program")))?)
}

fn folders() -> Result<Vec<(&'static str, String)>> {
    let set = FOLDER_VARIABLES.into_iter().filter_map(|name| Some((name, client::variable(name)?)));
    set.map(|(name, path)| {
        Ok((name, literal(&std::path::absolute(&path).map_err(failed(&path))?)?))
    })
    .collect()
}

/// Clients expand `${…}` in these values, and have no way to escape it.
fn literal(path: &Path) -> Result<String> {
    path.to_str().filter(|path| !path.contains("${")).map(String::from).ok_or_else(|| {
        Error::invalid("a client cannot be given a path that has ${ in it, or is not UTF-8")
            .about(path.display())
    })
}

/// Replaces a file's content, keeping its permissions and any link to it. Gives the backup's path.
fn replace(path: &Path, old: &[u8], new: &[u8]) -> Result<PathBuf> {
    let target = path.canonicalize().map_err(failed(path))?;
    let permissions = target.metadata().map_err(failed(path))?.permissions();
    if permissions.readonly() {
        return Err(Error::new(Code::STORAGE, format!("{} is read-only", target.display()))
            .with_hint("make it writable, or see what to add to it with --dry-run"));
    }
    let mut backup = path.with_added_extension("mpp-backup");
    for number in 2.. {
        if backup.symlink_metadata().is_err() {
            break;
        }
        backup = path.with_added_extension(format!("mpp-backup-{number}"));
    }
    files::write_new(&backup, old, Readers::Owner)?;
    files::write(&target, new, Readers::Owner)?;
    fs::set_permissions(&target, permissions).map_err(failed(path))?;
    Ok(backup)
}
