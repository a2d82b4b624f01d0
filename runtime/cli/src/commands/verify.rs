//! `mpp verify`.

use clap::Args;
use mpp_runtime::{PublicKey, Result, Runtime, Source};

use crate::{arguments, terminal};

#[derive(Args)]
pub(crate) struct Verify {
    /// A .mpp file, or an installed name
    #[arg(value_name = "FILE|NAME")]
    package: String,
    /// The public key that must have signed it, in place of those that you trust
    #[arg(long, value_name = "KEY", value_parser = arguments::public_key)]
    trust: Option<PublicKey>,
}

impl Verify {
    pub(super) fn execute(self, runtime: &Runtime) -> Result<()> {
        let (package, source) = match arguments::as_path(&self.package) {
            Some(path) => (arguments::package_file(path)?.into(), None),
            None => {
                runtime.package(&self.package).map(|(package, source)| (package, Some(source)))?
            }
        };
        let info = package.info();
        match self.trust {
            Some(key) => info.require_signer(key)?,
            None if source.is_none() => runtime.check_trust(info)?,
            None => {}
        }
        // Unpacked here alone, so that a package which verifies is also whole.
        package.component()?;
        terminal::data(format_args!("✓ Ed25519 signature valid (key: {})", info.key_id))?;
        terminal::data("✓ Manifest hash matches archive")?;
        terminal::data(format_args!("✓ Permissions: {}", info.manifest.permissions))?;
        if source == Some(Source::Builtin) {
            terminal::data(format_args!(
                "Built into this binary, and trusted by its digest: {}",
                info.digest
            ))
        } else {
            terminal::data(format_args!(
                "Signed by the trusted key {}\nDigest {}",
                info.key, info.digest
            ))
        }
    }
}
