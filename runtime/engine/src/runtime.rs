//! The runtime: the one door to packages and calls.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use mpp_core::{
    Code, Effect, Envelope, Error, PackageInfo, PackageName, Policy, PublicKey, Result, Secret,
    Standing, Verified, refuse_example_key,
};
use parking_lot::RwLock;
use url::Url;

use crate::catalog::{Admitted, Catalog, Loaded, require_grantable};
use crate::database::Database;
use crate::home::{Publisher, Watch};
use crate::net::KeptResponses;
use crate::sandbox::{Sandboxes, scripts_beside};
use crate::{Builder, Call, Home, Listing, Source, builtin, invoke, kv};

/// Runs tools. It is cheap to clone, and its calls run side by side on Tokio.
#[derive(Clone)]
pub struct Runtime(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub(crate) setup: Builder,
    pub(crate) sandboxes: Arc<Sandboxes>,
    pub(crate) kept: Option<KeptResponses>,
    pub(crate) database: Database,
    /// Stands in for the database for projects that are not installed.
    pub(crate) scratch: Database,
    watch: Option<Watch>,
    state: RwLock<State>,
}

#[derive(Default)]
struct State {
    handed: HashMap<PackageName, Admitted>,
    catalog: Option<Arc<Catalog>>,
}

impl Runtime {
    /// A builder with no home, no cache and the default policy.
    pub fn builder() -> Builder {
        Builder::default()
    }

    pub(crate) fn new(setup: Builder) -> Self {
        Self(Arc::new(Shared {
            sandboxes: Arc::new(Sandboxes::new(setup.cache.clone(), setup.running, setup.waiting)),
            kept: setup.keep_responses.then(KeptResponses::default),
            database: Database::of(&setup),
            scratch: Database::in_memory(),
            watch: setup.home.as_ref().map(Home::watch),
            state: RwLock::default(),
            setup,
        }))
    }

    /// Runs one tool in a new sandbox. Every failure comes back as an envelope.
    ///
    /// Dropping the future stops the guest and its requests.
    pub async fn call(&self, call: Call) -> Envelope {
        invoke::call(self, call).await
    }

    /// The effect of a call's tool, if the tool is within the call's reach and takes its input. Nothing runs.
    pub async fn check(&self, call: &Call) -> Result<Effect> {
        let callable = invoke::find(self, call).await?;
        invoke::check_reach(&callable, call)?;
        invoke::check_input(&callable, call)?;
        Ok(callable.tool().effect)
    }

    /// Every installed package by name, verified but not compiled. It reads files only when the home has changed.
    pub fn packages(&self) -> Result<Arc<[Listing]>> {
        self.catalog()?.list()
    }

    /// One installed package, if it may run, and where it came from.
    pub fn package(&self, name: &str) -> Result<(Arc<Verified>, Source)> {
        let Admitted { package, source, .. } = self.catalog()?.admit(&known_name(name)?)?;
        Ok((package, source))
    }

    /// Every package in this binary, installed or not.
    pub fn builtins() -> impl Iterator<Item = Result<Verified>> {
        builtin::names().map(builtin::open)
    }

    /// Whether this name is a built-in's.
    pub fn is_builtin(name: &str) -> bool {
        builtin::exists(name)
    }

    /// Makes a package callable in this runtime alone, if `key` signed it. It needs no home.
    ///
    /// The package gets all that its manifest asks for, within the policy.
    ///
    /// ```
    /// # use mpp_runtime::core::{SecretKey, Unsigned};
    /// # fn main() -> mpp_runtime::Result<()> {
    /// # let (reader, key) = (mpp_runtime::Runtime::builtins().next().unwrap()?, SecretKey::generate()?);
    /// # let manifest = b"package = { name = 'reader', version = '1.0.0' }";
    /// # let package = Unsigned::new(manifest, &reader.component()?, &reader.info().tools)?.sign(&key)?;
    /// # let (bytes, publisher) = (package.bytes(), key.public());
    /// let runtime = mpp_runtime::Runtime::builder().build();
    /// let package = runtime.load(bytes, publisher)?;
    /// assert_eq!(package.to_string(), "reader@1.0.0");
    /// assert!(runtime.load(&bytes[1..], publisher).is_err());
    /// # Ok(())
    /// # }
    /// ```
    pub fn load(&self, bytes: impl Into<Vec<u8>>, key: PublicKey) -> Result<Arc<PackageInfo>> {
        refuse_example_key(key)?;
        let package = Verified::new(bytes.into())?;
        package.info().require_signer(key)?;
        // The owner's config.toml was not written with this package in mind, but a host's own policy was.
        let standing =
            if self.0.setup.policy.is_some() { Standing::Original } else { Standing::Successor };
        self.hand_over(package, standing, Some(Publisher::Key(key)))
    }

    /// Makes one of the binary's packages callable in this runtime alone, with all that it asks for.
    pub fn load_builtin(&self, name: &str) -> Result<Arc<PackageInfo>> {
        let package = Arc::new(builtin::open(name)?);
        let owner = Some(Publisher::Builtin);
        self.admit(Admitted {
            package,
            source: Source::Builtin,
            standing: Standing::Original,
            owner,
        })
    }

    /// The policy in force.
    pub fn policy(&self) -> Result<Arc<Policy>> {
        Ok(Arc::clone(&self.catalog()?.policy))
    }

