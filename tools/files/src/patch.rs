use mpp_sdk::{Error, Result, folders};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::paths;
use crate::text::{self, Form};
use crate::write::Written;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Input {
    path: String,
    /// Replacements, made in order. Give these or diff.
    #[serde(default)]
    edits: Vec<Edit>,
    /// A unified diff of this one file.
    diff: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Edit {
    /// Exact text that the file has once.
    #[schemars(length(min = 1))]
    old: String,
    new: String,
    /// Replace it wherever it is.
    #[serde(default)]
    all: bool,
}

pub(crate) fn run(input: Input) -> Result<Written> {
    if input.edits.is_empty() == input.diff.is_none() {
        return Err(Error::invalid_input("give either edits or diff"));
    }
    let path = paths::resolve(&input.path)?;
    // Another call may change the file meanwhile. The patch then starts again from what that left.
    loop {
        let old = paths::contents(&path)?;
        let (text, form) = text::decode(&path, &old)?;
        let patched = match &input.diff {
            Some(diff) => apply_diff(&text, &form.align(diff))?,
            None => {
                (1..).zip(&input.edits).try_fold(text.into_owned(), |text, (number, edit)| {
                    edit.apply(&text, form).map_err(|why| failed(format!("edit {number}: {why}")))
                })?
            }
        };
        let new = form.encode(patched.into());
        if folders::replace(&path, Some(&old), &new)? {
            return Ok(Written { path, bytes: new.len() });
        }
    }
}

impl Edit {
    fn apply(&self, text: &str, form: Form) -> Result<String, &'static str> {
        let old = form.align(&self.old);
        match text.find(&*old) {
            None => Err("its old text is not in the file"),
            // From both ends, so that matches which overlap count too.
            first if !self.all && first != text.rfind(&*old) => {
                Err("its old text is in the file more than once, so give more of it or set all")
            }
            _ => Ok(text.replace(&*old, &form.align(&self.new))),
        }
    }
}

fn apply_diff(text: &str, diff: &str) -> Result<String> {
    // A diff says in words when a line has no end, so a missing last line feed means nothing.
    let diff = format!("{}\n", diff.strip_suffix('\n').unwrap_or(diff));
    let patch =
        diffy::Patch::from_str(&diff).map_err(|error| Error::invalid_input(error.to_string()))?;
    if patch.hunks().is_empty() {
        return Err(Error::invalid_input("the diff has no hunk that starts with @@"));
    }
    diffy::apply(text, &patch).map_err(|error| failed(error.to_string()))
}

fn failed(why: String) -> Error {
    Error::new("patch_failed", why).with_hint("nothing was changed; read the file, and try again")
}
