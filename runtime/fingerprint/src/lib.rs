//! The build fingerprint: a hash of the sources that make the `mpp` binary.
//!
//! It depends on their paths and contents alone, so a clone, an archive and a copy of one tree all agree.

#![forbid(unsafe_code)]

use std::path::{Path, PathBuf};
use std::{fs, io};

use sha2::{Digest, Sha256};

const FILES: [&str; 2] = ["Cargo.lock", "Cargo.toml"];
const FOLDERS: [&str; 4] = ["registry", "runtime", "tools", "wit"];
/// What tools leave in a tree, and the Python binding, which is no part of the binary.
const IGNORED: [&str; 4] = ["target", "node_modules", "__pycache__", "runtime/python"];

/// The fingerprint of the source tree at `root`, as 16 hexadecimal digits.
pub fn of(root: &Path) -> io::Result<String> {
    let mut hash = Sha256::new();
    for source in sources(root)? {
        add(&mut hash, root, &source)?;
    }
    Ok(hex::encode(&hash.finalize()[..8]))
}

/// The files and folders that the fingerprint covers, relative to `root`, for a build script to watch.
pub fn sources(root: &Path) -> io::Result<Vec<PathBuf>> {
    let mut sources = FILES.map(PathBuf::from).to_vec();
    for folder in FOLDERS {
        sources.extend(children(root, Path::new(folder))?);
    }
    Ok(sources)
}

fn add(hash: &mut Sha256, root: &Path, source: &Path) -> io::Result<()> {
    if root.join(source).is_dir() {
        return children(root, source)?.iter().try_for_each(|child| add(hash, root, child));
    }
    let content = fs::read(root.join(source)).map_err(naming(source))?;
    for part in [source.as_os_str().as_encoded_bytes(), &content] {
        hash.update((part.len() as u64).to_le_bytes());
        hash.update(part);
    }
    Ok(())
}

fn children(root: &Path, folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(root.join(folder)).map_err(naming(folder))?;
    let mut children =
        entries.map(|entry| Ok(folder.join(entry?.file_name()))).collect::<io::Result<Vec<_>>>()?;
    children.retain(|child| is_source(child));
    children.sort();
    Ok(children)
}

fn is_source(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let hidden = name.starts_with('.') && name != ".cargo";
    let left_behind = name.ends_with('~') || name.ends_with(".mpp");
    !hidden && !left_behind && !IGNORED.iter().any(|ignored| path.ends_with(ignored))
}

fn naming(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(files: &[(&str, &str)]) -> String {
        let root = tempfile::tempdir().unwrap();
        FOLDERS.iter().for_each(|folder| fs::create_dir(root.path().join(folder)).unwrap());
        for (path, content) in FILES.map(|file| (file, "")).iter().chain(files) {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        of(root.path()).unwrap()
    }

    #[test]
    fn follows_the_names_and_contents_of_sources() {
        let original = with(&[("tools/a/lib.rs", "one")]);
        assert_ne!(original, with(&[("tools/a/lib.rs", "two")]));
        assert_ne!(original, with(&[("tools/b/lib.rs", "one")]));
        assert_ne!(original, with(&[("tools/a/lib.rs", "one"), ("Cargo.lock", "newer")]));
        assert_ne!(original, with(&[("tools/a/lib.rs", "one"), ("tools/.cargo/config.toml", "")]));
    }

    #[test]
    fn ignores_what_is_not_built_into_the_binary() {
        let others =
            ["README.md", "tools/target/a.wasm", "wit/.DS_Store", "runtime/python/src/lib.rs"];
        assert_eq!(with(&[]), with(&others.map(|path| (path, "anything"))));
    }
}
