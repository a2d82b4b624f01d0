//! The manifest's `[permissions]`.

use std::collections::BTreeMap;
use std::fmt;

use http::HeaderName;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::gate::is_transport_header;
use crate::keyword::keywords;
use crate::{Error, HostPattern, Result, ToolName};

/// All that a package may reach.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Permissions {
    /// Which hosts, and how.
    pub network: Network,
    /// Whether requests may carry credentials.
    pub credentials: Credentials,
    /// Secrets that the host adds to requests, by name.
    pub secrets: BTreeMap<ToolName, SecretUse>,
    /// Access to the folders that the owner names.
    pub fs: Fs,
    /// A durable store of its own.
    pub kv: Kv,
    /// Calls to other tools.
    pub tools: Tools,
}

/// `[permissions.network]`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Network {
    /// What kind of traffic.
    pub mode: NetworkMode,
    /// Where it may go.
    pub allowlist: Allowlist,
}

/// `[permissions.network.allowlist]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Allowlist {
    /// The hosts.
    pub domains: Vec<Domain>,
    /// The URL schemes: `https` alone unless given.
    pub schemes: Vec<Scheme>,
}

impl Default for Allowlist {
    fn default() -> Self {
        Self { domains: Vec::new(), schemes: vec![Scheme::Https] }
    }
}

/// One entry of an allowlist.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Domain {
    /// The hosts that match.
    Pattern(HostPattern),
    /// The origin that the owner gives in a setting.
    Setting {
        /// The setting's name.
        setting: String,
    },
}

/// How the host sends a secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SecretUse {
    /// The request header.
    pub header: String,
    /// The word before the value, such as `Bearer`.
    #[serde(default)]
    pub scheme: Option<String>,
}

keywords! {
    /// What kind of traffic a package may send. Each mode includes those before it.
    #[derive(Default)]
    NetworkMode {
        /// None.
        #[default]
        Deny = "deny",
        /// HTTPS GET, HEAD and POST, with no event stream.
        FetchOnly = "fetch-only",
        /// Any method, on the listed schemes.
        Http = "http",
        /// That, and TCP by name.
        Sockets = "sockets",
    }
}

keywords! {
    /// A URL scheme.
    Scheme {
        /// HTTP over TLS.
        Https = "https",
        /// Plain HTTP.
        Http = "http",
    }
}

keywords! {
    /// Whether requests may carry credentials.
    #[derive(Default)]
    Credentials {
        /// Only headers that carry none pass.
        #[default]
        Deny = "deny",
        /// The tool may send those that came in its input.
        Caller = "caller",
    }
}

keywords! {
    /// Access to the folders that the owner names.
    #[derive(Default)]
    Fs {
        /// None.
        #[default]
        Deny = "deny",
        /// Reading.
        Read = "read",
        /// Reading and writing.
        ReadWrite = "read-write",
    }
}

keywords! {
    /// Access to a durable store.
    #[derive(Default)]
    Kv {
        /// None.
        #[default]
        Deny = "deny",
        /// The package's own.
        Private = "private",
    }
}

keywords! {
    /// Access to other tools.
    #[derive(Default)]
    Tools {
        /// None.
        #[default]
        Deny = "deny",
        /// It may call them, within its caller's policy.
        Call = "call",
    }
}

impl Permissions {
    /// Refuses lines that would mean nothing, since a reader would take them to mean something.
    pub(super) fn validate(&self) -> Result<()> {
        let Network { mode, allowlist } = &self.network;
        if *mode == NetworkMode::Deny {
            if !allowlist.domains.is_empty() || !self.secrets.is_empty() {
                return Err(Error::invalid(
                    "an allowlist or a secret needs a network mode other than \"deny\"",
                )
                .with_hint("under [permissions], add: network = \"fetch-only\""));
            }
        } else if allowlist.domains.is_empty() || allowlist.schemes.is_empty() {
            return Err(Error::invalid(format!("network = \"{mode}\" needs an allowlist with a domain and a scheme"))
                .with_hint("add:\n[permissions.network.allowlist]\ndomains = [\"example.com\"]\nschemes = [\"https\"]"));
        }
        self.secrets.iter().try_for_each(|(name, secret)| {
            secret
                .header_name()
                .map(drop)
                .map_err(|error| error.about(format_args!("permissions.secrets.{name}")))
        })
    }
}

impl SecretUse {
    pub(crate) fn header_name(&self) -> Result<HeaderName> {
        // A scheme is an HTTP token, as a header's name is.
        if let Some(scheme) =
            self.scheme.as_ref().filter(|scheme| HeaderName::try_from(*scheme).is_err())
        {
            return Err(Error::invalid(format!("{scheme:?} is not an authentication scheme")));
        }
        HeaderName::try_from(&self.header)
            .ok()
            .filter(|name| !is_transport_header(name))
            .ok_or_else(|| {
                Error::invalid(format!("{:?} is not a header that can carry a secret", self.header))
            })
    }
}

impl fmt::Display for Permissions {
    /// The three main permissions always, and the others when they are asked for.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "network({}), credentials({}), fs({})",
            self.network.mode, self.credentials, self.fs
        )?;
        for name in self.secrets.keys() {
            write!(f, ", secret({name})")?;
        }
        if self.kv != Kv::Deny {
            write!(f, ", kv({})", self.kv)?;
        }
        if self.tools != Tools::Deny {
            write!(f, ", tools({})", self.tools)?;
        }
        Ok(())
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pattern(pattern) if *pattern == HostPattern::ANY => {
                f.write_str("any public host")
            }
            Self::Pattern(pattern) => pattern.fmt(f),
            Self::Setting { setting } => write!(f, "the address in its setting {setting:?}"),
        }
    }
}

// By hand, because an untagged enum would hide why a pattern is wrong.
impl<'de> Deserialize<'de> for Domain {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Table {
            setting: String,
        }

        struct Either;

        impl<'de> Visitor<'de> for Either {
            type Value = Domain;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a host pattern, or { setting = \"NAME\" }")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Domain, E> {
                text.parse().map(Domain::Pattern).map_err(E::custom)
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Domain, A::Error> {
                let Table { setting } =
                    Table::deserialize(de::value::MapAccessDeserializer::new(map))?;
                Ok(Domain::Setting { setting })
            }
        }

        deserializer.deserialize_any(Either)
    }
}
