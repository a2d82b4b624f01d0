//! Names that are safe in paths, commands and MCP tool names.

use std::fmt;
use std::ops::Deref;
use std::str::FromStr;
use std::sync::Arc;

use crate::keyword::serde_as_string;
use crate::{Error, Result};

macro_rules! name {
    ($(#[$doc:meta])* $type:ident, $check:expr) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $type(Arc<str>);

        impl FromStr for $type {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                $check(text).map(|()| Self(text.into()))
            }
        }

        impl Deref for $type {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl std::borrow::Borrow<str> for $type {
            fn borrow(&self) -> &str {
                self
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self)
            }
        }

        serde_as_string!($type);
    };
}

name! {
    /// A package's name: `[a-z][a-z0-9-]{0,23}`, other than `mpp`.
    PackageName,
    |text| match text {
        "mpp" => Err(Error::invalid("the package name \"mpp\" is reserved")),
        _ => check("package", text, "-", 24),
    }
}

name! {
    /// A tool's name within its package: `[a-z][a-z0-9_-]{0,22}`.
    ToolName,
    |text| check("tool", text, "_-", 23)
}

fn check(kind: &str, text: &str, marks: &str, longest: usize) -> Result<()> {
    let valid = text.len() <= longest
        && text.starts_with(|c: char| c.is_ascii_lowercase())
        && text.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || marks.contains(c));
    if valid {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "{text:?} is not a {kind} name, which matches [a-z][a-z0-9{marks}]{{0,{}}}",
        longest - 1
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_follow_their_patterns() {
        for (text, package, tool) in [
            ("a", true, true),
            ("ghost-browser2", true, true),
            ("a_b", false, true),
            ("mpp", false, true),
            (&"a".repeat(23), true, true),
            (&"a".repeat(24), true, false),
            (&"a".repeat(25), false, false),
            ("", false, false),
            ("2a", false, false),
            ("aB", false, false),
            ("a/../b", false, false),
            ("aé", false, false),
        ] {
            assert_eq!(text.parse::<PackageName>().is_ok(), package, "{text}");
            assert_eq!(text.parse::<ToolName>().is_ok(), tool, "{text}");
        }
    }
}
