//! The operator's side of a static registry.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use mpp_index::json;
use mpp_index::rotation::{self, Role, Rotation};
use mpp_index::{
    Index, Lifetime, MAX_INDEX, MAX_SHARD, Release, SHARDS, Shard, Signed, Slot, Status, Withdrawal,
};
use mpp_runtime::core::{Digest, PackageName, SecretKey};
use mpp_runtime::files::{self, Readers, failed};
use mpp_runtime::{Code, Error, PublicKey, Result, Revoked, Verified};
use semver::Version;

/// How long a replaced shard stays, for readers and caches that hold the index before.
const GRACE: Duration = Duration::from_hours(24);
const MAX_REASON: usize = 500;

/// A static registry, held against other publishers. Its readers see no change until [`Folder::commit`].
#[must_use = "nothing changes until it is committed"]
pub struct Folder {
    root: PathBuf,
    key: SecretKey,
    succession: Vec<Rotation>,
    index: Index,
    shards: BTreeMap<Slot, Shard>,
    _lock: File,
}

impl Folder {
    /// Starts a registry in a folder that has none.
    pub fn create(root: &Path, key: SecretKey) -> Result<Self> {
        mpp_runtime::core::refuse_example_key(key.public())?;
        fs::create_dir_all(root.join(SHARDS)).map_err(failed(root))?;
        let lock = lock(root)?;
        if root.join(mpp_index::FILE).symlink_metadata().is_ok() {
            return Err(Error::invalid(format!("{} has an index already", root.display())));
        }
        Ok(Self::new(root, key, Vec::new(), Index::new(Lifetime::default())?, lock))
    }

    /// Opens the registry that this key signed, waiting for any other publisher to finish.
    pub fn open(root: &Path, key: SecretKey) -> Result<Self> {
        let path = root.join(mpp_index::FILE);
        if !path.exists() {
            return Err(Error::new(
                Code::NOT_FOUND,
                format!("{} is not a registry", root.display()),
            )
            .with_hint("make one with: mpp registry init DIR --key KEY"));
        }
        let lock = lock(root)?;
        let Signed { succession, index, .. } =
            Signed::read(&files::read(&path, MAX_INDEX)?, key.public())
                .map_err(|error| error.about(path.display()))?;
        rotation::require_current(&succession, key.public())?;
        Ok(Self::new(root, key, succession, index, lock))
    }

    fn new(
        root: &Path,
        key: SecretKey,
        succession: Vec<Rotation>,
        index: Index,
        lock: File,
    ) -> Self {
        Self { root: root.into(), key, succession, index, shards: BTreeMap::new(), _lock: lock }
    }

    /// Sets how long this index and those after it are valid.
    pub fn set_lifetime(&mut self, lifetime: Lifetime) {
        self.index.lifetime = lifetime;
    }

    /// Adds a version. Adding the same file again is harmless, and restores it if it was lost.
    pub fn publish(&mut self, package: &Verified) -> Result<()> {
        crate::require_publishable(package)?;
        let (info, release) = (package.info(), Release::of(package));
        let mut releases = self.shard(info.name())?.releases(info.name())?;
        match releases.iter().find(|old| same_version(&old.version, info.version())) {
            Some(old) if old.digest == info.digest => {}
            Some(_) => return Err(crate::already_published(info)),
            None => {
                self.require_publisher(info.key, releases.last())
                    .map_err(|error| error.about(info))?;
                releases.push(release.clone());
            }
        }
        self.write(&release.path(info.name()), package.bytes())?;
        self.shard(info.name())?.set_releases(info.name(), &releases);
        Ok(())
    }

    /// A name stays with the key of its last release, until that key hands it on or is revoked.
    fn require_publisher(&self, key: PublicKey, last: Option<&Release>) -> Result<()> {
        let (rotations, revoked) = (&self.index.rotations, self.index.revoked());
        require_not_revoked(key, &revoked)?;
        rotation::require_current(rotations, key)?;
        let Some(owner) = last.map(|last| last.key).filter(|&owner| owner != key) else {
            return Ok(());
        };
        if revoked.contains(&Revoked::Key(owner))
            || rotation::former_keys(rotations, Role::Publisher, key, &revoked).contains(&owner)
        {
            return Ok(());
        }
        Err(Error::new(Code::UNTRUSTED, format!("the name belongs to {owner}, not to {key}"))
            .with_hint(format!("its publisher hands it on with: mpp key rotate OLD {key}")))
    }

    /// Sets whether new installs pass a version over. Where it is installed or locked, it still works.
    pub fn yank(&mut self, name: &PackageName, version: &Version, yanked: bool) -> Result<()> {
        let shard = self.shard(name)?;
        let mut releases = shard.releases(name)?;
        find(&mut releases, name, version)?.yanked = yanked;
        shard.set_releases(name, &releases);
        Ok(())
    }

    /// Stops one version from running for every client that sees this index. It cannot be undone.
    pub fn revoke_version(
        &mut self,
        name: &PackageName,
        version: &Version,
        reason: &str,
    ) -> Result<()> {
        let digest = find(&mut self.shard(name)?.releases(name)?, name, version)?.digest;
        self.withdraw(Revoked::Package(digest), reason)
    }

