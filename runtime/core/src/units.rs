//! Sizes and durations as manifests and policies spell them.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use crate::keyword::serde_as_string;
use crate::{Error, Result};

/// A number of bytes, such as `"128MB"`. KB, MB and GB are powers of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ByteSize(pub usize);

const UNITS: [(&str, usize); 4] = [("GB", 1 << 30), ("MB", 1 << 20), ("KB", 1 << 10), ("B", 1)];

impl ByteSize {
    /// So many times 2¹⁰ bytes.
    pub const fn kb(count: usize) -> Self {
        Self(count << 10)
    }

    /// So many times 2²⁰ bytes.
    pub const fn mb(count: usize) -> Self {
        Self(count << 20)
    }

    /// Fails with `too_large` if `size` is past this limit.
    pub fn admit(self, what: impl fmt::Display, size: usize) -> Result<()> {
        if size > self.0 { Err(Error::too_large(what, self)) } else { Ok(()) }
    }
}

impl FromStr for ByteSize {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let spelled = text.trim().to_ascii_uppercase().replace("IB", "B");
        UNITS
            .iter()
            .find_map(|(unit, scale)| {
                spelled.strip_suffix(unit)?.trim_end().parse::<usize>().ok()?.checked_mul(*scale)
            })
            .filter(|&bytes| bytes > 0)
            .map(Self)
            .ok_or_else(|| {
                Error::invalid(format!(
                    "{text:?} is not a size: write a whole number and B, KB, MB or GB"
                ))
            })
    }
}

impl fmt::Display for ByteSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (unit, scale) =
            UNITS.into_iter().find(|(_, scale)| self.0.is_multiple_of(*scale)).unwrap_or(UNITS[3]);
        write!(f, "{}{unit}", self.0 / scale)
    }
}

serde_as_string!(ByteSize);

/// How long a call may take, such as `"30s"`: more than nothing, and at most a day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timeout(pub Duration);

impl FromStr for Timeout {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // A capital M alone means months to humantime, which are past the limit anyway.
        humantime::parse_duration(&text.to_ascii_lowercase())
            .ok()
            .filter(|duration| !duration.is_zero() && *duration <= Duration::from_hours(24))
            .map(Self)
            .ok_or_else(|| {
                Error::invalid(format!(
                    "{text:?} is not a time of up to a day, such as \"500ms\" or \"30s\""
                ))
            })
    }
}

impl fmt::Display for Timeout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_duration(self.0).fmt(f)
    }
}

serde_as_string!(Timeout);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_binary_and_read_as_typed() {
        for text in ["128MB", "128 mb", "128MiB", "131072KB", "134217728B"] {
            assert_eq!(text.parse::<ByteSize>().unwrap().to_string(), "128MB");
        }
        for text in ["128", "MB", "0MB", "-1MB", "1.5GB", "99999999999999GB"] {
            assert!(text.parse::<ByteSize>().is_err(), "{text}");
        }
        assert!(ByteSize(5).admit("it", 5).is_ok() && ByteSize(5).admit("it", 6).is_err());
    }

    #[test]
    fn timeouts_are_bounded() {
        assert_eq!("90 S".parse(), Ok(Timeout(Duration::from_secs(90))));
        for text in ["30", "0s", "25h", "soon"] {
            assert!(text.parse::<Timeout>().is_err(), "{text}");
        }
    }
}
