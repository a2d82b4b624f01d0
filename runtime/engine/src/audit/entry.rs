//! One line of the log: a JSON object whose last member is the hash of the text before it.

use std::io::{self, Write};
use std::time::SystemTime;

use mpp_core::{Code, Digest, Error};
use serde::{Deserialize, Serialize};

use super::CallRecord;

const FORMAT: u32 = 1;
const HASH_MEMBER: &str = r#","hash":"#;
const MAX_CALLER: usize = 128;
const MAX_TARGET: usize = 48;
/// Room for the longest host name, and a sentence about it.
const MAX_TEXT: usize = 320;

/// What one call did, with all text from its caller and its tool cut to a fixed length.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CallSummary {
    /// Who called.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caller: Option<String>,
    /// `PACKAGE/TOOL`. If none was found, as much of what was asked for as could be a name.
    pub target: String,
    /// The digest of the package.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<Digest>,
    /// The origins that it reached.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub origins: Vec<String>,
    /// Each different thing that the host refused.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub denials: Vec<Error>,
    /// `ok`, or the error's code.
    pub outcome: String,
    /// How long it took, in microseconds.
    pub elapsed_us: u64,
}

impl From<&CallRecord<'_>> for CallSummary {
    fn from(record: &CallRecord<'_>) -> Self {
        let denial = |error: &Error| Error::new(error.code.clone(), cut(&error.message, MAX_TEXT));
        Self {
            caller: record.caller.map(|caller| cut(caller, MAX_CALLER)),
            target: match record.tool {
                Some((package, tool)) => [package.name(), "/", tool].concat(),
                None => name_in(record.target),
            },
            digest: record.tool.map(|(package, _)| package.digest),
            origins: record.origins.iter().map(|origin| cut(origin, MAX_TEXT)).collect(),
            denials: record.denials.iter().map(denial).collect(),
            outcome: record.failure.map_or("ok", Code::as_str).into(),
            elapsed_us: record.elapsed.as_micros() as u64,
        }
    }
}

fn cut(text: &str, bytes: usize) -> String {
    text[..text.floor_char_boundary(bytes)].into()
}

/// A caller may pass a URL or an input where the name belongs, and neither may be logged.
fn name_in(target: &str) -> String {
    let in_a_name = |c: &char| c.is_ascii_alphanumeric() || "-_/".contains(*c);
    target.chars().take_while(in_a_name).take(MAX_TARGET).collect()
}

/// One record of an [`AuditLog`](super::AuditLog).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AuditEntry {
    /// The version of the record's format.
    pub format: u32,
    /// Its place in the log, from 1.
    pub seq: u64,
    /// When the call ended, in RFC 3339's form and UTC.
    pub time: String,
    /// How many records before it are known to have been lost, to a full disk for one.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub lost: u64,
    /// The call.
    #[serde(flatten)]
    pub call: CallSummary,
    /// The hash of the record before it.
    pub prev: Option<Digest>,
    /// The hash of its line, up to this member.
    pub hash: Digest,
}

impl AuditEntry {
    /// Reads a line, or says what is wrong with it.
    pub(super) fn parse(line: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        match serde_json::from_slice(line) {
            Ok(entry @ Self { format: FORMAT, .. }) => Ok(entry),
            _ => Err(match serde_json::from_slice(line) {
                Ok(Header { format }) if format != FORMAT => {
                    format!("this mpp does not know format {format}")
                }
                _ => "this line is not a record".into(),
            }),
        }
    }

    /// Whether `line`, which this was read from, is as it was written.
    pub(super) fn matches(&self, line: &[u8]) -> bool {
        let ending = format!("{HASH_MEMBER}\"{}\"}}", self.hash);
        let hashed = line.trim_ascii_end().strip_suffix(ending.as_bytes());
        hashed.is_some_and(|text| Digest::of(text) == self.hash)
    }

    pub(super) fn link(&self) -> Link {
        Link { seq: self.seq, hash: Some(self.hash) }
    }
}

/// What the next record needs of the one before it. The default stands before the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Link {
    pub(super) seq: u64,
    pub(super) hash: Option<Digest>,
}

impl Link {
    /// Reads a record's line, or the head.
    pub(super) fn parse(line: &[u8]) -> Option<Self> {
        serde_json::from_slice(line).ok()
    }

    pub(super) fn as_head(self) -> String {
        format!("{}\n", serde_json::json!({ "format": FORMAT, "seq": self.seq, "hash": self.hash }))
    }

    /// The line that records `call` after this link, and its own link.
    pub(super) fn extend(self, call: &CallSummary, lost: u64) -> io::Result<(Vec<u8>, Self)> {
        #[derive(Serialize)]
        struct Hashed<'a> {
            format: u32,
            seq: u64,
            time: std::fmt::Arguments<'a>,
            #[serde(skip_serializing_if = "is_zero")]
            lost: u64,
            #[serde(flatten)]
            call: &'a CallSummary,
            prev: Option<Digest>,
        }
        let seq = self.seq.saturating_add(1);
        let now = humantime::format_rfc3339_millis(SystemTime::now().max(SystemTime::UNIX_EPOCH));
        let mut line = Vec::with_capacity(512);
        serde_json::to_writer(
            &mut line,
            &Hashed {
                format: FORMAT,
                seq,
                time: format_args!("{now}"),
                lost,
                call,
                prev: self.hash,
            },
        )?;
        let _closing_brace = line.pop();
        let hash = Digest::of(&line);
        writeln!(line, "{HASH_MEMBER}\"{hash}\"}}")?;
        Ok((line, Self { seq, hash: Some(hash) }))
    }
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}
