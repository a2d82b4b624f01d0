//! Gives the binary the fingerprint of its sources.

use std::env;
use std::error::Error;
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../..");
    for source in mpp_fingerprint::sources(&root)? {
        println!("cargo::rerun-if-changed={}", root.join(source).display());
    }
    println!("cargo::rustc-env=MPP_FINGERPRINT={}", mpp_fingerprint::of(&root)?);
    Ok(())
}
