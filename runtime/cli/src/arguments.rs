//! Arguments that several commands share: packages, keys and input.

use std::path::{Path, PathBuf};
use std::{env, io};

use clap::Args;
use mpp_runtime::core::{ByteSize, KeyFile, MAX_JSON, MAX_PACKAGE, SecretKey, text};
use mpp_runtime::{Code, Error, Home, PublicKey, Result, Verified, files};
use zeroize::Zeroizing;

use crate::terminal;

pub(crate) const MAX_KEY_FILE: ByteSize = ByteSize::kb(64);
const PASSPHRASE_VARIABLE: &str = "MPP_KEY_PASSPHRASE";
const KEY_VARIABLE: &str = "MPP_SIGNING_KEY";

/// The path that an argument is, if it starts with `.` or `/` or ends in `.mpp`. Any other is a name.
pub(crate) fn as_path(argument: &str) -> Option<&Path> {
    (argument.starts_with(['.', '/']) || argument.ends_with(".mpp")).then(|| Path::new(argument))
}

pub(crate) fn package_file(path: &Path) -> Result<Verified> {
    Verified::new(files::read(path, MAX_PACKAGE)?).map_err(|error| error.about(path.display()))
}

/// A file's text, as its author saved it.
pub(crate) fn text_file(path: &Path, limit: ByteSize) -> Result<String> {
    Ok(text::decode(&files::read(path, limit)?)
        .map_err(|error| error.about(path.display()))?
        .into_owned())
}

pub(crate) fn standard_input(limit: ByteSize) -> Result<String> {
    let name = Path::new("standard input");
    Ok(text::decode(&files::read_from(io::stdin(), name, limit)?)
        .map_err(|error| error.about(name.display()))?
        .into_owned())
}

/// A script, from its file or, for `-`, from standard input.
pub(crate) fn script(path: &Path) -> Result<String> {
    if path == "-" { standard_input(MAX_JSON) } else { text_file(path, MAX_JSON) }
}

#[derive(Args)]
pub(crate) struct Input {
    /// The input: JSON text, @FILE, or - for standard input
    #[arg(
        long,
        short,
        default_value = "{}",
        value_name = "JSON|@FILE|-",
        allow_hyphen_values = true
    )]
    input: String,
}

impl Input {
    pub(crate) fn read(self) -> Result<String> {
        match self.input.strip_prefix('@') {
            Some(path) => text_file(Path::new(path), MAX_JSON),
            None if self.input == "-" => standard_input(MAX_JSON),
            None => Ok(self.input),
        }
    }
}

/// Refuses a secret key among the arguments, which the error about that argument would print.
pub(crate) fn refuse_secret_keys() -> Result<(), clap::Error> {
    let is_secret = |text: &str| text.len() < 1024 && text.parse::<KeyFile>().is_ok();
    if env::args_os().any(|argument| argument.to_string_lossy().splitn(2, '=').any(is_secret)) {
        let cause = format!("an argument is a secret key: give its file, or set {KEY_VARIABLE}\n");
        return Err(clap::Error::raw(clap::error::ErrorKind::InvalidValue, cause));
    }
    Ok(())
}

/// A public key, or a file that holds one.
pub(crate) fn public_key(argument: &str) -> Result<PublicKey> {
    let path = Path::new(argument);
    if path.is_file() { text_file(path, MAX_KEY_FILE)?.parse() } else { argument.parse() }
}

#[derive(Args)]
pub(crate) struct SigningKey {
    /// The secret key: a file, or the id given to `mpp keygen` [default: the key in $MPP_SIGNING_KEY]
    #[arg(long, value_name = "FILE|ID")]
    pub(crate) key: Option<PathBuf>,
}

impl SigningKey {
    pub(crate) fn load(&self, home: &Home) -> Result<SecretKey> {
        let (source, text) = match &self.key {
            Some(given) => {
                let by_id = home
                    .key_path(&given.to_string_lossy())
                    .ok()
                    .filter(|path| path.exists() && !given.is_file());
                let path = by_id.as_ref().unwrap_or(given);
                (path.display().to_string(), Zeroizing::new(text_file(path, MAX_KEY_FILE)?))
            }
            None => (KEY_VARIABLE.into(), variable(KEY_VARIABLE).ok_or_else(no_key)?),
        };
        let unlock = || {
            text.parse::<KeyFile>()?.unlock(|| passphrase(&format!("Passphrase for {source}: ")))
        };
        unlock().map_err(|error| error.about(&source))
    }
}

/// From the environment, or else from the person at the terminal.
pub(crate) fn passphrase(prompt: &str) -> Result<Zeroizing<String>> {
    match variable(PASSPHRASE_VARIABLE) {
        Some(passphrase) => Ok(passphrase),
        None if terminal::is_interactive() => terminal::ask_hidden(prompt),
        None => Err(Error::new(
            Code::USAGE,
            "a passphrase is needed, and there is no terminal to ask on",
        )
        .with_hint(format!("set {PASSPHRASE_VARIABLE}"))),
    }
}

fn variable(name: &str) -> Option<Zeroizing<String>> {
    env::var(name).ok().filter(|value| !value.is_empty()).map(Zeroizing::new)
}

fn no_key() -> Error {
    Error::new(Code::USAGE, format!("signing needs a key: give --key, or set {KEY_VARIABLE}"))
        .with_hint("make one with: mpp keygen me")
}

/// The running command, quoted so that it can be pasted into a shell.
pub(crate) fn this_command() -> String {
    let arguments: Vec<_> =
        env::args_os().skip(1).map(|argument| argument.display().to_string()).collect();
    format!("mpp {}", shlex::try_join(arguments.iter().map(String::as_str)).unwrap_or_default())
}
