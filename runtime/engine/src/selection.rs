//! Which of the installed tools a caller may reach.

use std::sync::Arc;

use mpp_core::{Code, Error, PackageName, Result, ToolName};
use serde::{Deserialize, Serialize};

use crate::Runtime;

/// Some packages and tools. The default is all of them, those installed later too.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Selection(Option<Arc<[Choice]>>);

type Choice = (PackageName, Option<ToolName>);

impl Selection {
    /// Only these, each `PACKAGE`, `PACKAGE/TOOL` or `PACKAGE_TOOL`, and each installed now.
    pub fn only(runtime: &Runtime, names: &[String]) -> Result<Self> {
        let find = |name: &String| {
            let name = name.trim().to_ascii_lowercase();
            let (package, tool) =
                name.split_once(['/', '_']).map_or((&*name, None), |(a, b)| (a, Some(b)));
            let (package, _) = runtime.package(package)?;
            let package = package.info();
            let tool = tool.map(|wanted| {
                let found = package.tools.iter().find(|tool| *tool.name == *wanted);
                found.map(|tool| tool.name.clone()).ok_or_else(|| {
                    Error::new(Code::NOT_FOUND, format!("{package} has no tool {wanted:?}"))
                        .with_hint(format!("mpp inspect {}", package.name()))
                })
            });
            Ok((package.name().clone(), tool.transpose()?))
        };
        names.iter().map(find).collect::<Result<_>>().map(Some).map(Self)
    }

    /// Whether it leaves nothing out.
    pub fn is_all(&self) -> bool {
        self.0.is_none()
    }

    /// Whether it has this tool.
    pub fn has_tool(&self, package: &str, tool: &str) -> bool {
        self.any(package, |only| only.is_none_or(|only| only == tool))
    }

    /// Whether it has any tool of this package.
    pub fn has_package(&self, package: &str) -> bool {
        self.any(package, |_| true)
    }

    fn any(&self, package: &str, covers: impl Fn(Option<&str>) -> bool) -> bool {
        self.0.as_ref().is_none_or(|chosen| {
            chosen.iter().any(|(name, tool)| **name == *package && covers(tool.as_deref()))
        })
    }
}
