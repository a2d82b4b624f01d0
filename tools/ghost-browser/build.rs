//! Starts each instance with enough heap for a usual page, since every growth of it is a system call.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "wasi") {
        println!("cargo::rustc-link-arg-cdylib=--initial-heap={}", 2 << 20);
    }
    println!("cargo::rerun-if-changed=build.rs");
}
