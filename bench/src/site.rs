//! An HTTPS server that is quick enough not to hide its clients' time.

use std::path::Path;
use std::{fs, io};

use bytes::Bytes;
use mpp_test_support::{Authority, Site, reply};
use serde_json::json;

use crate::Result;

pub(crate) fn serve(folder: &Path) -> Result<()> {
    let site = Site::https();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (name, body) = (entry.file_name(), Bytes::from(fs::read(entry.path())?));
        let is_binary = entry.path().extension().is_some_and(|extension| extension == "bin");
        let kind = if is_binary { "application/octet-stream" } else { "text/html; charset=utf-8" };
        site.route(&format!("/{}", name.display()), move |_| {
            reply(200, &[("content-type", kind)], body.clone())
        });
    }
    println!("{}", json!({ "host": site.host(), "ca": Authority::shared().ca }));
    io::copy(&mut io::stdin(), &mut io::sink())?;
    Ok(())
}