    /// The home folder, or an error that says there is none.
    pub fn home(&self) -> Result<&Home> {
        self.0
            .setup
            .home
            .as_ref()
            .ok_or_else(|| Error::new(Code::STORAGE, "this runtime has no home folder"))
    }

    /// The folder for compiled code.
    pub fn cache(&self) -> Option<&Path> {
        self.0.setup.cache.as_deref()
    }

    /// How many calls may run at once, and how many more may wait.
    pub fn concurrency(&self) -> (usize, usize) {
        (self.0.setup.running, self.0.setup.waiting)
    }

    /// How many scripts may run at once, besides those calls.
    pub fn scripts_at_once(&self) -> usize {
        scripts_beside(self.0.setup.running)
    }

    /// TLS settings that trust the owner's authorities and the system's, for the host's own downloads.
    pub fn tls_config(&self) -> Result<rustls::ClientConfig> {
        self.catalog()?.dialer.tls_config()
    }

    /// Whether the policy, its `ca_files` and the proxies can be read. It connects to nothing.
    pub fn check_network(&self) -> Result<()> {
        self.catalog()?.dialer.check()
    }

    /// The proxies in force, for the host's own downloads.
    pub fn proxies(&self) -> Result<crate::Proxies> {
        Ok(self.0.setup.proxies.under(&self.policy()?.network))
    }

    /// Binds one of a package's declared secrets to an HTTPS origin, or with no binding removes it.
    pub fn set_secret(
        &self,
        package: &str,
        name: &str,
        binding: Option<(&Url, &str)>,
    ) -> Result<()> {
        let (info, owner) = self.owner_of(package)?;
        let declared = &info.manifest.permissions.secrets;
        let Some(usage) = declared.get(name) else {
            let names: Vec<_> = declared.keys().map(|name| &**name).collect();
            return Err(Error::new(
                Code::NOT_FOUND,
                format!("{package} declares no secret {name:?}"),
            )
            .with_hint(format!("its secrets are: [{}]", names.join(", "))));
        };
        let binding = binding.map(|(origin, value)| {
            Secret::new(usage, origin, value)?;
            let origin = origin.origin().ascii_serialization().parse();
            Ok((
                origin
                    .map_err(|error| Error::invalid(format!("that is not an origin: {error}")))?,
                value,
            ))
        });
        self.home()?.store_secret(info.name(), owner, name, binding.transpose()?)
    }

    /// Empties a package's `kv` store.
    pub async fn clear_kv(&self, package: &str) -> Result<()> {
        let (info, owner) = self.owner_of(package)?;
        kv::Store::new(&self.0.database, info.name(), Some(owner)).clear().await
    }

    fn owner_of(&self, package: &str) -> Result<(Arc<PackageInfo>, Publisher)> {
        let admitted = self.catalog()?.admit(&known_name(package)?)?;
        let owner = admitted
            .owner
            .ok_or_else(|| Error::new(Code::NOT_FOUND, format!("{package} is not installed")))?;
        Ok((Arc::clone(admitted.package.info()), owner))
    }

    pub(crate) fn hand_over(
        &self,
        package: Verified,
        standing: Standing,
        owner: Option<Publisher>,
    ) -> Result<Arc<PackageInfo>> {
        self.admit(Admitted { package: package.into(), source: Source::File, standing, owner })
    }

    fn admit(&self, admitted: Admitted) -> Result<Arc<PackageInfo>> {
        let info = Arc::clone(admitted.package.info());
        require_grantable(&info)?;
        let mut state = self.0.state.write();
        state.handed.insert(info.name().clone(), admitted);
        state.catalog = None;
        Ok(info)
    }

    /// The catalog of the home as it is now.
    pub(crate) fn catalog(&self) -> Result<Arc<Catalog>> {
        let Shared { setup, watch, state, .. } = &*self.0;
        let stamp = watch.as_ref().map(Watch::stamp).unwrap_or_default();
        let current = |state: &State| {
            state.catalog.as_ref().filter(|catalog| catalog.stamp == stamp).cloned()
        };
        if let Some(catalog) = current(&state.read()) {
            return Ok(catalog);
        }
        let mut state = state.write();
        if let Some(catalog) = current(&state) {
            return Ok(catalog);
        }
        let policy = match (&setup.policy, &setup.home) {
            (Some(policy), _) => Arc::clone(policy),
            (None, Some(home)) => home.policy()?.into(),
            (None, None) => Arc::default(),
        };
        let catalog =
            Catalog::new(stamp, setup.home.clone(), policy, &setup.proxies, state.handed.clone())?;
        Ok(Arc::clone(state.catalog.insert(catalog.into())))
    }

    pub(crate) async fn loaded(&self, name: &str) -> Result<Arc<Loaded>> {
        let catalog = self.catalog()?;
        if let Some(loaded) = catalog.already_loaded(name) {
            return Ok(loaded);
        }
        let name = known_name(name)?;
        blocking(move || catalog.load(&name)).await
    }
}

/// No package can have a malformed name, so asking for one finds nothing.
pub(crate) fn known_name(name: &str) -> Result<PackageName> {
    name.parse().map_err(|error| {
        Error { code: Code::NOT_FOUND, ..error }.with_hint("see what is installed with: mpp list")
    })
}

/// Starts file or compiler work, off the threads that calls share.
pub(crate) fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> impl Future<Output = Result<T>> {
    let failed = |error| Err(Error::new(Code::CRASHED, format!("the host failed: {error}")));
    let task = tokio::task::spawn_blocking(work);
    async move { task.await.unwrap_or_else(failed) }
}
