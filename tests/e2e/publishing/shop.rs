//! A static registry, its operator and its users.

use std::fs;
use std::path::{Path, PathBuf};

use mpp_test_support::{Mpp, Outcome, Site, reply};
use serde_json::json;

/// An operator's home, with the registry in `registry/` and every publisher's key.
pub(super) struct Shop {
    pub(super) operator: Mpp,
}

pub(super) fn manifest(release: &str, rest: &str) -> String {
    let (name, version) = release.split_once('@').unwrap();
    format!("[package]\nname = '{name}'\nversion = '{version}'\n{rest}\n")
}

impl Shop {
    pub(super) fn new() -> Self {
        let operator = Mpp::default();
        operator.key("registry");
        operator.ok(&["registry", "init", "registry", "--key", "registry"]);
        Self { operator }
    }

    pub(super) fn with(releases: &[&str]) -> Self {
        let shop = Self::new();
        releases.iter().for_each(|release| shop.publish(release, "", "author"));
        shop
    }

    pub(super) fn path(&self) -> PathBuf {
        self.operator.home().join("registry")
    }

    pub(super) fn file(&self, release: &str) -> PathBuf {
        let (name, version) = release.split_once('@').unwrap();
        self.path().join(format!("packages/{name}/{name}-{version}.mpp"))
    }

    pub(super) fn pack(&self, release: &str, rest: &str, key: &str) -> String {
        self.operator.pack("echo", &manifest(release, rest), key)
    }

    pub(super) fn offer(&self, file: &str) -> Outcome {
        self.operator.exec(&["publish", file, "--to", "registry", "--key", "registry"])
    }

    #[track_caller]
    pub(super) fn publish(&self, release: &str, rest: &str, key: &str) {
        self.offer(&self.pack(release, rest, key)).fails(0, "Signed index");
    }

    /// Runs one of the commands that take `--in`.
    #[track_caller]
    pub(super) fn edit(&self, command: &[&str]) {
        self.operator.ok(&[command, &["--in", "registry", "--key", "registry"]].concat());
    }

    pub(super) fn refresh(&self, options: &[&str]) {
        self.operator
            .ok(&[&["registry", "refresh", "registry", "--key", "registry"], options].concat());
    }

    /// Adds the registry to a user's home, from `location` or else from its folder.
    pub(super) fn join(&self, user: &Mpp, name: &str, location: Option<&str>) -> Outcome {
        let folder = self.path().display().to_string();
        user.exec(&[
            "registry",
            "add",
            name,
            location.unwrap_or(&folder),
            "--trust",
            &self.operator.key("registry"),
        ])
    }

    /// A new user who has added it as `team`, and installed these.
    #[track_caller]
    pub(super) fn user(&self, installs: &[&str]) -> Mpp {
        let user = Mpp::default();
        self.join(&user, "team", None).fails(0, "");
        for request in installs {
            user.ok(&["install", request, "--yes"]);
        }
        user
    }

    /// Serves each file that is in the folder now, as it is at the time of the request.
    pub(super) fn host(&self, site: &Site) -> String {
        for file in files_under(&self.path()) {
            let route = format!("/mpp/{}", file.strip_prefix(self.path()).unwrap().display());
            site.route(&route.replace('+', "%2B"), move |_| {
                reply(200, &[], fs::read(&file).unwrap())
            });
        }
        site.url("/mpp")
    }
}

pub(super) fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// The installed version of a package that still runs.
#[track_caller]
pub(super) fn running(user: &Mpp, name: &str) -> String {
    assert_eq!(user.run(name, json!({ "tide": 1 })).data(), json!({ "tide": 1 }));
    let listed = user.exec(&["list", "--json"]).json();
    let package = listed.as_array().unwrap().iter().find(|package| package["name"] == name);
    package.unwrap()["version"].as_str().unwrap().into()
}

pub(super) fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}
