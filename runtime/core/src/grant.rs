//! What one tool may do: its manifest, narrowed by its effect and by the owner's policy.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use crate::policy::Lists;
use crate::{
    Approval, ByteSize, Effect, Fs, PackageInfo, PackageName, Permissions, Policy, Timeout, Tool,
    ToolName,
};

/// The most JSON that goes into or comes out of a call.
pub const MAX_JSON: ByteSize = ByteSize::mb(64);
const DEFAULT_RESPONSE: ByteSize = ByteSize::mb(32);
const DEFAULT_WRITTEN: ByteSize = ByteSize::mb(256);

/// How a package stands to the policy's `[packages.NAME]` section, whose settings, folders and private
/// exceptions were written with one publisher in mind. The section's `allow` and `deny` always apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It is from the first publisher that the owner installed under this name.
    Original,
    /// The name was another publisher's before, so the section must give this one's `key`.
    Successor,
    /// It is a project that is not installed, and gets nothing from the section.
    Visitor,
}

/// What one call may use.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Limits {
    /// Wall-clock time.
    pub timeout: Timeout,
    /// The sum of the instance's memories.
    pub memory: ByteSize,
    /// One response's body, decompressed.
    pub response: ByteSize,
    /// The tool's result.
    pub output: ByteSize,
    /// All that it writes to folders.
    pub written: ByteSize,
}

/// One tool's authority. The sandbox takes one, and allows nothing that it does not.
#[derive(Debug)]
pub struct Grant {
    pub(crate) package: Arc<PackageInfo>,
    pub(crate) effect: Effect,
    /// Whether the package gets what its section of the policy gives.
    pub(crate) owns_section: bool,
    pub(crate) standing: Standing,
    pub(crate) everyones_lists: Lists,
    pub(crate) own_lists: Lists,
    pub(crate) proxy_resolves: bool,
    approval: Approval,
    limits: Limits,
    settings: BTreeMap<String, String>,
    folders: BTreeMap<ToolName, PathBuf>,
}

impl Grant {
    /// The grant of `tool`, which is one of `package`'s.
    pub fn new(
        package: &Arc<PackageInfo>,
        tool: &Tool,
        policy: &Policy,
        standing: Standing,
    ) -> Self {
        let mut section = policy.packages.get(package.name()).cloned().unwrap_or_default();
        let owns_section = match (standing, section.key) {
            (Standing::Visitor, _) | (Standing::Successor, None) => false,
            (_, Some(key)) => key == package.key,
            (Standing::Original, None) => true,
        };
        if !owns_section {
            section.settings.clear();
            section.folders.clear();
            section.network.allow_private.clear();
        }
        let (asked, ceilings, network) =
            (&package.manifest.runtime, &policy.limits, &policy.network);
        Self {
            package: Arc::clone(package),
            effect: tool.effect,
            owns_section,
            standing,
            everyones_lists: Lists {
                allow: network.allow.clone(),
                deny: network.deny.clone(),
                allow_private: network.allow_private.clone(),
            },
            own_lists: section.network,
            proxy_resolves: network.proxy_resolves,
            approval: policy.approval(package.name(), tool),
            limits: Limits {
                timeout: lower(asked.timeout, ceilings.timeout),
                memory: lower(asked.memory, ceilings.memory),
                response: ceilings.response.unwrap_or(DEFAULT_RESPONSE),
                output: lower(MAX_JSON, ceilings.output),
                written: ceilings.written.unwrap_or(DEFAULT_WRITTEN),
            },
            settings: section.settings.into_iter().map(|(name, value)| (name, value.0)).collect(),
            folders: section.folders,
        }
    }

    /// The package that holds it.
    pub fn package(&self) -> &Arc<PackageInfo> {
        &self.package
    }

    /// Whether an agent may call the tool.
    pub fn approval(&self) -> Approval {
        self.approval
    }

    /// What a call may use.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// One of the owner's settings for this package.
    pub fn setting(&self, name: &str) -> Option<&str> {
        self.settings.get(name).map(String::as_str)
    }

    /// The owner's folders for this package by name, and what the tool may do in them.
    pub fn folders(&self) -> impl Iterator<Item = (&str, &PathBuf, Fs)> {
        let most = if self.effect == Effect::ReadOnly { Fs::Read } else { Fs::ReadWrite };
        let access = self.permissions().fs.min(most);
        self.folders
            .iter()
            .filter(move |_| access != Fs::Deny)
            .map(move |(name, path)| (&**name, path, access))
    }

    /// What the manifest asks for.
    pub fn permissions(&self) -> &Permissions {
        &self.package.manifest.permissions
    }

    pub(crate) fn name(&self) -> &PackageName {
        self.package.name()
    }
}

fn lower<T: Ord + Copy>(asked: T, ceiling: Option<T>) -> T {
    ceiling.map_or(asked, |ceiling| asked.min(ceiling))
}
