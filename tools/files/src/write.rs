use mpp_sdk::{Result, folders};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::paths;
use crate::text::{self, Form};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Input {
    /// Such as /work/notes.md. Missing folders are made.
    path: String,
    content: String,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Written {
    pub(crate) path: String,
    /// The file's size now.
    pub(crate) bytes: usize,
}

pub(crate) fn run(input: Input) -> Result<Written> {
    let path = paths::resolve(&input.path)?;
    // A file that is missing, or is not text, has no form to keep.
    let form = paths::contents(&path).and_then(|old| Ok(text::decode(&path, &old)?.1));
    let form: Form = form.unwrap_or_default();
    let bytes = form.encode(form.align(&input.content));
    folders::replace(&path, None, &bytes)?;
    Ok(Written { path, bytes: bytes.len() })
}
