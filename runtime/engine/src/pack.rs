//! From a manifest and a component to a package.

use std::sync::Arc;

use mpp_core::{
    Effect, PackageInfo, Policy, Result, SecretKey, Standing, Tool, Unsigned, Verified,
};

use crate::catalog::{Admitted, Catalog, require_grantable};
use crate::sandbox::Context;
use crate::{Proxies, Runtime, Source, schema};

/// `describe` runs under this manifest, which asks for nothing.
const NO_PERMISSIONS: &[u8] =
    b"[package]\nname = 'describe'\nversion = '0.0.0'\n[runtime]\nmemory = '512MB'";

impl Runtime {
    /// Packs a component with its manifest, asking the component for its tools in a sandbox with no permissions.
    pub async fn pack(&self, manifest: &[u8], component: &[u8]) -> Result<Unsigned> {
        // Before the compiler runs, so that a mistake in the manifest shows at once.
        let info = stand_in(manifest, b"")?;
        require_grantable(info.info())?;
        let tools = self.describe(component).await?;
        tools.iter().try_for_each(schema::check)?;
        Unsigned::new(manifest, component, &tools)
    }

    /// Makes a project callable in this runtime without signing or installing it. It runs under its
    /// manifest and the policy, with none of the secrets, settings, folders or state of its name.
    pub fn load_project(&self, package: Unsigned) -> Result<Arc<PackageInfo>> {
        self.hand_over(package.sign(&SecretKey::generate()?)?, Standing::Visitor, None)
    }

    /// What a component's `describe` returns.
    pub async fn describe(&self, component: &[u8]) -> Result<Vec<Tool>> {
        let package = Arc::new(stand_in(NO_PERMISSIONS, component)?);
        let code = self.0.sandboxes.prepare(&package, None).await?;
        let catalog = Catalog::new(
            Default::default(),
            None,
            Policy::default().into(),
            &Proxies::default(),
            Default::default(),
        )?;
        let admitted =
            Admitted { package, source: Source::File, standing: Standing::Visitor, owner: None };
        let callable = catalog.grant(admitted)?.tool(None)?;
        let context = Context::new(self.clone(), callable, Default::default(), Arc::default());
        code.describe(context).await
    }
}

/// Only verified packages reach the compiler, so the author's own component is wrapped in one.
fn stand_in(manifest: &[u8], component: &[u8]) -> Result<Verified> {
    let placeholder = Tool {
        name: "describe".parse()?,
        description: String::new(),
        effect: Effect::ReadOnly,
        input_schema: true.into(),
        output_schema: None,
    };
    Unsigned::new(manifest, component, &[placeholder])?.sign(&SecretKey::generate()?)
}
