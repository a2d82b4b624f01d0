//! Where a static registry is.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use mpp_runtime::{Error, Result};
use serde::{Deserialize, Serialize};
use url::{Host, Url};

/// A folder, or the HTTPS URL of one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Location(pub(crate) Place);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Folder(PathBuf),
    /// Its path ends in a slash.
    Web(Url),
}

/// Whether traffic to this URL stays on the machine, and so may go without TLS.
pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

impl FromStr for Location {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if !text.contains("://") {
            return Ok(Self(Place::Folder(text.into())));
        }
        // The text is not quoted: it may hold a password.
        let refuse = |cause: &str| Error::invalid(format!("a registry's location {cause}"));
        let mut url: Url = text.parse().map_err(|error| refuse(&format!("is no URL: {error}")))?;
        match url.scheme() {
            "file" => {
                let path = url.to_file_path().map_err(|()| refuse("is on another machine"))?;
                return Ok(Self(Place::Folder(path)));
            }
            "https" => {}
            "http" if is_loopback(&url) => {}
            "oci" => {
                return Err(refuse("needs an index: install from OCI with mpp install oci://…"));
            }
            _ => return Err(refuse("is a folder or an https:// URL")),
        }
        if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
            return Err(refuse("has no user name, password or query"));
        }
        let folder = url.path().trim_end_matches("/index.json").trim_end_matches('/');
        url.set_path(&format!("{folder}/"));
        url.set_fragment(None);
        Ok(Self(Place::Web(url)))
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Place::Folder(path) => path.display().fmt(f),
            Place::Web(url) => url.fmt(f),
        }
    }
}

impl TryFrom<String> for Location {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Location> for String {
    fn from(location: Location) -> Self {
        location.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_location_is_a_folder_or_a_safe_url() {
        for (text, read) in [
            ("https://tools.example", Some("https://tools.example/")),
            ("HTTPS://Tools.example/a/b", Some("https://tools.example/a/b/")),
            ("https://tools.example/a/index.json", Some("https://tools.example/a/")),
            ("http://localhost:8000/", Some("http://localhost:8000/")),
            ("http://[::1]/", Some("http://[::1]/")),
            ("file:///srv/my%20tools", Some("/srv/my tools")),
            ("../tools", Some("../tools")),
            ("http://tools.example/", None),
            ("http://localhost.example/", None),
            ("https://me:secret@tools.example/", None),
            ("https://tools.example/?token=secret", None),
            ("ftp://tools.example/", None),
            ("oci://tools.example/a", None),
        ] {
            let parsed = text.parse::<Location>().map(String::from);
            assert_eq!(parsed.as_deref().ok(), read, "{text}");
            assert!(!format!("{parsed:?}").contains("secret"));
        }
    }
}
