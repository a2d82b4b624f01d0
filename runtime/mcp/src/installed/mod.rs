//! The default tool set: each installed tool as `PACKAGE_TOOL`, and the server's own as `mpp_*`.

mod capabilities;
mod definition;
mod jobs;

use std::collections::HashMap;
use std::sync::Arc;

use mpp_jobs::Work;
use mpp_runtime::core::{Approval, Tools};
use mpp_runtime::definition::Shape;
use mpp_runtime::{Listing, PackageInfo, Result, Runtime, async_trait};
use parking_lot::Mutex;
use rmcp::model::{CallToolResponse, ErrorData, JsonObject, Tool};

pub(crate) use self::definition::annotations;
use self::definition::definition;
use crate::render::respond;
use crate::{Build, Request, Selection, ToolSet, render};

/// The tools of a runtime's packages, as they are at each request.
pub struct Installed {
    runtime: Runtime,
    selection: Selection,
    build: Build,
    offer: Mutex<Option<Arc<Offer>>>,
}

/// What is offered while the home stays as it is.
struct Offer {
    packages: Arc<[Listing]>,
    definitions: Arc<[Tool]>,
    /// Has the tools that the policy denies too, so that a call of one is explained and recorded.
    routes: HashMap<String, Route>,
}

struct Route {
    target: String,
    shape: Shape,
}

impl Installed {
    /// The selected tools of this runtime.
    pub fn new(runtime: Runtime, selection: Selection, build: Build) -> Self {
        Self { runtime, selection, build, offer: Mutex::default() }
    }

    fn offer(&self) -> Result<Arc<Offer>> {
        let packages = self.runtime.packages()?;
        let mut kept = self.offer.lock();
        match &*kept {
            Some(offer) if Arc::ptr_eq(&offer.packages, &packages) => Ok(Arc::clone(offer)),
            _ => Ok(Arc::clone(kept.insert(self.offer_of(packages)?.into()))),
        }
    }

    fn offer_of(&self, packages: Arc<[Listing]>) -> Result<Offer> {
        let policy = self.runtime.policy()?;
        let (mut definitions, mut routes) = (Vec::new(), HashMap::new());
        for package in callable(&packages) {
            let name = package.name();
            for tool in
                package.tools.iter().filter(|tool| self.selection.has_tool(name, &tool.name))
            {
                let (definition, shape) = definition(package, tool);
                let route = Route { target: format!("{name}/{}", tool.name), shape };
                routes.insert(definition.name.to_string(), route);
                if policy.approval(name, tool) != Approval::Deny {
                    definitions.push(definition);
                }
            }
        }
        definitions.push(capabilities::definition());
        if self.selection.is_all() {
            definitions.extend(jobs::definitions());
        }
        Ok(Offer { packages, definitions: definitions.into(), routes })
    }

    /// The call that a name stands for, if it stands for any.
    fn find(&self, name: &str, arguments: JsonObject) -> Result<Option<Work>> {
        let offer = self.offer()?;
        if let Some(Route { target, shape }) = offer.routes.get(name) {
            return Ok(Some(Work::call(target, shape.input(arguments)?)));
        }
        // A package that was revoked or damaged has no tools, and the runtime will say why.
        let Some((package, tool)) = name.split_once('_') else { return Ok(None) };
        let is_broken = |listing: &Listing| *listing.name == *package && listing.package.is_err();
        let broken = self.selection.has_tool(package, tool) && offer.packages.iter().any(is_broken);
        broken
            .then(|| Ok(Work::call(format!("{package}/{tool}"), Shape::Plain.input(arguments)?)))
            .transpose()
    }
}

/// The packages that can run, but for the script engine, which only code mode offers.
pub(crate) fn callable(packages: &[Listing]) -> impl Iterator<Item = &Arc<PackageInfo>> {
    let packages = packages.iter().flat_map(|listing| &listing.package);
    packages.filter(|package| package.manifest.permissions.tools == Tools::Deny)
}

#[async_trait]
impl ToolSet for Installed {
    fn list(&self) -> Result<Arc<[Tool]>> {
        Ok(Arc::clone(&self.offer()?.definitions))
    }

    async fn call(
        &self,
        name: &str,
        arguments: JsonObject,
        request: &Request,
    ) -> Result<CallToolResponse, ErrorData> {
        if name == capabilities::NAME {
            return Ok(render(self.capabilities(arguments)).into());
        }
        let response = match name.strip_prefix(jobs::PREFIX).filter(|_| self.selection.is_all()) {
            Some(action) => self.manage_jobs(action, arguments, request).await,
            None => match self.find(name, arguments) {
                Ok(Some(work)) => Ok(Some(request.run(work.only(self.selection.clone())).await)),
                other => other.map(|_| None),
            },
        };
        respond(name, response)
    }
}
