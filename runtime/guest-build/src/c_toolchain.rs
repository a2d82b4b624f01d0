//! Finds a C compiler and headers for WASI, which guests that embed QuickJS need.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::{GuestBuild, TARGET};

const COMPILERS: [&str; 5] = ["clang-19", "clang", "clang-21", "clang-20", "clang-18"];
const HEADERS: [&str; 2] =
    ["/usr/include/wasm32-wasi", "/usr/share/wasi-sysroot/include/wasm32-wasi"];

/// A clang that compiles C for `wasm32-wasip2`.
pub struct CToolchain {
    compiler: PathBuf,
    archiver: PathBuf,
    flags: Vec<&'static str>,
}

impl CToolchain {
    /// The WASI SDK in the folder that `WASI_SDK` names, or else the system's clang and wasi-libc.
    pub fn find() -> Option<Self> {
        let sdk = env::var_os("WASI_SDK").map(PathBuf::from).map(|sdk| Self {
            compiler: sdk.join("bin/clang"),
            archiver: sdk.join("bin/ar"),
            flags: Vec::new(),
        });
        let headers = HEADERS.into_iter().filter(|folder| Path::new(folder).is_dir());
        let system = headers.flat_map(|headers| {
            COMPILERS.map(|compiler| Self {
                compiler: compiler.into(),
                archiver: "ar".into(),
                flags: vec!["-isystem", headers],
            })
        });
        sdk.into_iter().chain(system).find(Self::works)
    }

    /// Has `build` compile its C with this toolchain.
    pub fn serve(&self, build: &mut GuestBuild) {
        build
            .env("CC_wasm32_wasip2", &self.compiler)
            .env("AR_wasm32_wasip2", &self.archiver)
            .env("CFLAGS_wasm32_wasip2", self.flags.join(" "));
    }

    fn works(&self) -> bool {
        Command::new(&self.compiler)
            .args(["-target", TARGET, "-include", "wasi/api.h", "-x", "c", "-S", "-o", "-", "-"])
            .args(&self.flags)
            .stdin(Stdio::null())
            .output()
            .is_ok_and(|output| output.status.success())
    }
}
