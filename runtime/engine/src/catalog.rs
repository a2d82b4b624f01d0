//! Finds the package behind a name, and checks that it may run.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use mpp_core::{
    Code, Error, Grant, PackageInfo, PackageName, Policy, Result, Secret, Standing, Tool, Tools,
    Verified,
};
use parking_lot::RwLock;
use tokio::sync::OnceCell;

use crate::definition::{self, Shape};
use crate::home::{Installed, Publisher, Record, Stamp, Trust};
use crate::net::{Client, Dialer};
use crate::sandbox::Prepared;
use crate::schema::Schema;
use crate::{Home, Proxies, Source, builtin};

/// One installed name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Listing {
    /// The name.
    pub name: PackageName,
    /// Where it came from.
    pub source: Source,
    /// The package, or why it cannot run.
    pub package: Result<Arc<PackageInfo>>,
}

/// A package that may run, and on whose behalf.
#[derive(Clone)]
pub(crate) struct Admitted {
    pub(crate) package: Arc<Verified>,
    pub(crate) source: Source,
    pub(crate) standing: Standing,
    /// Whose stored state it gets. A project that is not installed gets nobody's.
    pub(crate) owner: Option<Publisher>,
}

/// An admitted package with its grants, and what its calls share once the first has made it.
pub(crate) struct Loaded {
    pub(crate) admitted: Admitted,
    pub(crate) secrets: Vec<Secret>,
    pub(crate) dialer: Arc<Dialer>,
    pub(crate) code: OnceCell<Arc<Prepared>>,
    tools: Vec<ToolState>,
}

pub(crate) struct ToolState {
    pub(crate) grant: Arc<Grant>,
    pub(crate) schema: OnceLock<Result<Schema>>,
    shape: OnceLock<Shape>,
    /// Its own pool, so that no connection is shared between grants.
    pub(crate) client: OnceLock<Result<Client>>,
}

/// One tool of a loaded package.
#[derive(Clone)]
pub(crate) struct Callable {
    pub(crate) loaded: Arc<Loaded>,
    index: usize,
}

/// The home and policy as they stood at one moment, with the packages loaded since.
pub(crate) struct Catalog {
    pub(crate) stamp: Stamp,
    pub(crate) policy: Arc<Policy>,
    pub(crate) dialer: Arc<Dialer>,
    home: Option<Home>,
    trust: Trust,
    /// Packages that the host handed over, which hide installed ones.
    handed: HashMap<PackageName, Admitted>,
    loaded: RwLock<HashMap<PackageName, Arc<Loaded>>>,
    listing: OnceLock<Result<Arc<[Listing]>>>,
    script_engine: OnceLock<Result<Arc<Loaded>>>,
}

impl Catalog {
    pub(crate) fn new(
        stamp: Stamp,
        home: Option<Home>,
        policy: Arc<Policy>,
        proxies: &Proxies,
        handed: HashMap<PackageName, Admitted>,
    ) -> Result<Self> {
        Ok(Self {
            stamp,
            dialer: Arc::new(Dialer::new(&policy.network, proxies)?),
            policy,
            trust: home.as_ref().map(Home::load_trust).transpose()?.unwrap_or_default(),
            home,
            handed,
            loaded: RwLock::default(),
            listing: OnceLock::new(),
            script_engine: OnceLock::new(),
        })
    }

    pub(crate) fn already_loaded(&self, name: &str) -> Option<Arc<Loaded>> {
        self.loaded.read().get(name).cloned()
    }

    pub(crate) fn load(&self, name: &PackageName) -> Result<Arc<Loaded>> {
        let loaded = self.grant(self.admit(name)?)?;
        Ok(Arc::clone(self.loaded.write().entry(name.clone()).or_insert(loaded)))
    }

    /// It can do nothing that its caller cannot, so it needs no installing.
    pub(crate) fn script_engine(&self) -> Result<Arc<Loaded>> {
        let load = || {
            let package = builtin::open(builtin::SCRIPT_ENGINE)?.into();
            let (source, standing) = (Source::Builtin, Standing::Visitor);
            self.grant(Admitted { package, source, standing, owner: None })
        };
        self.script_engine.get_or_init(load).clone()
    }

    pub(crate) fn grant(&self, admitted: Admitted) -> Result<Arc<Loaded>> {
        let info = admitted.package.info();
        let tools = info.tools.iter().map(|tool| ToolState {
            grant: Arc::new(Grant::new(info, tool, &self.policy, admitted.standing)),
            schema: OnceLock::new(),
            shape: OnceLock::new(),
            client: OnceLock::new(),
        });
        let secrets =
            self.home.as_ref().zip(admitted.owner).map(|(home, owner)| home.secrets(info, owner));
        Ok(Arc::new(Loaded {
            tools: tools.collect(),
            secrets: secrets.transpose()?.unwrap_or_default(),
            dialer: Arc::clone(&self.dialer),
            code: OnceCell::new(),
            admitted,
        }))
    }

    /// Verifies every installed package, and compiles none.
    pub(crate) fn list(&self) -> Result<Arc<[Listing]>> {
        let list = || {
            let mut names: BTreeSet<_> =
                self.handed.keys().cloned().chain(builtin::ON_BY_DEFAULT.parse()).collect();
            names.extend(self.home.as_ref().map(Home::names).transpose()?.unwrap_or_default());
            Ok(names.into_iter().filter_map(|name| self.listing(name)).collect())
        };
        self.listing.get_or_init(list).clone()
    }

