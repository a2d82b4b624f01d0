use mpp_sdk::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::paths;
use crate::rows::Rows;
use crate::walk::Filter;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Input {
    /// A folder, such as /work/src. By default /.
    path: Option<String>,
    /// How many levels to go down. By default 1, or all with a glob.
    #[schemars(range(min = 1))]
    depth: Option<usize>,
    /// List only the files that match, such as *.rs, or with a leading ! those that do not.
    glob: Option<String>,
    /// Also list hidden and ignored files.
    #[serde(default)]
    all: bool,
    /// The most entries to give. By default 1,000.
    #[schemars(range(min = 1))]
    limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    entries: Vec<Entry>,
    /// Whether there are more.
    truncated: bool,
    /// How many folders or entries could not be read.
    unreadable: usize,
}

#[derive(Serialize, JsonSchema)]
struct Entry {
    path: String,
    kind: Kind,
    /// A file's size.
    #[serde(skip_serializing_if = "Option::is_none")]
    bytes: Option<u64>,
}

#[derive(PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Kind {
    File,
    Folder,
    Link,
    Other,
}

pub(crate) fn run(input: Input) -> Result<Output> {
    // From /, the folders are themselves the first level.
    let from_top = input.path.as_deref().is_none_or(paths::is_top);
    let depth = input.depth.or(input.glob.is_none().then_some(1));
    let depth = depth.map(|depth| depth - usize::from(from_top));
    let filter = Filter { glob: input.glob.as_deref(), all: input.all, depth };
    let (mut entries, mut unreadable) = (Rows::new(input.limit.unwrap_or(1000)), 0);
    for root in paths::roots(input.path.as_deref())? {
        for found in filter.walk(&root)? {
            let Ok(found) = found else {
                unreadable += 1;
                continue;
            };
            let kind = match found.file_type() {
                Some(kind) if kind.is_dir() => Kind::Folder,
                Some(kind) if kind.is_file() => Kind::File,
                Some(kind) if kind.is_symlink() => Kind::Link,
                _ => Kind::Other,
            };
            if kind == Kind::Folder && (input.glob.is_some() || found.depth() == 0 && !from_top) {
                continue;
            }
            let bytes = (kind == Kind::File)
                .then(|| found.metadata().ok())
                .flatten()
                .map(|file| file.len());
            if !entries.push(Entry { path: found.path().display().to_string(), kind, bytes }) {
                break;
            }
        }
    }
    Ok(Output { entries: entries.rows, truncated: entries.truncated, unreadable })
}
