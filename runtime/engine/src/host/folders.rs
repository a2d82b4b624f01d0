//! `mpp:host/folders`.

use mpp_core::{Error, Fs, Result};

use super::{Answer, wit};
use crate::folders::Folder;
use crate::sandbox::Guest;

impl wit::folders::Host for Guest {
    async fn names(&mut self) -> Answer<Vec<String>> {
        let names = |folders: &[Folder]| folders.iter().map(|folder| folder.name.clone()).collect();
        self.answer(self.approved_folders().map(names))
    }

    /// It blocks, which a call that has folders may do.
    async fn replace(
        &mut self,
        path: String,
        expected: Option<Vec<u8>>,
        content: Vec<u8>,
    ) -> Answer<bool> {
        let replaced = self.approved_folders().and_then(|folders| {
            let (name, rest) = path.trim_start_matches('/').split_once('/').unwrap_or_default();
            let folder = folders.iter().find(|folder| folder.name == name).ok_or_else(|| {
                Error::denied(format!("{path:.200} is not in a folder that the owner has named"))
                    .with_hint(format!("use a path such as /{}/FILE", folders[0].name))
            })?;
            folder.replace(rest, expected.as_deref(), &content, &self.context)
        });
        self.answer(replaced)
    }
}

impl Guest {
    fn approved_folders(&self) -> Result<&[Folder]> {
        let (grant, name) = (self.context.grant(), self.context.grant().package().name());
        let hint = match grant.permissions().fs {
            _ if !self.folders.is_empty() => return Ok(&self.folders),
            Fs::Deny => "its mpp.toml would need, under [permissions]: fs = \"read\"".to_owned(),
            _ => format!(
                "to name one, add to config.toml:\n[packages.{name}]\nfolders = {{ work = \"/path/to/folder\" }}"
            ),
        };
        Err(Error::denied(format!("{name} has no folders")).with_hint(hint))
    }
}
