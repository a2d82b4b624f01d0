//! What a user asks to install.

use std::fmt;
use std::str::FromStr;

use mpp_runtime::core::PackageName;
use mpp_runtime::{Code, Error, Result};
use semver::{Version, VersionReq};

use crate::Repository;

/// How many versions an error lists.
const LISTED: usize = 10;

/// Which versions will do.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Wanted {
    /// The highest that is not a pre-release.
    #[default]
    Latest,
    /// This one, such as `1.2.3`.
    Exactly(Version),
    /// The highest in a range, such as `^1.2`, `1` or `>=1, <3`.
    Within(VersionReq),
}

impl Wanted {
    /// Whether this version will do.
    pub fn admits(&self, version: &Version) -> bool {
        match self {
            Self::Latest => version.pre.is_empty(),
            Self::Exactly(wanted) => wanted.cmp_precedence(version).is_eq(),
            Self::Within(range) => range.matches(version),
        }
    }

    pub(crate) fn not_among<'a>(
        &self,
        name: &PackageName,
        versions: impl Iterator<Item = &'a Version>,
    ) -> Error {
        let mut versions: Vec<_> = versions.collect();
        versions.sort();
        let newest: Vec<_> = versions.iter().rev().take(LISTED).map(ToString::to_string).collect();
        let error = Error::new(Code::NOT_FOUND, format!("no version of {name} matches {self}"));
        if newest.is_empty() {
            return error;
        }
        error.with_hint(format!("name one of these: {}", newest.join(", ")))
    }
}

impl FromStr for Wanted {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text == "latest" {
            return Ok(Self::Latest);
        }
        text.parse().map(Self::Exactly).or_else(|_| text.parse().map(Self::Within)).map_err(|_| {
            Error::invalid(format!("{text:?} is not a version or a range, such as 1.2.3 or ^1.2"))
        })
    }
}

impl fmt::Display for Wanted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Latest => f.write_str("latest"),
            Self::Exactly(version) => version.fmt(f),
            Self::Within(range) => range.fmt(f),
        }
    }
}

/// A package, by name or by its place in an OCI registry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// A built-in, or a package in one of the user's registries.
    Name(PackageName),
    /// An OCI repository.
    Oci(Repository),
}

/// `NAME[@VERSIONS]`, or `oci://HOST/PATH[:TAG][@VERSIONS|@DIGEST]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    /// Which package.
    pub target: Target,
    /// Which of its versions.
    pub wanted: Wanted,
}

impl FromStr for Request {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let versions = text.split_once('@').filter(|(_, rest)| !rest.contains([':', '/']));
        let (target, wanted) = match versions {
            Some((target, wanted)) => (target, wanted.parse()?),
            None => (text, Wanted::Latest),
        };
        let target = if Repository::is_address(target) {
            Target::Oci(target.parse()?)
        } else {
            Target::Name(target.parse()?)
        };
        Ok(Self { target, wanted })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_whole_version_is_exact_and_anything_less_is_a_range() {
        let all = ["0.9.0", "1.2.0", "1.2.3+b", "1.3.0", "2.0.0", "3.0.0-rc.1"];
        for (text, highest) in [
            ("a", Some("2.0.0")),
            ("a@latest", Some("2.0.0")),
            ("a@1.2.0", Some("1.2.0")),
            ("a@1.2.3", Some("1.2.3+b")),
            ("a@1", Some("1.3.0")),
            ("a@^1.2", Some("1.3.0")),
            ("a@~1.2", Some("1.2.3+b")),
            ("a@>=0.5, <1.2", Some("0.9.0")),
            ("a@3.0.0-rc.1", Some("3.0.0-rc.1")),
            ("a@3", None),
            ("oci://localhost:5000/team/a@^1", Some("1.3.0")),
        ] {
            let Request { wanted, .. } = text.parse().unwrap();
            let chosen = all.into_iter().rfind(|version| wanted.admits(&version.parse().unwrap()));
            assert_eq!(chosen, highest, "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_request_names_a_parent_folder(
            parts in prop::collection::vec(
                prop::sample::select(vec!["a", "..", "/", "@", "1", ":", "."]), 0..8),
            prefix in prop::sample::select(vec!["", "oci://localhost/"]),
        ) {
            match format!("{prefix}{}", parts.concat()).parse() {
                Ok(Request { target: Target::Name(name), .. }) => prop_assert!(!name.contains(['.', '/'])),
                Ok(Request { target: Target::Oci(at), .. }) => prop_assert!(!at.to_string().contains("/..")),
                Err(error) => prop_assert_eq!(error.code, Code::INVALID_INPUT),
            }
        }
    }
}
