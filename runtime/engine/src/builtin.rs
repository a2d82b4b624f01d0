//! The packages that live in the binary.

use mpp_builtins::{ALL, BUILD_ALL, Builtin, LEFT_OUT};
use mpp_core::{Code, Error, PackageInfo, Result, Verified};

/// The built-in that is on until the owner turns it off.
pub(crate) const ON_BY_DEFAULT: &str = "ghost-browser";

/// The built-in that runs scripts, and the only package that may call others.
pub(crate) const SCRIPT_ENGINE: &str = "code";

/// Whether this is the very script engine that the build made.
pub(crate) fn is_script_engine(package: &PackageInfo) -> bool {
    ALL.iter().any(|builtin| {
        builtin.name == SCRIPT_ENGINE && builtin.digest.parse() == Ok(package.digest)
    })
}

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    ALL.iter().map(|builtin| builtin.name)
}

/// Whether the name is a built-in's, also if this build left it out.
pub(crate) fn exists(name: &str) -> bool {
    names().any(|builtin| builtin == name) || LEFT_OUT.contains(&name)
}

/// Verifies a built-in as any other package, and then trusts it by the digest that the build recorded.
pub(crate) fn open(name: &str) -> Result<Verified> {
    if LEFT_OUT.contains(&name) {
        let cause = format!("this mpp was built without {name}, which needs clang and wasi-libc");
        return Err(Error::new(Code::NOT_FOUND, cause)
            .with_hint(format!("in MPP's source folder: {BUILD_ALL}")));
    }
    let Some(Builtin { bytes, digest, .. }) = ALL.iter().find(|builtin| builtin.name == name)
    else {
        return Err(Error::new(
            Code::NOT_FOUND,
            format!("this mpp has no built-in package named {name}"),
        )
        .with_hint("see those that it has with: mpp list --all"));
    };
    let package = Verified::new(*bytes)?;
    if package.info().digest != digest.parse()? {
        return Err(Error::new(
            Code::BAD_SIGNATURE,
            format!("the built-in {name} is not the one that was built"),
        ));
    }
    Ok(package)
}
