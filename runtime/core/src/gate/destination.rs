//! Where a tool may connect: the lists before any lookup, and the private-address rule after it.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use url::{Host, Url};

use super::address::is_public;
use crate::policy::Lists;
use crate::{Code, Domain, Effect, Error, Grant, HostPattern, NetworkMode, Result, Standing};

/// A host and port that passed the lists. Its addresses have yet to pass [`Destination::screen`].
#[derive(Debug)]
pub struct Destination<'a> {
    grant: &'a Grant,
    host: Host,
    port: u16,
    target: HostPattern,
}

impl Grant {
    /// Checks a URL's host and port against the manifest's allowlist and the owner's lists.
    pub fn destination(&self, url: &Url) -> Result<Destination<'_>> {
        let (host, port) = host_and_port(url)?;
        self.listed(host, port)
    }

    /// Checks a raw TCP connection. IPv6 addresses may come with or without brackets.
    pub fn tcp_destination(&self, host: &str, port: u16) -> Result<Destination<'_>> {
        self.require_mode(NetworkMode::Sockets, "open TCP connections")?;
        self.require_effect("open TCP connections")?;
        let host = host.parse::<Ipv6Addr>().map(Host::Ipv6).or_else(|_| Host::parse(host));
        self.listed(
            host.map_err(|error| Error::invalid(format!("that is not a host name: {error}")))?,
            port,
        )
    }

    /// Checks a URL that the tool means to have another party fetch.
    ///
    /// Only a package that talks to the owner's own endpoint may ask about hosts off its allowlist.
    /// For any other, the lookup would be a way to send data to a name server of its choice.
    pub fn delegated_destination(&self, url: &Url) -> Result<Destination<'_>> {
        let (host, port) = host_and_port(url)?;
        let domains = &self.permissions().network.allowlist.domains;
        if domains.iter().any(|domain| matches!(domain, Domain::Setting { setting } if self.setting(setting).is_some())) {
            self.allowed_by_owner(host, port)
        } else {
            self.listed(host, port)
        }
    }

    pub(super) fn require_mode(&self, mode: NetworkMode, act: &str) -> Result<()> {
        if self.permissions().network.mode >= mode {
            return Ok(());
        }
        Err(Error::denied(format!("{} may not {act}", self.name())).with_hint(format!(
            "its mpp.toml would need, under [permissions]: network = \"{mode}\""
        )))
    }

    pub(super) fn require_effect(&self, act: &str) -> Result<()> {
        if self.effect != Effect::ReadOnly {
            return Ok(());
        }
        Err(Error::denied(format!("a read-only tool may not {act}"))
            .with_hint("the tool would need to declare its effect as additive or destructive"))
    }

    fn listed(&self, host: Host, port: u16) -> Result<Destination<'_>> {
        self.require_mode(NetworkMode::FetchOnly, "use the network")?;
        let target = HostPattern::exact(&host, port);
        let on_list =
            self.permissions().network.allowlist.domains.iter().any(|domain| match domain {
                Domain::Pattern(pattern) => pattern.covers(&target),
                Domain::Setting { setting } => {
                    self.origin_in(setting).is_some_and(|origin| origin == target)
                }
            });
        if !on_list {
            return Err(Error::denied(format!("{target} is not on {}'s allowlist", self.name())).with_hint(format!(
                "its mpp.toml would need, under [permissions.network.allowlist]: domains = [\"{target}\"]"
            )));
        }
        self.allowed_by_owner(host, port)
    }

    fn origin_in(&self, setting: &str) -> Option<HostPattern> {
        let (host, port) = host_and_port(&self.setting(setting)?.parse().ok()?).ok()?;
        Some(HostPattern::exact(&host, port))
    }

    fn allowed_by_owner(&self, host: Host, port: u16) -> Result<Destination<'_>> {
        let target = HostPattern::exact(&host, port);
        self.not_denied(&target)?;
        for (own, lists) in [(false, &self.everyones_lists), (true, &self.own_lists)] {
            if lists
                .allow
                .as_ref()
                .is_some_and(|allow| !allow.iter().any(|pattern| pattern.covers(&target)))
            {
                return Err(Error::denied(format!("{target} is not on the owner's allow list"))
                    .with_hint(format!(
                        "in config.toml, add \"{target}\" to allow under {}",
                        self.table(own)
                    )));
            }
        }
        Ok(Destination { grant: self, host, port, target })
    }

    fn not_denied(&self, target: &HostPattern) -> Result<()> {
        for (own, lists) in [(false, &self.everyones_lists), (true, &self.own_lists)] {
            if let Some(pattern) = lists.deny.iter().find(|pattern| pattern.covers(target)) {
                return Err(Error::denied(format!("{target} is on the owner's deny list"))
                    .with_hint(format!(
                        "in config.toml, remove \"{pattern}\" from deny under {}",
                        self.table(own)
                    )));
            }
        }
        Ok(())
    }

    /// The header of the policy's table for this package, or for all.
    fn table(&self, own: bool) -> String {
        if own { format!("[packages.{}.network]", self.name()) } else { "[network]".to_owned() }
    }
}

