//! For tools that have another party fetch a URL. Needs a network permission.

use crate::{Result, sys};

/// Whether the owner's lists and the private-address rule allow this URL. It connects to nothing.
pub fn check(url: &str) -> Result<()> {
    sys::gate::check(url).map_err(sys::fault)
}
