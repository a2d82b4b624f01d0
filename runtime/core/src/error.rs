//! The one error type, whose codes programs match on.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

/// A result with MPP's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A stable snake_case name for a kind of failure. Tools add their own, such as `http_status`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Code(Cow<'static, str>);

macro_rules! codes {
    ($($(#[$doc:meta])* $name:ident = $word:literal, exit $exit:literal, $host_only:literal;)+) => {
        impl Code {
            $($(#[$doc])* pub const $name: Self = Self(Cow::Borrowed($word));)+

            fn traits(&self) -> (u8, bool) {
                match self.as_str() {
                    $($word => ($exit, $host_only),)+
                    _ => (1, false),
                }
            }
        }
    };
}

// The last column says that only the host may use the code.
codes! {
    /// The tool failed with a code that it may not use.
    TOOL_ERROR = "tool_error", exit 1, false;
    /// A connection could not be made or broke.
    NETWORK = "network", exit 1, false;
    /// A file or database could not be read or written.
    STORAGE = "storage", exit 1, false;
    /// The tool trapped.
    CRASHED = "crashed", exit 1, true;
    /// The tool returned something other than JSON.
    INVALID_OUTPUT = "invalid_output", exit 1, true;
    /// Too many calls are running and waiting.
    BUSY = "busy", exit 1, true;
    /// The caller gave up on the call.
    CANCELLED = "cancelled", exit 1, true;
    /// A job's worker stopped while it ran, so it may or may not have had its effect.
    INTERRUPTED = "interrupted", exit 1, true;
    /// The call did not run, because a person has yet to answer.
    APPROVAL_PENDING = "approval_pending", exit 1, true;
    /// An input, manifest, key or policy is not valid.
    INVALID_INPUT = "invalid_input", exit 2, false;
    /// The command line is not valid.
    USAGE = "usage", exit 2, true;
    /// No such package, tool or file.
    NOT_FOUND = "not_found", exit 2, false;
    /// The file is not a whole signed package.
    BAD_SIGNATURE = "bad_signature", exit 3, true;
    /// The signature is good, but its key is not trusted for this name.
    UNTRUSTED = "untrusted", exit 3, true;
    /// A registry revoked the package or its key.
    REVOKED = "revoked", exit 3, true;
    /// A registry's index has expired or is older than one seen before.
    STALE_INDEX = "stale_index", exit 3, true;
    /// The manifest or the owner's policy forbids it.
    DENIED = "denied", exit 4, true;
    /// The call ran past its deadline.
    TIMEOUT = "timeout", exit 5, true;
    /// The tool asked for more memory than it may have.
    OUT_OF_MEMORY = "out_of_memory", exit 5, true;
    /// A size or count is past its limit.
    TOO_LARGE = "too_large", exit 5, true;
}

impl Code {
    /// The code that a tool returned, unless it is malformed or belongs to the host.
    pub fn from_tool(code: &str) -> Option<Self> {
        let snake_case = code.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
        let code =
            (snake_case && (1..=64).contains(&code.len())).then(|| Self(code.to_owned().into()))?;
        let (_, host_only) = code.traits();
        (!host_only).then_some(code)
    }

    /// The code as envelopes spell it.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The status with which the command line exits.
    pub fn exit_status(&self) -> u8 {
        self.traits().0
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// What went wrong, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// The kind of failure.
    pub code: Code,
    /// The cause, for a person or a model.
    pub message: String,
    /// A command or a line of configuration that mends it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

impl Error {
    /// An error with no hint.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: None }
    }

    /// An `invalid_input` error.
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::INVALID_INPUT, message)
    }

    /// A `denied` error.
    pub fn denied(message: impl Into<String>) -> Self {
        Self::new(Code::DENIED, message)
    }

    /// A `too_large` error that names the thing and its limit.
    pub fn too_large(what: impl fmt::Display, limit: impl fmt::Display) -> Self {
        Self::new(Code::TOO_LARGE, format!("{what} is over the limit of {limit}"))
    }

    /// Adds what the reader can do about it.
    #[must_use]
    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Says which file or thing the error is about.
    #[must_use]
    pub fn about(self, subject: impl fmt::Display) -> Self {
        Self { message: format!("{subject}: {}", self.message), ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_cannot_use_the_hosts_codes_or_malformed_ones() {
        let forged = [
            "bad_signature",
            "untrusted",
            "revoked",
            "stale_index",
            "denied",
            "timeout",
            "out_of_memory",
        ];
        for code in forged.into_iter().chain([
            "too_large",
            "crashed",
            "",
            "Denied",
            "denied ",
            &"x".repeat(65),
        ]) {
            assert_eq!(Code::from_tool(code), None, "{code:?}");
        }
        assert_eq!(Code::from_tool("http_status").unwrap().exit_status(), 1);
        assert_eq!(Code::from_tool("invalid_input"), Some(Code::INVALID_INPUT));
    }
}
