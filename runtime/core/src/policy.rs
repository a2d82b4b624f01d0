//! `config.toml`: the owner's policy, which only ever narrows a manifest.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::keyword::{keywords, serde_as_string};
use crate::{
    ByteSize, Effect, Error, HostPattern, PackageName, PublicKey, Result, Timeout, Tool, ToolName,
    text,
};

const MAX_POLICY: ByteSize = ByteSize::mb(1);
const FORMAT: u32 = 1;

/// What the owner allows. The default allows what manifests ask, on public addresses.
///
/// ```
/// let policy: mpp_core::Policy = "[network]\nallow = [\"docs.example\"]".parse()?;
/// # Ok::<_, mpp_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Policy {
    format: Option<u32>,
    /// For every package's traffic.
    pub network: NetworkPolicy,
    /// Ceilings on what manifests ask.
    pub limits: Ceilings,
    approval: BTreeMap<ToolPattern, Approval>,
    /// Where `kv` and jobs are kept.
    pub database: DatabasePolicy,
    /// For one package each.
    pub packages: BTreeMap<PackageName, PackagePolicy>,
}

/// `[network]`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct NetworkPolicy {
    /// If given, the only hosts that any tool may reach.
    pub allow: Option<Vec<HostPattern>>,
    /// Hosts that no tool may reach, whatever else says so.
    pub deny: Vec<HostPattern>,
    /// Exceptions to the private-address rule.
    pub allow_private: Vec<HostPattern>,
    /// PEM files of certificate authorities, trusted on top of the system's.
    pub ca_files: Vec<PathBuf>,
    /// An HTTP proxy for all traffic.
    pub proxy: Option<String>,
    /// Whether a name with no local answer may go to the proxy unchecked.
    pub proxy_resolves: bool,
    /// The `User-Agent` header.
    pub user_agent: Option<String>,
}

/// `[database]`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DatabasePolicy {
    url: Option<PostgresUrl>,
}

impl DatabasePolicy {
    /// The PostgreSQL database to use in place of SQLite.
    pub fn url(&self) -> Option<&str> {
        self.url.as_ref().map(|url| &*url.0)
    }
}

/// It may hold a password, so neither its errors nor its `Debug` quote it.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
struct PostgresUrl(String);

impl TryFrom<String> for PostgresUrl {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        match url::Url::parse(&text) {
            Ok(url) if matches!(url.scheme(), "postgres" | "postgresql") => Ok(Self(url.into())),
            _ => Err("write the database as postgres://USER@HOST/NAME"),
        }
    }
}

impl std::fmt::Debug for PostgresUrl {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("postgres://…")
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ceilings {
    pub timeout: Option<Timeout>,
    pub memory: Option<ByteSize>,
    pub response: Option<ByteSize>,
    pub output: Option<ByteSize>,
    pub written: Option<ByteSize>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PackagePolicy {
    /// The publisher that this section is meant for.
    pub key: Option<PublicKey>,
    pub settings: BTreeMap<String, Setting>,
    pub network: Lists,
    pub folders: BTreeMap<ToolName, PathBuf>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lists {
    pub allow: Option<Vec<HostPattern>>,
    pub deny: Vec<HostPattern>,
    pub allow_private: Vec<HostPattern>,
}

/// A plain value, as the text that a tool reads.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Setting(pub String);

impl TryFrom<toml::Value> for Setting {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        match value {
            toml::Value::String(text) => Ok(Self(text)),
            toml::Value::Array(_) | toml::Value::Table(_) => {
                Err("a setting is a string, a number or a boolean")
            }
            plain => Ok(Self(plain.to_string())),
        }
    }
}

keywords! {
    /// Whether an agent may call a tool.
    Approval {
        /// Yes.
        Allow = "allow",
        /// Once a person has said yes to that call.
        Ask = "ask",
        /// No, and nor may the owner.
        Deny = "deny",
    }
}

/// `PACKAGE/TOOL`, `PACKAGE` or `*`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct ToolPattern(Option<PackageName>, Option<ToolName>);

impl FromStr for ToolPattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(match text.to_ascii_lowercase().split_once('/') {
            None if text == "*" => Self(None, None),
            None => Self(Some(text.to_ascii_lowercase().parse()?), None),
            Some((package, tool)) => Self(Some(package.parse()?), Some(tool.parse()?)),
        })
    }
}

impl std::fmt::Display for ToolPattern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.0.as_deref().unwrap_or("*"))?;
        self.1.iter().try_for_each(|tool| write!(f, "/{tool}"))
    }
}

serde_as_string!(ToolPattern);

impl Policy {
    /// Reads a policy as its owner saved it.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        MAX_POLICY.admit("the policy", bytes.len())?;
        let policy: Self = text::from_toml(&text::decode(bytes)?)?;
        match policy.format {
            None | Some(FORMAT) => Ok(policy),
            Some(other) => Err(Error::invalid(format!("this mpp does not know format {other}"))
                .with_hint("upgrade mpp")),
        }
    }

    /// `deny` wins wherever it matches. Otherwise the closest rule decides, and with none a destructive tool asks.
    pub fn approval(&self, package: &PackageName, tool: &Tool) -> Approval {
        let closest_first = [
            ToolPattern(Some(package.clone()), Some(tool.name.clone())),
            ToolPattern(Some(package.clone()), None),
            ToolPattern(None, None),
        ];
        let mut rules =
            closest_first.iter().filter_map(|pattern| self.approval.get(pattern).copied());
        if rules.clone().any(|rule| rule == Approval::Deny) {
            return Approval::Deny;
        }
        rules.next().unwrap_or(if tool.effect == Effect::Destructive {
            Approval::Ask
        } else {
            Approval::Allow
        })
    }
}

impl FromStr for Policy {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text.as_bytes())
    }
}
