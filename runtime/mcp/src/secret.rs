//! The server's own secrets: bearer tokens, and the key that seals approvals.

use std::path::Path;
use std::str::FromStr;

use mpp_runtime::core::{ByteSize, text};
use mpp_runtime::files::{self, Readers};
use mpp_runtime::{Code, Error, Result};
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

const SHORTEST: usize = 32;
const MAX_FILE: ByteSize = ByteSize::kb(4);

/// At least 32 visible ASCII characters, wiped when dropped.
#[derive(Clone)]
pub struct Secret(Zeroizing<String>);

impl Secret {
    /// A new one, of 256 random bits.
    pub fn random() -> Result<Self> {
        Ok(Self(format!("mpp1_{}", random_hex::<32>()?).into()))
    }

    /// The one in this file, which is made for its owner alone if it is missing.
    pub fn in_file(path: &Path) -> Result<Self> {
        if !path.exists() {
            path.parent().map(files::create_private_dir).transpose()?;
            let line = Zeroizing::new(format!("{}\n", *Self::random()?.0));
            // If a replica that started at the same moment wrote first, both use what it wrote.
            files::write_new(path, line.as_bytes(), Readers::Owner)
                .or_else(|error| if path.exists() { Ok(()) } else { Err(error) })?;
        }
        let bytes = Zeroizing::new(files::read(path, MAX_FILE)?);
        text::decode(&bytes)
            .and_then(|text| text.parse())
            .map_err(|error| error.about(path.display()))
    }

    /// Whether this is what a client sent, in a time that does not tell how much of it was right.
    pub fn matches(&self, sent: &str) -> bool {
        self.as_bytes().ct_eq(sent.as_bytes()).into()
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

impl FromStr for Secret {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        if text.len() >= SHORTEST && text.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Ok(Self(text.to_owned().into()));
        }
        Err(Error::invalid(format!(
            "a token or key is one word of at least {SHORTEST} ASCII characters"
        ))
        .with_hint("make one with: openssl rand -hex 32"))
    }
}

pub(crate) fn random_hex<const BYTES: usize>() -> Result<String> {
    let mut bytes = Zeroizing::new([0; BYTES]);
    getrandom::fill(&mut *bytes).map_err(|error| {
        Error::new(Code::CRASHED, format!("the system gave no random numbers: {error}"))
    })?;
    Ok(hex::encode(bytes.as_slice()))
}
