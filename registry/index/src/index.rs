//! A static registry's index: one small signed file, which names its shards by digest.
//!
//! An install reads that file and one shard of 256, so it hardly slows as a registry grows.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use mpp_core::{ByteSize, Code, Digest, Error, PublicKey, Result, Revoked, SecretKey, Signature};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::Slot;
use crate::json::{self, FORMAT, Header};
use crate::lifetime::{Lifetime, Moment};
use crate::rotation::{self, Role, Rotation};

/// The index's file in a registry.
pub const FILE: &str = "index.json";
/// The most that it may hold.
pub const MAX_INDEX: ByteSize = ByteSize::mb(4);
const DOMAIN: &str = "mpp-index-v1";

/// The file. Its signature covers the text of `index`, byte for byte.
#[derive(Serialize, Deserialize)]
struct Envelope<'a> {
    format: u32,
    key: PublicKey,
    #[serde(with = "json::signature")]
    signature: Signature,
    /// The rotations that lead from the registry's earlier keys to `key`.
    succession: Vec<Rotation>,
    #[serde(borrow)]
    index: &'a RawValue,
}

/// What a registry signs: the digests of its shards, and what it has revoked or rotated.
#[derive(Serialize, Deserialize)]
pub struct Index {
    /// Random, so that two registries under one key cannot pass as each other.
    pub id: Digest,
    /// Grows with each index.
    pub serial: u64,
    expires: Moment,
    /// How long the next index will last.
    pub lifetime: Lifetime,
    /// All that the registry has ever revoked.
    pub revoked: Vec<Withdrawal>,
    /// The rotations of publishers' keys.
    pub rotations: Vec<Rotation>,
    /// The digest of each shard's file.
    pub shards: BTreeMap<Slot, Digest>,
}

/// One revocation.
#[derive(Serialize, Deserialize)]
pub struct Withdrawal {
    /// The key or package.
    pub what: Revoked,
    /// Why, for its users.
    pub reason: String,
}

/// An index whose signature holds.
pub struct Signed {
    /// The key that signed it.
    pub key: PublicKey,
    /// The rotations of the registry's own key, which lead to that one.
    pub succession: Vec<Rotation>,
    /// What it says.
    pub index: Index,
}

/// An index's serial number and expiry.
#[derive(Clone, Copy, Debug)]
pub struct Status {
    serial: u64,
    expires: Moment,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "index {}, valid until {}", self.serial, self.expires)
    }
}

impl Signed {
    /// Checks that `trusted`, or a key that it handed on to, signed the file, and only then parses the index.
    pub fn read(bytes: &[u8], trusted: PublicKey) -> Result<Self> {
        json::read::<Header>("the index", bytes)?.require_known()?;
        let Envelope { key, signature, succession, index, .. } = json::read("the index", bytes)?;
        let former = || rotation::former_keys(&succession, Role::Registry, key, &HashSet::new());
        if key != trusted && !former().contains(&trusted) {
            return Err(Error::new(
                Code::UNTRUSTED,
                format!("the index is signed by {key}, not by {trusted}"),
            ));
        }
        if !key.verifies(DOMAIN, &Digest::of(index.get()), &signature) {
            return Err(Error::new(
                Code::BAD_SIGNATURE,
                "the signature does not match: the index changed after it was signed",
            ));
        }
        Ok(Self { key, succession, index: json::read("the index", index.get().as_bytes())? })
    }
}

impl Index {
    /// A new registry's index, yet to be signed.
    pub fn new(lifetime: Lifetime) -> Result<Self> {
        Ok(Self {
            id: Digest::of(SecretKey::generate()?.public().to_string()),
            serial: 0,
            expires: Moment::now(),
            lifetime,
            revoked: Vec::new(),
            rotations: Vec::new(),
            shards: BTreeMap::new(),
        })
    }

    /// The file of the next index, with a higher serial number and a whole lifetime ahead of it.
    pub fn sign_next(&mut self, key: &SecretKey, succession: &[Rotation]) -> Result<String> {
        self.serial = self.serial.saturating_add(1);
        self.expires = self.lifetime.end();
        let index = json::write(self);
        let file = json::write(&Envelope {
            format: FORMAT,
            key: key.public(),
            signature: key.sign(DOMAIN, &Digest::of(index.get())),
            succession: succession.to_vec(),
            index: &index,
        });
        MAX_INDEX.admit("the index", file.get().len())?;
        Ok(file.get().into())
    }

    /// Fails if it has expired, or comes before the index numbered `seen`.
    pub fn require_fresh(&self, seen: u64) -> Result<()> {
        let (cause, hint) = if self.serial < seen {
            (
                format!("index {} is older than index {seen}, which it gave before", self.serial),
                "a cache or a mirror may be behind: try again later",
            )
        } else if self.expires < Moment::now() {
            (
                format!("its index expired at {}", self.expires),
                "its operator renews it with: mpp registry refresh DIR --key KEY",
            )
        } else {
            return Ok(());
        };
        Err(Error::new(Code::STALE_INDEX, cause).with_hint(hint))
    }

    /// What it revokes.
    pub fn revoked(&self) -> HashSet<Revoked> {
        self.revoked.iter().map(|withdrawal| withdrawal.what).collect()
    }

    /// Its serial number and expiry.
    pub fn status(&self) -> Status {
        Status { serial: self.serial, expires: self.expires }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(seed: u8) -> SecretKey {
        SecretKey::from_seed(&[seed; 32])
    }

    fn file(signer: u8, succession: &[Rotation]) -> String {
        Index::new(Lifetime::default()).unwrap().sign_next(&key(signer), succession).unwrap()
    }

    #[test]
    fn no_byte_of_the_index_can_change_and_none_can_be_cut() {
        let (file, trusted) = (file(1, &[]).into_bytes(), key(1).public());
        Signed::read(&file, trusted).unwrap().index.require_fresh(1).unwrap();
        for at in 0..file.len() {
            let mut changed = file.clone();
            changed[at] ^= 1;
            assert!(Signed::read(&changed, trusted).is_err(), "byte {at}");
            assert!(Signed::read(&file[..at], trusted).is_err(), "{at} bytes");
        }
    }

    #[test]
    fn another_key_needs_the_registrys_own_rotation() {
        let handed_on = |role| file(2, &[Rotation::sign(role, &key(1), key(2).public()).unwrap()]);
        let read = |file: String| {
            Signed::read(file.as_bytes(), key(1).public())
                .map(|signed| signed.key)
                .map_err(|error| error.code)
        };
        assert_eq!(read(handed_on(Role::Registry)), Ok(key(2).public()));
        assert_eq!(read(handed_on(Role::Publisher)), Err(Code::UNTRUSTED));
        assert_eq!(read(file(2, &[])), Err(Code::UNTRUSTED));
    }

    #[test]
    fn a_later_format_is_named() {
        let error = Signed::read(br#"{"format": 2}"#, key(1).public()).err().unwrap();
        assert_eq!(error.message, "this mpp does not know format 2");
    }
}
