//! How long an index lasts, and when it ends.

use std::fmt;
use std::str::FromStr;
use std::time::{Duration, SystemTime};

use mpp_core::{Error, Result};
use serde::{Deserialize, Serialize};

const DAY: u64 = 24 * 60 * 60;
const LONGEST: u64 = 3660 * DAY;

/// How long each index of a registry is valid, such as `30d`. The default is 90 days.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u64")]
pub struct Lifetime(u64);

impl Lifetime {
    pub(crate) fn end(self) -> Moment {
        Moment(SystemTime::now() + Duration::from_secs(self.0))
    }
}

impl Default for Lifetime {
    fn default() -> Self {
        Self(90 * DAY)
    }
}

impl TryFrom<u64> for Lifetime {
    type Error = Error;

    fn try_from(seconds: u64) -> Result<Self> {
        (1..=LONGEST).contains(&seconds).then_some(Self(seconds)).ok_or_else(|| {
            Error::invalid("an index lasts from a second to ten years, written as 12h or 30d")
        })
    }
}

impl FromStr for Lifetime {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        humantime::parse_duration(text).unwrap_or_default().as_secs().try_into()
    }
}

/// A time, written in RFC 3339 to the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Moment(SystemTime);

impl Moment {
    pub(crate) fn now() -> Self {
        Self(SystemTime::now())
    }
}

impl TryFrom<String> for Moment {
    type Error = humantime::TimestampError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        humantime::parse_rfc3339(&text).map(Self)
    }
}

impl From<Moment> for String {
    fn from(moment: Moment) -> Self {
        moment.to_string()
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_rfc3339_seconds(self.0).fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lifetime_is_bounded_and_ninety_days_by_default() {
        assert_eq!("90d".parse(), Ok(Lifetime::default()));
        assert!("10years".parse::<Lifetime>().is_ok());
        for text in ["0s", "5ms", "11years", "90", "soon"] {
            assert!(text.parse::<Lifetime>().is_err(), "{text}");
        }
    }
}
