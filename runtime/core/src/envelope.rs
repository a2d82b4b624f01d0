//! The answer to every call, through every interface.

use std::fmt;

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::{Error, Result};

/// A call's outcome. It serialises, and displays, as `{"status", "data" | "error", "meta"}`.
#[derive(Clone, Debug)]
pub struct Envelope {
    /// The tool's data as checked JSON text, or why there is none.
    pub result: Result<Box<RawValue>>,
    /// Facts about the call, such as `elapsed_ms`.
    pub meta: Map<String, Value>,
}

impl Envelope {
    /// The tool's data as a Rust value, or the call's error.
    pub fn data<'a, T: serde::Deserialize<'a>>(&'a self) -> Result<T> {
        let data = self.result.as_ref().map_err(Error::clone)?;
        serde_json::from_str(data.get())
            .map_err(|error| Error::new(crate::Code::INVALID_OUTPUT, error.to_string()))
    }
}

impl From<Error> for Envelope {
    fn from(error: Error) -> Self {
        Self { result: Err(error), meta: Map::new() }
    }
}

impl Serialize for Envelope {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(3))?;
        map.serialize_entry("status", if self.result.is_ok() { "ok" } else { "error" })?;
        match &self.result {
            Ok(data) => map.serialize_entry("data", data)?,
            Err(error) => map.serialize_entry("error", error)?,
        }
        map.serialize_entry("meta", &self.meta)?;
        map.end()
    }
}

impl fmt::Display for Envelope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}
