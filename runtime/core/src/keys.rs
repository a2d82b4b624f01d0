//! Ed25519 keys, each one line of Bech32m so that a mistyped one is caught.

use std::fmt;
use std::str::FromStr;

use bech32::primitives::decode::CheckedHrpstring;
use bech32::{Bech32m, Hrp};
use chacha20poly1305::aead::{Aead, KeyInit};
use chacha20poly1305::{ChaCha20Poly1305, Nonce};
use ed25519_dalek::{Signer, SigningKey, VerifyingKey};
use zeroize::Zeroizing;

use crate::keyword::serde_as_string;
use crate::{Code, Digest, Error, Result};

/// The first byte of every encoded key.
const FORMAT: u8 = 1;
const PUBLIC: Hrp = Hrp::parse_unchecked("mpp");
const SECRET: Hrp = Hrp::parse_unchecked("mpp-secret-key-");
const LOCKED: Hrp = Hrp::parse_unchecked("mpp-locked-key-");
const SALT_LEN: usize = 16;

/// An Ed25519 signature.
pub type Signature = [u8; 64];

/// A publisher's or a registry's public key, written `mpp1…`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PublicKey(pub(crate) [u8; 32]);

/// Anyone can sign with the example key, since its secret half is published.
pub fn refuse_example_key(key: PublicKey) -> Result<()> {
    const EXAMPLE_KEY: &str = include_str!("../../../keys.example/example.pub");
    if EXAMPLE_KEY.parse() == Ok(key) {
        return Err(Error::new(
            Code::UNTRUSTED,
            "the example key is public, so nothing may trust it",
        )
        .with_hint("make your own with: mpp keygen ID"));
    }
    Ok(())
}

impl PublicKey {
    /// Whether this key signed `digest` under `domain`, the tag that keeps one kind of signature from
    /// passing as another.
    #[must_use]
    pub fn verifies(&self, domain: &str, digest: &Digest, signature: &Signature) -> bool {
        VerifyingKey::from_bytes(&self.0)
            .and_then(|key| key.verify_strict(&message(domain, digest), &signature.into()))
            .is_ok()
    }
}

impl FromStr for PublicKey {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let bytes =
            decode(PUBLIC, key_line(text))?.and_then(|bytes| bytes.as_slice().try_into().ok());
        // The text is not quoted: it may be a secret key, given by mistake.
        bytes.map(Self).ok_or_else(|| {
            Error::invalid("that is not a public key (mpp1…), or it has a typing mistake")
        })
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&encode(PUBLIC, &self.0))
    }
}

impl fmt::Debug for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

serde_as_string!(PublicKey);

/// A signing key, wiped when dropped.
pub struct SecretKey(SigningKey);

impl SecretKey {
    /// A new key from the system's random source.
    pub fn generate() -> Result<Self> {
        Ok(Self::from_seed(&*random()?))
    }

    /// The key with this Ed25519 seed.
    pub fn from_seed(seed: &[u8; 32]) -> Self {
        Self(SigningKey::from_bytes(seed))
    }

    /// The half that others trust.
    pub fn public(&self) -> PublicKey {
        PublicKey(self.0.verifying_key().to_bytes())
    }

    /// Signs `digest` under the tag `domain`.
    pub fn sign(&self, domain: &str, digest: &Digest) -> Signature {
        self.0.sign(&message(domain, digest)).to_bytes()
    }

    /// The text of a key file, locked with the passphrase if there is one.
    pub fn to_file(&self, passphrase: Option<&str>) -> Result<Zeroizing<String>> {
        let seed = self.0.as_bytes();
        let mut line = match passphrase {
            None => encode(SECRET, seed),
            Some(passphrase) => {
                let salt = random::<SALT_LEN>()?;
                let sealed = cipher(passphrase, &*salt)?
                    .encrypt(&Nonce::default(), &seed[..])
                    .map_err(crypto_failed)?;
                encode(LOCKED, &[&salt[..], &sealed].concat())
            }
        };
        line.make_ascii_uppercase();
        Ok(["# public key: ", &self.public().to_string(), "\n", &line, "\n"].concat().into())
    }
}

