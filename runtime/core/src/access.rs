//! What an owner agrees to when installing, and what an update adds to it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::manifest::Runtime;
use crate::{
    ByteSize, Csp, Domain, Effect, Fs, Manifest, NetworkMode, Permissions, Scheme, Timeout, Tool,
    ToolName,
};

/// Everything that a package asks of its owner. The default asks for nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Access {
    /// What it may reach.
    pub permissions: Permissions,
    /// What it may be sent.
    pub csp: Csp,
    /// Memory for one call.
    pub memory: ByteSize,
    /// Time for one call.
    pub timeout: Timeout,
    /// What each tool says that it does.
    pub effects: BTreeMap<ToolName, Effect>,
}

impl Default for Access {
    fn default() -> Self {
        let Runtime { memory, timeout, .. } = Runtime::default();
        Self {
            permissions: Permissions::default(),
            csp: Csp::default(),
            memory,
            timeout,
            effects: BTreeMap::new(),
        }
    }
}

impl Access {
    pub(crate) fn new(manifest: &Manifest, tools: &[Tool]) -> Self {
        Self {
            permissions: manifest.permissions.clone(),
            csp: manifest.sandbox.csp,
            memory: manifest.runtime.memory,
            timeout: manifest.runtime.timeout,
            effects: tools.iter().map(|tool| (tool.name.clone(), tool.effect)).collect(),
        }
    }

    /// Each thing that it may do, in plain words that follow "It may".
    pub fn in_words(&self) -> Vec<String> {
        self.beyond(&Self::default())
    }

    /// Each thing that it may do and `accepted` does not cover. Any at all needs a new yes.
    pub fn beyond(&self, accepted: &Self) -> Vec<String> {
        let (new, old) = (&self.permissions, &accepted.permissions);
        let mut asks = Vec::from_iter(self.network_beyond(accepted));
        let mut ask = |wider: bool, words: &str| asks.extend(wider.then(|| words.to_owned()));

        ask(
            new.credentials > old.credentials,
            "send passwords, cookies and keys that its caller gives it",
        );
        for (name, secret) in &new.secrets {
            let words = format!(
                "use your secret \"{name}\" in the {} header, without seeing it",
                secret.header
            );
            ask(old.secrets.get(name) != Some(secret), &words);
        }
        ask(
            new.fs > old.fs,
            if new.fs == Fs::Read {
                "read the folders that you name"
            } else {
                "read and write the folders that you name"
            },
        );
        ask(new.kv > old.kv, "keep data of its own between calls");
        ask(new.tools > old.tools, "call your other tools, within your policy");
        ask(self.csp > accepted.csp, "download scripts and WebAssembly");
        ask(self.memory > accepted.memory, &format!("use {} of memory in a call", self.memory));
        ask(self.timeout > accepted.timeout, &format!("run for {} in a call", self.timeout));

        // An effect is part of the grant, so a stronger one widens it, and a milder one skips approval.
        let strongest = accepted.effects.values().max();
        for (tool, effect) in &self.effects {
            match accepted.effects.get(tool) {
                Some(was) => {
                    ask(effect != was, &format!("treat {tool} as {effect}, which was {was}"))
                }
                None => ask(
                    strongest.is_some_and(|was| effect > was),
                    &format!("add the {effect} tool {tool}"),
                ),
            }
        }
        asks
    }

    fn network_beyond(&self, accepted: &Self) -> Option<String> {
        let (new, old) = (&self.permissions.network, &accepted.permissions.network);
        let covered = |domain: &Domain| {
            old.allowlist.domains.iter().any(|had| match (had, domain) {
                (Domain::Pattern(had), Domain::Pattern(pattern)) => had.covers(pattern),
                _ => had == domain,
            })
        };
        let wider = new.mode > old.mode
            || !new.allowlist.domains.iter().all(covered)
            || !new.allowlist.schemes.iter().all(|scheme| old.allowlist.schemes.contains(scheme));
        let protocol = if new.allowlist.schemes.contains(&Scheme::Http) {
            "HTTPS or unencrypted HTTP"
        } else {
            "HTTPS"
        };
        let traffic = match new.mode {
            NetworkMode::Deny => return None,
            NetworkMode::FetchOnly => "send HTTPS GET, HEAD and POST requests".to_owned(),
            NetworkMode::Http => format!("send any {protocol} request"),
            NetworkMode::Sockets => format!("send any {protocol} request and open TCP connections"),
        };
        let hosts: Vec<_> = new.allowlist.domains.iter().map(Domain::to_string).collect();
        wider.then(|| format!("{traffic} to {}", hosts.join(", ")))
    }
}