impl Destination<'_> {
    /// The name to resolve, or the address.
    pub fn host(&self) -> &Host {
        &self.host
    }

    /// The port.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// Those of the resolver's answers that may be tried. It fails if none is left.
    pub fn screen(&self, answers: &[IpAddr]) -> Result<Vec<SocketAddr>> {
        let mut refusal = Error::new(Code::NETWORK, format!("{} has no address", self.host));
        let mut usable = Vec::new();
        for &address in answers {
            match self.admit(address) {
                Ok(()) => usable.push(SocketAddr::new(address, self.port)),
                Err(error) => refusal = error,
            }
        }
        if usable.is_empty() { Err(refusal) } else { Ok(usable) }
    }

    /// Whether another party, such as a proxy, may connect by name. It may pick any answer, so all must pass.
    pub fn screen_for_proxy(&self, answers: &[IpAddr]) -> Result<()> {
        if answers.is_empty() && self.target.is_localhost() {
            return self.admit(Ipv6Addr::LOCALHOST.into());
        }
        if answers.is_empty() && !self.grant.proxy_resolves {
            return Err(Error::denied(format!("{} has no address here, so it cannot be checked", self.host))
                .with_hint("if only the proxy can resolve names, add under [network] in config.toml:\nproxy_resolves = true"));
        }
        answers.iter().try_for_each(|&address| self.admit(address))
    }

    fn admit(&self, address: IpAddr) -> Result<()> {
        let Self { grant, target, .. } = self;
        let host = match address {
            IpAddr::V4(address) => Host::Ipv4(address),
            IpAddr::V6(address) => Host::Ipv6(address),
        };
        grant.not_denied(&HostPattern::exact(&host, self.port))?;
        let mut exceptions =
            grant.everyones_lists.allow_private.iter().chain(&grant.own_lists.allow_private);
        if is_public(address) || exceptions.any(|pattern| pattern.covers(target)) {
            return Ok(());
        }
        // The address is left out: it would tell a tool how the owner's network is laid out.
        Err(Error::denied(format!("{target} is a private address"))
            .with_hint(self.exception_hint()))
    }

    /// Lines to paste where the policy lacks the table, since TOML allows each table only once.
    fn exception_hint(&self) -> String {
        let Self { grant, target, .. } = self;
        let visitor = grant.standing == Standing::Visitor;
        let table = grant.table(!visitor);
        if !grant.owns_section && !visitor {
            let (name, key) = (grant.name(), grant.package.key);
            format!(
                "in config.toml, set key = \"{key}\" under [packages.{name}], and add \"{target}\" to allow_private under {table}"
            )
        } else if visitor || grant.own_lists != Lists::default() {
            format!("in config.toml, add \"{target}\" to allow_private under {table}")
        } else {
            format!("to allow it, add to config.toml:\n{table}\nallow_private = [\"{target}\"]")
        }
    }
}

fn host_and_port(url: &Url) -> Result<(Host, u16)> {
    match (url.scheme(), url.host(), url.port_or_known_default()) {
        ("http" | "https", Some(host), Some(port)) => Ok((host.to_owned(), port)),
        (scheme, ..) => Err(Error::denied(format!("{scheme}: URLs are not allowed"))
            .with_hint("use an https:// URL")),
    }
}
