//! `mpp keygen`.

use clap::Args;
use mpp_runtime::{Error, Home, Result};
use zeroize::Zeroizing;

use crate::{arguments, terminal};

#[derive(Args)]
pub(crate) struct Keygen {
    /// A name for the key's file
    id: String,
    /// Lock the key with a passphrase, asked for or taken from $MPP_KEY_PASSPHRASE
    #[arg(long)]
    passphrase: bool,
}

impl Keygen {
    pub(super) fn execute(self, home: &Home) -> Result<()> {
        let path = home.key_path(&self.id)?;
        let passphrase = self.passphrase.then(new_passphrase).transpose()?;
        let key =
            home.generate_key(&self.id, passphrase.as_ref().map(|passphrase| passphrase.as_str()))?;
        terminal::note(format_args!(
            "The secret key is in {}. Keep it private, and keep a copy.",
            path.display()
        ));
        terminal::data(key)
    }
}

fn new_passphrase() -> Result<Zeroizing<String>> {
    let passphrase = arguments::passphrase("New passphrase: ")?;
    if passphrase.is_empty() || passphrase != arguments::passphrase("The same again: ")? {
        return Err(Error::invalid("the passphrase is empty, or the two differ"));
    }
    Ok(passphrase)
}
