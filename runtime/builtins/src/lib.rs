//! The first-party packages, built and signed into the binary.
//!
//! The build throws its signing key away, so the runtime trusts them by digest.

#![forbid(unsafe_code)]

/// A package that lives in the binary.
pub struct Builtin {
    /// The package's name.
    pub name: &'static str,
    /// The digest that the build recorded.
    pub digest: &'static str,
    /// The signed `.mpp` file.
    pub bytes: &'static [u8],
}

/// Every built-in, by name.
pub static ALL: &[Builtin] = &include!(concat!(env!("OUT_DIR"), "/builtins.rs"));

/// The packages that embed QuickJS, if the build found no clang and wasi-libc to compile it with.
pub static LEFT_OUT: &[&str] = &include!(concat!(env!("OUT_DIR"), "/left_out.rs"));

/// The command that builds `mpp` with nothing left out.
pub const BUILD_ALL: &str = env!("MPP_BUILD_ALL");
