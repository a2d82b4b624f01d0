//! The signing keys that the user made here.

use std::path::PathBuf;

use mpp_core::{Error, PublicKey, Result, SecretKey};

use super::Home;
use crate::files::{self, Readers};

impl Home {
    /// Where the key with this id is kept.
    pub fn key_path(&self, id: &str) -> Result<PathBuf> {
        let plain = id.chars().all(|c| c.is_ascii_alphanumeric() || "._@+-".contains(c));
        if !plain || id.len() > 64 || !id.starts_with(|c: char| c.is_ascii_alphanumeric()) {
            return Err(Error::invalid(format!(
                "{id:?} is not a key id: use up to 64 letters, digits or any of ._@+-"
            )));
        }
        Ok(self.root.join(format!("keys/{id}.key")))
    }

    /// Makes a signing key and trusts it. It never replaces an old one.
    pub fn generate_key(&self, id: &str, passphrase: Option<&str>) -> Result<PublicKey> {
        let path = self.key_path(id)?;
        if path.symlink_metadata().is_ok() {
            return Err(Error::invalid(format!(
                "{} exists, and a key is never replaced",
                path.display()
            ))
            .with_hint(format!("choose another id: mpp keygen {id}-2")));
        }
        let key = SecretKey::generate()?;
        files::create_private_dir(&self.root.join("keys"))?;
        files::write_new(&path, key.to_file(passphrase)?.as_bytes(), Readers::Owner)?;
        files::write(
            &path.with_extension("pub"),
            format!("{}\n", key.public()).as_bytes(),
            Readers::Anyone,
        )?;
        self.trust(key.public(), Some(id))?;
        Ok(key.public())
    }
}
