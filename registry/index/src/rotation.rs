//! An old key's signed word that a new key takes its place.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::str::FromStr;

use mpp_core::{Code, Digest, Error, PublicKey, Result, Revoked, SecretKey, Signature};
use serde::{Deserialize, Serialize};

use crate::json::{self, FORMAT, Header};

/// What a key is used for. One key may do both, and hand on only one.
#[derive(Clone, Copy)]
pub enum Role {
    /// A key that signs packages.
    Publisher,
    /// A key that signs an index.
    Registry,
}

impl Role {
    fn domain(self) -> &'static str {
        match self {
            Self::Publisher => "mpp-publisher-rotation-v1",
            Self::Registry => "mpp-registry-rotation-v1",
        }
    }
}

/// Hands every name of one key to another. Its text form is the file that `mpp key rotate` prints.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rotation {
    format: u32,
    /// The old key, which signed this.
    pub from: PublicKey,
    /// The new key.
    pub to: PublicKey,
    #[serde(with = "json::signature")]
    signature: Signature,
}

impl Rotation {
    /// Hands a publisher's names from `old` to `new`.
    pub fn new(old: &SecretKey, new: PublicKey) -> Result<Self> {
        Self::sign(Role::Publisher, old, new)
    }

    /// Hands this role from `old` to `to`.
    pub fn sign(role: Role, old: &SecretKey, to: PublicKey) -> Result<Self> {
        let from = old.public();
        mpp_core::refuse_example_key(to)?;
        if from == to {
            return Err(Error::invalid("the new key is the old one"));
        }
        Ok(Self { format: FORMAT, from, to, signature: old.sign(role.domain(), &digest(from, to)) })
    }

    fn holds(&self, role: Role) -> bool {
        self.from.verifies(role.domain(), &digest(self.from, self.to), &self.signature)
    }
}

fn digest(from: PublicKey, to: PublicKey) -> Digest {
    Digest::of(format!("{from} {to}"))
}

impl FromStr for Rotation {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        json::read::<Header>("the rotation", text.as_bytes())?.require_known()?;
        let rotation: Self = json::read("the rotation", text.as_bytes())?;
        if !rotation.holds(Role::Publisher) {
            return Err(Error::new(Code::BAD_SIGNATURE, "the old key did not sign this rotation"));
        }
        Ok(rotation)
    }
}

impl fmt::Display for Rotation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(json::write(self).get())
    }
}

/// Every key from which signed rotations lead to `key`.
///
/// A revoked key's rotation counts for nothing, since whoever stole the key could have signed it.
pub fn former_keys(
    rotations: &[Rotation],
    role: Role,
    key: PublicKey,
    revoked: &HashSet<Revoked>,
) -> Vec<PublicKey> {
    let mut leading_to = HashMap::<_, Vec<_>>::new();
    for rotation in rotations {
        leading_to.entry(rotation.to).or_default().push(rotation);
    }
    let (mut former, mut pending) = (Vec::new(), vec![key]);
    while let Some(key) = pending.pop() {
        for rotation in leading_to.remove(&key).unwrap_or_default() {
            if !revoked.contains(&Revoked::Key(rotation.from)) && rotation.holds(role) {
                former.push(rotation.from);
                pending.push(rotation.from);
            }
        }
    }
    former
}

/// Adds a rotation to a list in which no key has two successors, and no retired key comes back.
pub fn append(rotations: &mut Vec<Rotation>, new: Rotation) -> Result<()> {
    if !rotations.contains(&new) {
        require_current(rotations, new.from)?;
        require_current(rotations, new.to)?;
        rotations.push(new);
    }
    Ok(())
}

/// Fails if this key has handed on to another.
pub fn require_current(rotations: &[Rotation], key: PublicKey) -> Result<()> {
    rotations.iter().find(|rotation| rotation.from == key).map_or(
        Ok(()),
        |Rotation { to, .. }| {
            Err(Error::new(Code::UNTRUSTED, format!("the key {key} was retired in favour of {to}")))
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(seed: u8) -> SecretKey {
        SecretKey::from_seed(&[seed; 32])
    }

    fn step(from: u8, to: u8) -> Rotation {
        Rotation::new(&key(from), key(to).public()).unwrap()
    }

    fn before(seed: u8, rotations: &[Rotation], revoked: &[u8]) -> Vec<u8> {
        let revoked = revoked.iter().map(|&seed| Revoked::Key(key(seed).public())).collect();
        let former = former_keys(rotations, Role::Publisher, key(seed).public(), &revoked);
        (1..9).filter(|&seed| former.contains(&key(seed).public())).collect()
    }

    #[test]
    fn a_chain_leads_forward_only() {
        let chain = [step(2, 3), step(1, 2), step(5, 6)];
        assert_eq!(before(3, &chain, &[]), [1, 2]);
        assert_eq!(before(2, &chain, &[]), [1]);
        assert!(before(1, &chain, &[]).is_empty());
    }

    #[test]
    fn a_revoked_key_breaks_the_chain_where_it_stands() {
        let chain = [step(1, 2), step(2, 3), step(3, 4)];
        assert_eq!(before(4, &chain, &[2]), [3]);
    }

    #[test]
    fn only_the_old_keys_signature_for_this_role_counts() {
        let redirected = Rotation { to: key(3).public(), ..step(1, 2) };
        let claimed = Rotation { from: key(1).public(), ..step(4, 3) };
        let other_role = Rotation::sign(Role::Registry, &key(1), key(3).public()).unwrap();
        for forged in [redirected, claimed, other_role] {
            assert_eq!(
                forged.to_string().parse::<Rotation>().unwrap_err().code,
                Code::BAD_SIGNATURE
            );
            assert!(before(3, &[forged], &[]).is_empty());
        }
        assert_eq!(step(1, 2).to_string().parse(), Ok(step(1, 2)));
    }

    #[test]
    fn a_loop_ends() {
        assert_eq!(before(2, &[step(1, 2), step(2, 1)], &[]), [1, 2]);
    }

    #[test]
    fn a_list_has_no_forks_and_no_returns() {
        let mut list = vec![step(1, 2)];
        assert!(append(&mut list, step(1, 3)).is_err());
        assert!(append(&mut list, step(2, 1)).is_err());
        append(&mut list, step(1, 2)).unwrap();
        append(&mut list, step(2, 3)).unwrap();
        assert_eq!(list, [step(1, 2), step(2, 3)]);
    }
}
