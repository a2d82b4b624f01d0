//! Each check gives a summary, and adds the faults that do not stop it to a list.

use std::fs;
use std::net::TcpListener;
use std::num::NonZeroUsize;

use clap::ValueEnum;
use mpp_runtime::core::KeyFile;
use mpp_runtime::{Call, Code, Error, Home, Result, Runtime};
use serde_json::{Value, json};
use zeroize::Zeroizing;

use super::permissions::{Others, private, writable};
use crate::arguments::{MAX_KEY_FILE, text_file};
use crate::commands::audit::require_intact;
use crate::commands::connect::Client;

pub(super) fn home(home: &Home, faults: &mut Vec<Error>) -> Result<String> {
    let root = home.path();
    writable(root)?;
    faults.extend(private(root, Others::MayNotWrite).err());
    faults.extend(private(&root.join("packages"), Others::MayNotWrite).err());
    faults.extend(private(&root.join("secrets"), Others::MayNotRead).err());
    Ok(format!("{}{}", root.display(), if root.exists() { "" } else { " (made on first use)" }))
}

pub(super) fn keys(home: &Home, faults: &mut Vec<Error>) -> Result<String> {
    let folder = fs::read_dir(home.path().join("keys")).into_iter().flatten().flatten();
    let mut keys: Vec<_> = folder.map(|entry| entry.path()).collect();
    keys.retain(|path| path.extension().is_some_and(|extension| extension == "key"));
    keys.sort();
    for path in &keys {
        faults.extend(private(path, Others::MayNotRead).err());
        let parse = |text| Zeroizing::<String>::new(text).parse::<KeyFile>();
        let key = text_file(path, MAX_KEY_FILE)
            .and_then(|text| parse(text).map_err(|error| error.about(path.display())));
        faults.extend(key.err().map(|error| error.with_hint("restore it from a backup")));
    }
    faults.extend(private(&home.path().join("trust.json"), Others::MayNotWrite).err());
    let trusted = home.trusted_keys().map_err(or_hint(
        "restore that file from a backup, or move it aside and add each key with mpp trust add",
    ))?;
    Ok(format!("{} for signing, {} trusted", keys.len(), trusted.len()))
}

pub(super) fn policy(runtime: &Runtime, faults: &mut Vec<Error>) -> Result<String> {
    let path = runtime.home()?.policy_path();
    faults.extend(private(&path, Others::MayNotWrite).err());
    runtime.check_network().map_err(or_hint(&format!("correct {}", path.display())))?;
    Ok(if path.exists() { path.display().to_string() } else { "the default".into() })
}

pub(super) fn packages(runtime: &Runtime, faults: &mut Vec<Error>) -> Result<String> {
    let packages = runtime.packages()?;
    for listing in packages.iter() {
        let remove = format!("mpp uninstall {} --purge", listing.name);
        faults.extend(listing.package.clone().err().map(or_hint(&remove)));
    }
    Ok(format!("{} installed and verified", packages.len()))
}

pub(super) fn cache(runtime: &Runtime, faults: &mut Vec<Error>) -> Result<String> {
    let Some(folder) = runtime.cache() else { return Ok("none".into()) };
    writable(folder)?;
    // Whatever is in it may have been planted, so changing its mode would not do.
    let unsafe_folder = private(folder, Others::MayNotWrite).err();
    faults.extend(
        unsafe_folder.map(|error| {
            error.with_hint("remove that folder, or set MPP_CACHE to one of your own")
        }),
    );
    Ok(folder.display().to_string())
}

/// Runs a real guest, with no home, so that neither the policy nor the audit log comes into it.
pub(super) async fn sandbox(runtime: &Runtime) -> Result<String> {
    let mut builder = Runtime::builder().concurrency(NonZeroUsize::MIN, 0);
    if let Some(folder) = runtime.cache().filter(|path| private(path, Others::MayNotWrite).is_ok())
    {
        builder = builder.cache(folder);
    }
    let runtime = builder.build();
    let read = |input: Value| runtime.call(Call::new("ghost-browser/read", input.to_string()));
    let title = read(json!({ "html": "<title>Tides</title>" })).await.data::<Value>()?;
    let own = TcpListener::bind("127.0.0.1:0").and_then(|own| Ok((own.local_addr()?, own)));
    let (address, _listener) = own.map_err(|error| {
        Error::new(Code::NETWORK, format!("cannot listen on loopback: {error}"))
    })?;
    let refusal = read(json!({ "url": format!("https://{address}/") })).await.result.err();
    if title["title"] != "Tides" || refusal.is_none_or(|error| error.code != Code::DENIED) {
        return Err(Error::new(Code::CRASHED, "a tool did not behave as it must")
            .with_hint("install mpp again"));
    }
    Ok("a tool ran, and was refused a private address".into())
}

pub(super) fn audit(home: &Home, faults: &mut Vec<Error>) -> Result<String> {
    let log = home.audit_log();
    writable(log.path())?;
    faults.extend(private(log.path(), Others::MayNotRead).err());
    let report = log.verify(None)?;
    require_intact(&log, &report)?;
    Ok(format!("the chain holds (records: {}, never written: {})", report.records, report.lost))
}

pub(super) fn clients(faults: &mut Vec<Error>) -> Result<String> {
    let mut connected = Vec::new();
    for client in Client::value_variants() {
        match client.program() {
            Ok(None) => {}
            Ok(Some(program)) if program.is_absolute() && !program.is_file() => {
                let name = client.to_possible_value().unwrap_or_else(|| "CLIENT".into());
                let cause = format!("{client} starts {}, which is gone", program.display());
                faults.push(
                    Error::new(Code::NOT_FOUND, cause)
                        .with_hint(format!("mpp connect {}", name.get_name())),
                );
            }
            Ok(Some(_)) => connected.push(client.to_string()),
            Err(error) => {
                faults.push(error.with_hint(format!("correct it, or {client} may ignore it")))
            }
        }
    }
    Ok(if connected.is_empty() {
        "none; add one with mpp connect".into()
    } else {
        connected.join(", ")
    })
}

fn or_hint(hint: &str) -> impl Fn(Error) -> Error {
    move |error| Error { hint: error.hint.or_else(|| Some(hint.into())), ..error }
}