    /// Does so for all that a key signed, its rotation too. Gives the key that it had handed on to, if any.
    pub fn revoke_key(&mut self, key: PublicKey, reason: &str) -> Result<Option<PublicKey>> {
        self.withdraw(Revoked::Key(key), reason)?;
        Ok(self.index.rotations.iter().find(|rotation| rotation.from == key).map(|found| found.to))
    }

    fn withdraw(&mut self, what: Revoked, reason: &str) -> Result<()> {
        if reason.chars().count() > MAX_REASON {
            return Err(Error::too_large("the reason", format_args!("{MAX_REASON} characters")));
        }
        if !self.index.revoked().contains(&what) {
            self.index.revoked.push(Withdrawal { what, reason: reason.into() });
        }
        Ok(())
    }

    /// Records that a publisher has a new key.
    pub fn record(&mut self, rotation: Rotation) -> Result<()> {
        let revoked = self.index.revoked();
        require_not_revoked(rotation.from, &revoked)?;
        require_not_revoked(rotation.to, &revoked)?;
        rotation::append(&mut self.index.rotations, rotation)
    }

    /// Hands the registry itself to a new key, which its clients follow.
    pub fn rotate(&mut self, new: SecretKey) -> Result<()> {
        let rotation = Rotation::sign(Role::Registry, &self.key, new.public())?;
        rotation::append(&mut self.succession, rotation)?;
        self.key = new;
        Ok(())
    }

    /// Signs a new index. It is written last, so a commit that is cut short changes nothing.
    pub fn commit(mut self) -> Result<Status> {
        for (slot, shard) in std::mem::take(&mut self.shards) {
            let shard = json::write(&shard);
            MAX_SHARD.admit("a shard of the index", shard.get().len())?;
            let digest = Digest::of(shard.get());
            self.write(&Shard::path(digest), shard.get().as_bytes())?;
            if let Some(replaced) = self.index.shards.insert(slot, digest) {
                // Its grace starts now. If that cannot be noted, it only ends sooner.
                let _ = File::open(self.root.join(Shard::path(replaced)))
                    .and_then(|file| file.set_modified(SystemTime::now()));
            }
        }
        let file = self.index.sign_next(&self.key, &self.succession)?;
        self.write(mpp_index::FILE, file.as_bytes())?;
        self.sweep();
        Ok(self.index.status())
    }

    /// Removes shards that no index has named for a day. One that stays costs only space.
    fn sweep(&self) {
        let live: HashSet<_> = self.index.shards.values().collect();
        for file in fs::read_dir(self.root.join(SHARDS)).into_iter().flatten().flatten() {
            let digest = file.file_name().to_str().and_then(|name| {
                format!("sha256:{}", name.strip_suffix(".json")?).parse::<Digest>().ok()
            });
            let age = || file.metadata().ok()?.modified().ok()?.elapsed().ok();
            if digest.is_some_and(|digest| !live.contains(&digest)) && age() > Some(GRACE) {
                let _ = fs::remove_file(file.path());
            }
        }
    }

    fn shard(&mut self, name: &PackageName) -> Result<&mut Shard> {
        Ok(match self.shards.entry(Slot::of(name)) {
            Entry::Occupied(loaded) => loaded.into_mut(),
            Entry::Vacant(slot) => {
                let stored = self.index.shards.get(slot.key()).map(|&digest| {
                    let path = self.root.join(Shard::path(digest));
                    Shard::read(&files::read(&path, MAX_SHARD)?, digest)
                });
                slot.insert(stored.transpose()?.unwrap_or_default())
            }
        })
    }

    fn write(&self, file: &str, bytes: &[u8]) -> Result<()> {
        let path = self.root.join(file);
        fs::create_dir_all(path.parent().unwrap_or(&self.root)).map_err(failed(&path))?;
        files::write(&path, bytes, Readers::Anyone)
    }
}

fn lock(root: &Path) -> Result<File> {
    let path = root.join(".lock");
    let file = File::options().create(true).append(true).open(&path).map_err(failed(&path))?;
    file.lock().map_err(failed(&path))?;
    Ok(file)
}

/// Build metadata does not order versions, and some file systems ignore letter case.
fn same_version(a: &Version, b: &Version) -> bool {
    (a.major, a.minor, a.patch) == (b.major, b.minor, b.patch) && a.pre.eq_ignore_ascii_case(&b.pre)
}

fn find<'a>(
    releases: &'a mut [Release],
    name: &PackageName,
    version: &Version,
) -> Result<&'a mut Release> {
    releases.iter_mut().find(|release| same_version(&release.version, version)).ok_or_else(|| {
        Error::new(Code::NOT_FOUND, format!("{name}@{version} is not in this registry"))
    })
}

fn require_not_revoked(key: PublicKey, revoked: &HashSet<Revoked>) -> Result<()> {
    if revoked.contains(&Revoked::Key(key)) {
        return Err(Error::new(Code::REVOKED, format!("this registry revoked the key {key}")));
    }
    Ok(())
}
