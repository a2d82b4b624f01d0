//! The files under a path, as ripgrep chooses them.

use ignore::overrides::OverrideBuilder;
use ignore::{Walk, WalkBuilder};
use mpp_sdk::{Error, Result};

pub(crate) struct Filter<'a> {
    pub(crate) glob: Option<&'a str>,
    /// Whether to take hidden and ignored files too.
    pub(crate) all: bool,
    pub(crate) depth: Option<usize>,
}

impl Filter<'_> {
    /// In order of name. Links are not followed.
    pub(crate) fn walk(&self, root: &str) -> Result<Walk> {
        let mut walk = WalkBuilder::new(root);
        walk.standard_filters(!self.all).git_global(false).require_git(false).current_dir("/");
        walk.max_depth(self.depth).sort_by_file_name(Ord::cmp);
        if let Some(glob) = self.glob {
            let globs = OverrideBuilder::new(root).add(glob).and_then(|globs| globs.build());
            let globs = globs.map_err(|error| Error::invalid_input(error.to_string()))?;
            // As a filter, since an override would also bring back the files that are ignored.
            walk.filter_entry(move |entry| {
                let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
                !globs.matched(entry.path(), is_folder).is_ignore()
            });
        }
        Ok(walk.build())
    }
}