    fn listing(&self, name: PackageName) -> Option<Listing> {
        let (source, package) = match self.admit(&name) {
            Ok(admitted) => (admitted.source, Ok(Arc::clone(admitted.package.info()))),
            Err(error) if error.code == Code::NOT_FOUND => return None,
            Err(error) => (
                self.record(&name).ok().flatten().map(|record| record.source).unwrap_or_default(),
                Err(error),
            ),
        };
        Some(Listing { name, source, package })
    }

    pub(crate) fn admit(&self, name: &PackageName) -> Result<Admitted> {
        if let Some(admitted) = self.handed.get(name) {
            return Ok(admitted.clone());
        }
        let mut record = self.record(name)?;
        loop {
            match self.open(name, record.as_ref()) {
                // An install in another process may have replaced the file since the record was read.
                Err(error) => match self.record(name)? {
                    newer if newer != record => record = newer,
                    _ => return Err(error),
                },
                admitted => return admitted,
            }
        }
    }

    fn record(&self, name: &PackageName) -> Result<Option<Record>> {
        self.home.as_ref().map_or(Ok(None), |home| home.record(name))
    }

    fn open(&self, name: &PackageName, record: Option<&Record>) -> Result<Admitted> {
        let on_by_default = **name == *builtin::ON_BY_DEFAULT;
        let (record, package) = match (record, &self.home) {
            (None, _) if on_by_default => (&Record::BUILTIN, builtin::open(name)?),
            (
                Some(
                    record @ Record {
                        installed: Some(Installed { digest: None, accepted }), ..
                    },
                ),
                _,
            ) => {
                let package = builtin::open(name)?;
                let asks = package.info().access().beyond(accepted);
                if !asks.is_empty() && !on_by_default {
                    return Err(Error::denied(format!(
                        "in this version of mpp, {name} also asks to {}",
                        asks.join("; ")
                    ))
                    .with_hint(format!("to accept that: mpp install {name}")));
                }
                (record, package)
            }
            (
                Some(
                    record @ Record {
                        installed: Some(Installed { digest: Some(digest), .. }), ..
                    },
                ),
                Some(home),
            ) => {
                let package = home.package(name, *digest).map_err(|error| damaged(name, error))?;
                self.trust
                    .admit(package.info(), record)
                    .map_err(|error| distrusted(package.info(), error))?;
                (record, package)
            }
            _ => return Err(not_installed(name)),
        };
        require_grantable(package.info())?;
        let (source, standing) = (record.source.clone(), record.standing());
        Ok(Admitted { package: package.into(), source, standing, owner: Some(record.owner) })
    }
}

impl Loaded {
    pub(crate) fn info(&self) -> &Arc<PackageInfo> {
        self.admitted.package.info()
    }

    /// The tool with this name, or the package's first.
    pub(crate) fn tool(self: Arc<Self>, name: Option<&str>) -> Result<Callable> {
        let info = self.info();
        let Some(index) =
            info.tools.iter().position(|tool| name.is_none_or(|name| *tool.name == *name))
        else {
            let names: Vec<_> = info.tools.iter().map(|tool| &*tool.name).collect();
            return Err(Error::new(
                Code::NOT_FOUND,
                format!("{} has no tool {:?}", info.name(), name.unwrap_or_default()),
            )
            .with_hint(format!("its tools are: {}", names.join(", "))));
        };
        Ok(Callable { loaded: self, index })
    }
}

impl Callable {
    pub(crate) fn tool(&self) -> &Tool {
        &self.loaded.info().tools[self.index]
    }

    pub(crate) fn state(&self) -> &ToolState {
        &self.loaded.tools[self.index]
    }

    pub(crate) fn grant(&self) -> &Arc<Grant> {
        &self.state().grant
    }

    /// The tool's input, if it is not a model's arguments just as they are.
    pub(crate) fn unwrap_arguments(&self, arguments: &str) -> Result<Option<String>> {
        match self.state().shape.get_or_init(|| definition::parameters(&self.tool().input_schema).1)
        {
            Shape::Plain => Ok(None),
            shape => serde_json::from_str(arguments)
                .map_err(|error| {
                    Error::invalid(format!("the arguments are not a JSON object: {error}"))
                })
                .and_then(|arguments| shape.input(arguments))
                .map(Some),
        }
    }
}

/// Refuses a manifest that asks for what no owner can give it.
pub(crate) fn require_grantable(package: &PackageInfo) -> Result<()> {
    if package.manifest.permissions.tools == Tools::Deny || builtin::is_script_engine(package) {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "{package} asks for permissions.tools, which only the built-in {} may have",
        builtin::SCRIPT_ENGINE
    )))
}

pub(crate) fn not_installed(name: &PackageName) -> Error {
    let hint = if builtin::exists(name) {
        format!("mpp install {name}")
    } else {
        "see what is with: mpp list".into()
    };
    Error::new(Code::NOT_FOUND, format!("{name} is not installed")).with_hint(hint)
}

fn damaged(name: &PackageName, error: Error) -> Error {
    let code = if error.code == Code::NOT_FOUND { Code::BAD_SIGNATURE } else { error.code.clone() };
    Error { code, ..error }
        .about(format_args!("the installed {name}"))
        .with_hint("install it again")
}

fn distrusted(package: &PackageInfo, error: Error) -> Error {
    if error.code == Code::UNTRUSTED {
        error.with_hint(format!("mpp trust add {}", package.key))
    } else {
        error
    }
}
