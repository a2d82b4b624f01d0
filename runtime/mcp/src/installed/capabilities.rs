//! `mpp_capabilities`: what this server is, and what its tools may do. It changes nothing.

use std::sync::Arc;
use std::time::Instant;

use mpp_runtime::core::{Effect, Grant, Standing};
use mpp_runtime::definition::{BUDGET, name as tool_name};
use mpp_runtime::{Code, Envelope, Error, Listing, PackageInfo, Policy, Result};
use rmcp::model::{JsonObject, Tool};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Installed;
use super::definition::{annotations, envelope_schema};
use crate::arguments;
use crate::render::success_with;

pub(super) const NAME: &str = "mpp_capabilities";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Input {
    package: Option<String>,
}

pub(super) fn definition() -> Tool {
    let description = "Reports this server's version, its packages, and the permissions and limits in \
                       force. Only the owner can change them.";
    let package = json!({ "type": "string", "description": "Report on this one alone." });
    Tool::new(NAME, description, arguments::schema(json!({ "package": package }), &[]))
        .with_raw_output_schema(envelope_schema(Some(&json!({ "type": "object" }))))
        .with_annotations(annotations(Effect::ReadOnly).open_world(false))
}

impl Installed {
    pub(super) fn capabilities(&self, arguments: JsonObject) -> Envelope {
        let started = Instant::now();
        let mut envelope = self.report(arguments).map_or_else(Envelope::from, success_with);
        envelope.meta.insert("elapsed_ms".into(), (started.elapsed().as_millis() as u64).into());
        envelope
    }

    fn report(&self, arguments: JsonObject) -> Result<Value> {
        let Input { package: wanted } = arguments::parse(arguments)?;
        let (policy, listings) = (self.runtime.policy()?, self.runtime.packages()?);
        let listings: Vec<_> = listings
            .iter()
            .filter(|listing| self.selection.has_package(&listing.name))
            .filter(|listing| wanted.as_deref().is_none_or(|wanted| *listing.name == *wanted))
            .collect();
        if let (Some(wanted), []) = (&wanted, &*listings) {
            return Err(Error::new(Code::NOT_FOUND, format!("there is no package {wanted:.64}")));
        }
        let describe = |Listing { name, package, .. }: &&Listing| match package {
            Ok(package) => self.describe(package, &policy),
            Err(error) => json!({ "name": name, "error": error }),
        };
        let (running, waiting) = self.runtime.concurrency();
        // Private exceptions, settings and folders are left out: they map the owner's machine and network.
        let mut report = json!({
            "version": self.build.version,
            "fingerprint": self.build.fingerprint,
            "limits": { "calls_running": running, "calls_waiting": waiting, "result_bytes": BUDGET },
            "network": { "allow": policy.network.allow, "deny": policy.network.deny },
            "packages": listings.iter().map(describe).collect::<Value>(),
        });
        if wanted.is_none() && report.to_string().len() > BUDGET {
            report["packages"] =
                listings.iter().map(|listing| json!({ "name": listing.name })).collect();
            report["note"] = "There are too many packages to describe at once: name one.".into();
        }
        Ok(report)
    }

    fn describe(&self, package: &Arc<PackageInfo>, policy: &Policy) -> Value {
        let name = package.name();
        let tools = package.tools.iter().filter(|tool| self.selection.has_tool(name, &tool.name));
        let tools = tools.map(|tool| {
            json!({
                "name": tool_name(package, tool),
                "effect": tool.effect,
                "approval": policy.approval(name, tool),
            })
        });
        // Limits are the same for each of a package's tools, whatever its standing.
        let grant =
            package.tools.first().map(|tool| Grant::new(package, tool, policy, Standing::Visitor));
        let lists = policy.packages.get(name).map(|section| &section.network);
        json!({
            "name": name,
            "version": package.version(),
            "digest": package.digest,
            "permissions": package.manifest.permissions,
            "network": lists.map(|lists| json!({ "allow": lists.allow, "deny": lists.deny })),
            "limits": grant.as_ref().map(Grant::limits),
            "tools": tools.collect::<Value>(),
        })
    }
}