/// A key file that has been read, and may still need its passphrase.
pub struct KeyFile {
    payload: Zeroizing<Vec<u8>>,
    locked: bool,
}

impl KeyFile {
    /// The key. `passphrase` is called only if the file is locked.
    pub fn unlock(
        self,
        passphrase: impl FnOnce() -> Result<Zeroizing<String>>,
    ) -> Result<SecretKey> {
        let seed = match self.payload.split_at_checked(SALT_LEN) {
            Some((salt, sealed)) if self.locked => cipher(&passphrase()?, salt)?
                .decrypt(&Nonce::default(), sealed)
                .map_err(|_| Error::invalid("the passphrase is wrong"))?
                .into(),
            _ => self.payload,
        };
        seed.as_slice().try_into().map(SecretKey::from_seed).map_err(|_| not_a_secret_key())
    }
}

impl FromStr for KeyFile {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let line = key_line(text);
        match (decode(SECRET, line)?, decode(LOCKED, line)?) {
            (Some(payload), _) => Ok(Self { payload, locked: false }),
            (_, Some(payload)) => Ok(Self { payload, locked: true }),
            _ => Err(not_a_secret_key()),
        }
    }
}

fn not_a_secret_key() -> Error {
    Error::invalid("that is not a secret key, or it is damaged")
        .with_hint("make one with: mpp keygen ID")
}

fn message(domain: &str, digest: &Digest) -> Vec<u8> {
    [domain.as_bytes(), b"\0", digest.as_bytes()].concat()
}

/// The first line that is neither blank nor a comment.
fn key_line(text: &str) -> &str {
    text.lines()
        .map(str::trim)
        .find(|line| !line.is_empty() && !line.starts_with('#'))
        .unwrap_or_default()
}

fn encode(kind: Hrp, payload: &[u8]) -> Zeroizing<String> {
    let data = Zeroizing::new([&[FORMAT], payload].concat());
    bech32::encode::<Bech32m>(kind, &data)
        .expect("keys are far below Bech32m's length limit")
        .into()
}

/// The payload, if `line` is an intact key of this kind.
fn decode(kind: Hrp, line: &str) -> Result<Option<Zeroizing<Vec<u8>>>> {
    let Some(parsed) =
        CheckedHrpstring::new::<Bech32m>(line).ok().filter(|parsed| parsed.hrp() == kind)
    else {
        return Ok(None);
    };
    let mut bytes = parsed.byte_iter();
    match bytes.next() {
        Some(FORMAT) => Ok(Some(Zeroizing::new(bytes.collect()))),
        _ => Err(Error::invalid("the key is in a format that this mpp does not know")
            .with_hint("upgrade mpp")),
    }
}

/// Each salt gives a key that seals one message, so the nonce can be zero.
fn cipher(passphrase: &str, salt: &[u8]) -> Result<ChaCha20Poly1305> {
    // Spelled out because they are part of the format: 64 MB, three passes, one lane.
    let cost = argon2::Params::new(64 << 10, 3, 1, None).map_err(crypto_failed)?;
    let mut key = Zeroizing::new([0; 32]);
    argon2::Argon2::new(argon2::Algorithm::Argon2id, argon2::Version::V0x13, cost)
        .hash_password_into(passphrase.as_bytes(), salt, &mut *key)
        .map_err(crypto_failed)?;
    Ok(ChaCha20Poly1305::new((&*key).into()))
}

fn random<const N: usize>() -> Result<Zeroizing<[u8; N]>> {
    let mut bytes = Zeroizing::new([0; N]);
    getrandom::fill(&mut *bytes).map_err(crypto_failed)?;
    Ok(bytes)
}

fn crypto_failed(error: impl fmt::Display) -> Error {
    Error::new(Code::STORAGE, format!("cannot derive a key: {error}"))
}
