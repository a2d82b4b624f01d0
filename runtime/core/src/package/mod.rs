//! The `.mpp` format: a deterministic ZIP whose comment signs every other byte.

mod archive;
mod block;
mod digest;

use std::borrow::Cow;
use std::sync::Arc;

use serde::Serialize;

use self::archive::{Archive, COMPONENT, MANIFEST, TOOLS};
use self::block::{BLOCK_LEN, Block, SIGNATURE_LEN};
pub use self::digest::Digest;
use crate::{
    Access, ByteSize, Code, Error, Manifest, PackageName, PublicKey, Result, SecretKey, Tool,
    manifest,
};

/// The largest package file.
pub const MAX_PACKAGE: ByteSize = ByteSize::mb(64);
/// The largest component, unpacked.
pub const MAX_COMPONENT: ByteSize = ByteSize::mb(128);
const DOMAIN: &str = "mpp-package-v1";

/// What a verified package says about itself.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct PackageInfo {
    /// Its `mpp.toml`.
    pub manifest: Manifest,
    /// Its tools. The first is the default.
    pub tools: Vec<Tool>,
    /// The SHA-256 of every byte but the signature.
    pub digest: Digest,
    /// The key that signed it.
    pub key: PublicKey,
    /// The signer's label for that key. Trust never goes by it.
    pub key_id: String,
}

impl PackageInfo {
    /// The package's name.
    pub fn name(&self) -> &PackageName {
        &self.manifest.package.name
    }

    /// The package's version.
    pub fn version(&self) -> &semver::Version {
        &self.manifest.package.version
    }

    /// All that it asks of its owner.
    pub fn access(&self) -> Access {
        Access::new(&self.manifest, &self.tools)
    }

    /// Fails with `untrusted` unless this key signed it.
    pub fn require_signer(&self, expected: PublicKey) -> Result<()> {
        if self.key == expected {
            return Ok(());
        }
        Err(Error::new(
            Code::UNTRUSTED,
            format!("{self} is signed by {}, not by {expected}", self.key),
        ))
    }
}

impl std::fmt::Display for PackageInfo {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}@{}", self.name(), self.version())
    }
}

/// A package whose signature holds. Whether its key is trusted is a separate question.
pub struct Verified {
    info: Arc<PackageInfo>,
    bytes: Cow<'static, [u8]>,
}

impl Verified {
    /// Checks the signature, and only then parses the archive. The component stays packed.
    pub fn new(bytes: impl Into<Cow<'static, [u8]>>) -> Result<Self> {
        let bytes = bytes.into();
        MAX_PACKAGE.admit("the package", bytes.len())?;
        let block = Block::parse(&bytes)?;
        if block.is_unsigned() {
            return Err(Error::new(Code::BAD_SIGNATURE, "the package is not signed")
                .with_hint("its author signs it with: mpp sign FILE --key KEY"));
        }
        let digest = Digest::of(&bytes[..bytes.len() - SIGNATURE_LEN]);
        if !block.key.verifies(DOMAIN, &digest, &block.signature) {
            return Err(Error::new(
                Code::BAD_SIGNATURE,
                "the signature does not match: the package changed after it was signed",
            ));
        }
        let (manifest, tools) = read_contents(&bytes, &block)?;
        let info = PackageInfo { manifest, tools, digest, key: block.key, key_id: block.key_id };
        Ok(Self { info: Arc::new(info), bytes })
    }

    /// Its manifest, tools, digest and key.
    pub fn info(&self) -> &Arc<PackageInfo> {
        &self.info
    }

    /// The whole file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Unpacks the component.
    pub fn component(&self) -> Result<Vec<u8>> {
        Archive::open(&self.bytes)?.read(&COMPONENT)
    }

    /// Identifies the component without unpacking it. It stays the same when only the manifest or key changes.
    pub fn component_id(&self) -> Result<Digest> {
        Archive::open(&self.bytes)?.stored_digest(&COMPONENT, &self.bytes)
    }
}

/// A package on its author's side, which nothing will run until it is signed.
pub struct Unsigned {
    manifest: Manifest,
    manifest_hash: Digest,
    bytes: Vec<u8>,
}

impl Unsigned {
    /// Packs a manifest, as its author saved it, with a component and that component's tools.
    pub fn new(manifest: &[u8], component: &[u8], tools: &[Tool]) -> Result<Self> {
        let source = manifest::normalize(manifest)?;
        let tools = serde_json::to_vec(tools).map_err(|error| Error::invalid(error.to_string()))?;
        let block = Block::unsigned(Digest::of(&source));
        Self::open(archive::write([source.as_bytes(), component, &tools], &block.encode())?)
    }

    /// Opens a packed file to sign it. A signature that it has must hold, so that signing cannot hide damage.
    pub fn open(bytes: Vec<u8>) -> Result<Self> {
        MAX_PACKAGE.admit("the package", bytes.len())?;
        let block = Block::parse(&bytes)?;
        let bytes =
            if block.is_unsigned() { bytes } else { Verified::new(bytes)?.bytes.into_owned() };
        let (manifest, _) = read_contents(&bytes, &block)?;
        Ok(Self { manifest, manifest_hash: block.manifest_hash, bytes })
    }

    /// Its manifest.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The whole file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Signs it. The same contents and key always give the same bytes.
    pub fn sign(self, key: &SecretKey) -> Result<Verified> {
        let Self { manifest, manifest_hash, mut bytes } = self;
        let key_id = manifest.signing.key_id.unwrap_or_else(|| format!("{:.16}", key.public()));
        let block = Block { key_id, key: key.public(), ..Block::unsigned(manifest_hash) };
        bytes.truncate(bytes.len() - BLOCK_LEN);
        bytes.extend(&block.encode().as_bytes()[..BLOCK_LEN - SIGNATURE_LEN]);
        bytes.extend(hex::encode(key.sign(DOMAIN, &Digest::of(&bytes))).as_bytes());
        Verified::new(bytes)
    }
}

fn read_contents(bytes: &[u8], block: &Block) -> Result<(Manifest, Vec<Tool>)> {
    let mut archive = Archive::open(bytes)?;
    let source = archive.read(&MANIFEST)?;
    if Digest::of(&source) != block.manifest_hash {
        return Err(Error::new(
            Code::BAD_SIGNATURE,
            "the manifest is not the one that the signature block names",
        ));
    }
    let manifest = Manifest::parse(&source).map_err(|error| error.about(MANIFEST.name))?;
    let tools =
        Tool::parse_list(&archive.read(&TOOLS)?).map_err(|error| error.about(TOOLS.name))?;
    Ok((manifest, tools))
}
