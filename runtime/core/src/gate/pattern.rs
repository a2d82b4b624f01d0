//! The host patterns of allowlists and of the owner's lists.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use url::Host;

use super::address::canonical;
use crate::keyword::serde_as_string;
use crate::{Error, Result};

/// `*`, `*.example.com`, `example.com` or an IP address, each with an optional `:port`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostPattern {
    hosts: Hosts,
    /// Every port, if absent.
    port: Option<u16>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Hosts {
    Any,
    /// Names that end in this suffix, which starts with a dot.
    Below(String),
    Name(String),
    Address(IpAddr),
}

impl HostPattern {
    /// `*`.
    pub const ANY: Self = Self { hosts: Hosts::Any, port: None };

    /// The pattern of just this host and port. Every spelling of a host gives the same one.
    pub(crate) fn exact(host: &Host, port: u16) -> Self {
        Self { hosts: Hosts::one(host), port: Some(port) }
    }

    /// Whether everything that `other` matches, this matches too.
    pub fn covers(&self, other: &Self) -> bool {
        let hosts = match (&self.hosts, &other.hosts) {
            (Hosts::Any, _) => true,
            (Hosts::Below(suffix), Hosts::Below(name) | Hosts::Name(name)) => {
                name.ends_with(suffix)
            }
            (mine, theirs) => mine == theirs,
        };
        hosts && (self.port.is_none() || self.port == other.port)
    }

    /// Whether it is `localhost` or below, which is private whatever a resolver says.
    pub(super) fn is_localhost(&self) -> bool {
        matches!(&self.hosts, Hosts::Name(name) if name.rsplit('.').next() == Some("localhost"))
    }
}

impl Hosts {
    fn one(host: &Host) -> Self {
        match host {
            Host::Domain(name) => Self::Name(name.trim_end_matches('.').to_owned()),
            Host::Ipv4(address) => Self::Address((*address).into()),
            Host::Ipv6(address) => Self::Address(canonical((*address).into())),
        }
    }

    fn parse(text: &str) -> Option<Self> {
        if text == "*" {
            return Some(Self::Any);
        }
        let below = text.strip_prefix("*.");
        let name_is_plain = |name: &str| {
            name.split('.').all(|label| {
                !label.is_empty()
                    && label.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'))
            })
        };
        // With two closing dots an address would pass for a name, and then match nothing.
        let host = Host::parse(below.unwrap_or(text))
            .ok()
            .filter(|host| !host.to_string().ends_with(".."))?;
        match (Self::one(&host), below) {
            (Self::Name(name), _) if !name_is_plain(&name) => None,
            (Self::Name(name), Some(_)) => Some(Self::Below(format!(".{name}"))),
            (_, Some(_)) => None,
            (host, None) => Some(host),
        }
    }
}

impl FromStr for HostPattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let parsed = match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
            Some((host, port)) => Hosts::parse(host).zip(port.parse().ok().map(Some)),
            None => Hosts::parse(text).zip(Some(None)),
        };
        parsed.map(|(hosts, port)| Self { hosts, port }).ok_or_else(|| {
            Error::invalid(format!(
                "{text:?} is not a host pattern: write *, *.example.com, example.com or [::1], \
                 with an optional :port and no scheme or path"
            ))
        })
    }
}

impl fmt::Display for HostPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.hosts {
            Hosts::Any => f.write_str("*"),
            Hosts::Below(suffix) => write!(f, "*{suffix}"),
            Hosts::Name(name) => f.write_str(name),
            Hosts::Address(IpAddr::V4(address)) => address.fmt(f),
            Hosts::Address(IpAddr::V6(address)) => write!(f, "[{address}]"),
        }?;
        self.port.iter().try_for_each(|port| write!(f, ":{port}"))
    }
}

serde_as_string!(HostPattern);
