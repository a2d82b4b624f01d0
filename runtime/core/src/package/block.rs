//! The signature block: the archive's comment, in ASCII so that `unzip` can show it.

use super::Digest;
use crate::manifest::{MAX_KEY_ID, is_key_id};
use crate::{Code, Error, PublicKey, Result, Signature};

const FORMAT: &str = "0001";
/// The signature ends the file, in hex.
pub(super) const SIGNATURE_LEN: usize = 128;
pub(super) const BLOCK_LEN: usize = "mpp-package 0001\nkey-id \nkey \nmanifest \nsignature ".len()
    + MAX_KEY_ID
    + 64
    + 64
    + SIGNATURE_LEN;

pub(super) struct Block {
    pub(super) key_id: String,
    pub(super) key: PublicKey,
    pub(super) manifest_hash: Digest,
    pub(super) signature: Signature,
}

impl Block {
    /// Holds the place of a signature with zeros.
    pub(super) fn unsigned(manifest_hash: Digest) -> Self {
        Self {
            key_id: "unsigned".into(),
            key: PublicKey([0; 32]),
            manifest_hash,
            signature: [0; 64],
        }
    }

    pub(super) fn is_unsigned(&self) -> bool {
        self.signature == [0; 64]
    }

    pub(super) fn encode(&self) -> String {
        format!(
            "mpp-package {FORMAT}\nkey-id {:MAX_KEY_ID$}\nkey {}\nmanifest {:x}\nsignature {}",
            self.key_id,
            hex::encode(self.key.0),
            self.manifest_hash,
            hex::encode(self.signature),
        )
    }

    /// Reads the block that ends `package`.
    pub(super) fn parse(package: &[u8]) -> Result<Self> {
        let text = package
            .last_chunk::<BLOCK_LEN>()
            .and_then(|tail| str::from_utf8(tail).ok())
            .unwrap_or_default();
        // Only the one spelling counts, or a changed letter case in the signature would go unnoticed.
        Self::from_fields(text).filter(|block| block.encode() == text).ok_or_else(|| {
            let message =
                match text.lines().next().and_then(|line| line.strip_prefix("mpp-package ")) {
                    Some(format) if format != FORMAT => {
                        format!("this mpp does not know package format {format:?}")
                    }
                    _ => "the file does not end in a signature block, so it is not a whole package"
                        .to_owned(),
                };
            Error::new(Code::BAD_SIGNATURE, message)
        })
    }

    fn from_fields(text: &str) -> Option<Self> {
        let mut values =
            text.lines().skip(1).filter_map(|line| line.split_once(' ')).map(|(_, value)| value);
        Some(Self {
            key_id: values.next().map(str::trim_end).filter(|id| is_key_id(id))?.to_owned(),
            key: PublicKey(hex::FromHex::from_hex(values.next()?).ok()?),
            manifest_hash: Digest(hex::FromHex::from_hex(values.next()?).ok()?),
            signature: hex::FromHex::from_hex(values.next()?).ok()?,
        })
    }
}
