//! The JSON of indexes and rotations.

use mpp_core::{Code, Error, Result};
use serde::{Deserialize, Serialize};

/// The version of every format in this crate.
pub const FORMAT: u32 = 1;

/// The field that is read before any other, since the others depend on it.
#[derive(Deserialize)]
pub struct Header {
    format: u32,
}

impl Header {
    /// Fails for a format that a later mpp wrote.
    pub fn require_known(&self) -> Result<()> {
        match self.format {
            FORMAT => Ok(()),
            other => Err(Error::invalid(format!("this mpp does not know format {other}"))
                .with_hint("upgrade mpp")),
        }
    }
}

/// Parses JSON that its errors call `what`.
pub fn read<'a, T: Deserialize<'a>>(what: &str, json: &'a [u8]) -> Result<T> {
    serde_json::from_slice(json).map_err(|error| {
        Error::new(Code::BAD_SIGNATURE, format!("{what} is damaged: {:.300}", error.to_string()))
    })
}

/// The JSON of a value, on one line.
pub fn write(value: &impl Serialize) -> Box<serde_json::value::RawValue> {
    serde_json::value::to_raw_value(value).expect("every map in these formats has string keys")
}

/// A signature, as hexadecimal digits.
pub(crate) mod signature {
    use mpp_core::Signature;
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub(crate) fn serialize<S: Serializer>(
        signature: &Signature,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        to.serialize_str(&hex::encode(signature))
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Signature, D::Error> {
        hex::FromHex::from_hex(String::deserialize(from)?).map_err(de::Error::custom)
    }
}
