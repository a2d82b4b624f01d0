//! Packages as artifacts in OCI registries: one repository a name, one tag a version.

mod artifact;
mod credentials;
mod pull;
mod push;

use std::fmt;
use std::str::FromStr;

use mpp_runtime::core::PackageName;
use mpp_runtime::{Error, Result, Source};
use oci_client::Reference;
use semver::Version;

pub(crate) use self::pull::Session;
pub(crate) use self::push::push;

const SCHEME: &str = "oci://";

/// `oci://HOST/PATH`, perhaps with a tag or a digest. The path's last part is the package's name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repository {
    reference: Reference,
    /// The tag or digest, if one was given.
    selector: Option<String>,
}

impl Repository {
    /// Whether this text is meant as one.
    pub fn is_address(text: &str) -> bool {
        text.starts_with(SCHEME)
    }

    /// Tying the name to the path keeps a server from answering with the publisher's other package.
    pub(crate) fn name(&self) -> Result<PackageName> {
        let last = self.reference.repository().rsplit('/').next().unwrap_or_default();
        last.parse().map_err(|error: Error| error.about(self))
    }

    /// The repository of `name`: this one if it ends in that name, or else the one below it.
    fn of(&self, name: &PackageName) -> Result<Self> {
        if self.name().is_ok_and(|last| last == *name) {
            return Ok(self.clone());
        }
        Ok(Self { selector: self.selector.clone(), ..format!("{self}/{name}").parse()? })
    }

    pub(crate) fn selector(&self) -> Option<&str> {
        self.selector.as_deref()
    }

    pub(crate) fn source(&self) -> Source {
        Source::Oci(self.to_string())
    }

    fn tagged(&self, tag: &str) -> Reference {
        let reference = &self.reference;
        Reference::with_tag(reference.registry().into(), reference.repository().into(), tag.into())
    }
}

impl FromStr for Repository {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // The text is not quoted: it may hold a password.
        let malformed = || Error::invalid("an OCI address is oci://HOST/PATH[:TAG], in lower case");
        let rest = text.strip_prefix(SCHEME).ok_or_else(malformed)?.trim_end_matches('/');
        let (host, path) = rest.split_once('/').ok_or_else(malformed)?;
        let reference: Reference = rest.parse().map_err(|_| malformed())?;
        // The library takes a first part with no dot or port for a path on Docker Hub.
        if reference.registry() != host && !host.contains('.') {
            return Err(malformed());
        }
        let selector = reference.digest().or(reference.tag()).filter(|_| path.contains(':'));
        Ok(Self { selector: selector.map(str::to_owned), reference })
    }
}

impl fmt::Display for Repository {
    /// Without the tag or digest.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{SCHEME}{}/{}", self.reference.registry(), self.reference.repository())
    }
}

/// A tag cannot hold a plus sign, and a version cannot hold an underscore.
pub(crate) fn tag_of(version: &Version) -> String {
    version.to_string().replace('+', "_")
}

pub(crate) fn version_in(tag: &str) -> Option<Version> {
    tag.replace('_', "+").parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_names_its_host_and_keeps_only_a_tag_that_was_given() {
        let digest = format!("sha256:{}", "a".repeat(64));
        for (suffix, selector) in
            [("", None), (":1.0.0", Some("1.0.0")), (&*format!("@{digest}"), Some(&*digest))]
        {
            let parsed: Repository = format!("oci://localhost:5000/a/b{suffix}").parse().unwrap();
            assert_eq!(
                (&*parsed.to_string(), parsed.selector()),
                ("oci://localhost:5000/a/b", selector)
            );
        }
        for text in
            ["oci://tides", "oci://team/tides", "oci://a.example/../b", "oci://u:p@a.example/b"]
        {
            assert!(text.parse::<Repository>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_package_goes_in_the_repository_that_ends_in_its_name() {
        for text in ["oci://a.example/team", "oci://a.example/team/", "oci://a.example/team/tides"]
        {
            let repository = text.parse::<Repository>().unwrap().of(&"tides".parse().unwrap());
            assert_eq!(repository.unwrap().to_string(), "oci://a.example/team/tides");
        }
    }

    #[test]
    fn build_metadata_survives_a_tag() {
        let version = "1.0.0-rc.1+a.b".parse().unwrap();
        assert_eq!(tag_of(&version), "1.0.0-rc.1_a.b");
        assert_eq!(version_in(&tag_of(&version)), Some(version));
    }
}
