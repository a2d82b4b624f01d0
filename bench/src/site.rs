//! An HTTPS server that is quick enough not to hide its clients' time.

use std::path::Path;
use std::{fs, io};

use mpp_test_support::{Authority, Site};
use serde_json::json;

use crate::Result;

pub(crate) fn serve(folder: &Path) -> Result<()> {
    let site = Site::https();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        site.page(&format!("/{}", entry.file_name().display()), fs::read(entry.path())?);
    }
    println!("{}", json!({ "host": site.host(), "ca": Authority::shared().ca }));
    io::copy(&mut io::stdin(), &mut io::sink())?;
    Ok(())
}
