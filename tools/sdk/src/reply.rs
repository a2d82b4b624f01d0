use std::io;
use std::marker::PhantomData;

use schemars::JsonSchema;
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::{Error, Result};

/// Facts about a call, such as `status_code`, in the order that they were set.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Meta(Vec<(&'static str, Value)>);

impl Meta {
    /// Sets a fact, in place of any earlier value.
    pub fn set(&mut self, key: &'static str, value: impl Into<Value>) {
        match self.0.iter_mut().find(|(known, _)| *known == key) {
            Some((_, known)) => *known = value.into(),
            None => self.0.push((key, value.into())),
        }
    }

    /// The value of a fact.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.iter().find(|(known, _)| *known == key).map(|(_, value)| value)
    }

    /// Whether no fact is set.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Serialize for Meta {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

/// A tool's output together with facts about the call.
#[derive(Debug, Clone, PartialEq)]
pub struct Reply<T> {
    /// The envelope's `data`.
    pub data: T,
    /// The tool's share of the envelope's `meta`.
    pub meta: Meta,
}

impl<T> Reply<T> {
    /// A reply with no facts yet.
    pub fn new(data: T) -> Self {
        Self { data, meta: Meta::default() }
    }

    /// Adds a fact to the envelope's `meta`.
    #[must_use]
    pub fn with_meta(mut self, key: &'static str, value: impl Into<Value>) -> Self {
        self.meta.set(key, value);
        self
    }
}

/// A reply whose data is JSON text already. `Shape` is a type whose schema describes it.
#[derive(Debug)]
pub struct RawReply<Shape>(Reply<String>, PhantomData<Shape>);

impl<Shape> From<Reply<String>> for RawReply<Shape> {
    fn from(reply: Reply<String>) -> Self {
        Self(reply, PhantomData)
    }
}

/// What a tool may return: its data alone, a [`Reply`] or a [`RawReply`].
pub trait IntoReply {
    /// The type of the envelope's `data`.
    type Data: JsonSchema;

    /// The data as JSON text, and its facts.
    fn into_json(self) -> Result<Reply<String>>;
}

impl<T: Serialize + JsonSchema> IntoReply for T {
    type Data = T;

    fn into_json(self) -> Result<Reply<String>> {
        Reply::new(self).into_json()
    }
}

impl<T: Serialize + JsonSchema> IntoReply for Reply<T> {
    type Data = T;

    fn into_json(self) -> Result<Reply<String>> {
        let invalid = |error: Box<_>| Error::new("invalid_output", format!("{error}"));
        Ok(Reply { data: to_json(&self.data).map_err(invalid)?, meta: self.meta })
    }
}

impl<Shape: JsonSchema> IntoReply for RawReply<Shape> {
    type Data = Shape;

    fn into_json(self) -> Result<Reply<String>> {
        Ok(self.0)
    }
}

/// Measures first, because a buffer that grows by doubling can take four times the memory of its text.
fn to_json(data: &impl Serialize) -> Result<String, Box<dyn std::error::Error>> {
    let mut json = Vec::with_capacity(json_len(data));
    serde_json::to_writer(&mut json, data)?;
    Ok(String::from_utf8(json)?)
}

/// How many bytes `value` takes as JSON, to weigh against [`output_budget`](crate::context::output_budget).
pub fn json_len(value: &(impl Serialize + ?Sized)) -> usize {
    struct Counter(usize);

    impl io::Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 += bytes.len();
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let mut counter = Counter(0);
    // A value that cannot be serialised is reported when the reply is.
    let _ = serde_json::to_writer(&mut counter, value);
    counter.0
}
