//! The folders that the owner names. Wasmtime and cap-std keep every path inside them.

mod guard;
mod replace;

use std::path::{Path, PathBuf};
use std::thread;

use mpp_core::{Code, Error, Fs, Grant, Result};
use tokio::runtime::Handle;
use tokio::sync::oneshot;

pub(crate) use self::guard::add_to_linker;
use crate::Builder;
use crate::files::failed;
use crate::sandbox::Context;

/// A folder that one call may use, which the guest sees as `/NAME`.
#[derive(Clone)]
pub(crate) struct Folder {
    pub(crate) name: String,
    /// With links resolved.
    pub(crate) path: PathBuf,
    pub(crate) access: Fs,
}

/// A grant's folders. Links can change, so this is asked anew for each call.
pub(crate) fn approved(grant: &Grant, setup: &Builder) -> Result<Vec<Folder>> {
    let approve = |(name, path, access): (&str, &PathBuf, Fs)| {
        let own = setup.home.iter().map(crate::Home::path).chain(setup.cache.as_deref());
        let path = admit(path, own).map_err(|error| {
            error.about(format_args!("the folder {name:?} of {}", grant.package().name()))
        })?;
        Ok(Folder { name: name.into(), path, access })
    };
    grant.folders().map(approve).collect()
}

fn admit<'a>(path: &Path, own: impl Iterator<Item = &'a Path>) -> Result<PathBuf> {
    if !path.is_absolute() {
        return Err(Error::invalid(format!("{} is not a whole path", path.display()))
            .with_hint("in config.toml, write it from /, with no ~"));
    }
    let path = path.canonicalize().map_err(failed(path))?;
    match own.map(resolve).find(|own| own.starts_with(&path) || path.starts_with(own)) {
        Some(own) => Err(Error::denied(format!(
            "{} overlaps {}, where MPP keeps keys, policy or native code",
            path.display(),
            own.display()
        ))
        .with_hint("in config.toml, name a folder that neither contains it nor lies inside it")),
        None => Ok(path),
    }
}

/// Resolves the links in as much of a path as exists yet.
fn resolve(path: &Path) -> PathBuf {
    let through = |base: &Path| Some(base.canonicalize().ok()?.join(path.strip_prefix(base).ok()?));
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    path.ancestors().find_map(through).unwrap_or(path)
}

/// Runs a call on a thread of its own, where it may wait for files in place. That spares it a change of
/// thread for each operation, and a disk that hangs holds up no other call.
pub(crate) async fn on_own_thread<T: Send + 'static>(
    call: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    let (executor, (mut answer, answered)) = (Handle::current(), oneshot::channel());
    // Not one of Tokio's blocking threads, which the call's own lookups and writes need.
    let started = thread::Builder::new().name("mpp-folders".into()).spawn(move || {
        executor.block_on(async {
            tokio::select! {
                result = call => drop(answer.send(result)),
                () = answer.closed() => {}
            }
        });
    });
    started.map_err(|error| Error::new(Code::BUSY, format!("cannot start a thread: {error}")))?;
    answered.await.unwrap_or_else(|_| Err(Error::new(Code::CRASHED, "the host failed")))
}

/// Counts bytes against what the call may write.
fn charge(context: &Context, bytes: usize) -> Result<()> {
    let limit = context.grant().limits().written;
    limit
        .admit("what one call writes", context.ledger.write(bytes))
        .map_err(|error| error.with_hint("the limit is written under [limits] in config.toml"))
}

fn outside(path: &str) -> Error {
    Error::denied(format!("{path:.200} leads outside its folder, or the folder is read-only"))
        .with_hint("a tool may use only the folders under [packages.NAME] in config.toml")
}
