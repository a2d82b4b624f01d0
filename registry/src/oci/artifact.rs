//! The OCI manifest of a package.

use mpp_index::json;
use mpp_runtime::core::Digest;
use mpp_runtime::{Error, Result, Verified};
use oci_client::annotations::{
    ORG_OPENCONTAINERS_IMAGE_TITLE as TITLE, ORG_OPENCONTAINERS_IMAGE_VERSION as VERSION,
};
use oci_client::client::{Config, ImageLayer};
use oci_client::manifest::{OCI_IMAGE_MEDIA_TYPE, OciImageManifest};

use crate::Rotation;

const ARTIFACT_TYPE: &str = "application/vnd.mpp.package.v1";
const LAYER_TYPE: &str = "application/vnd.mpp.package.v1+zip";
const EMPTY_TYPE: &str = "application/vnd.oci.empty.v1+json";
const ROTATIONS: &str = "mpp.rotations";

/// What a manifest says. Nothing in it is trusted: the package and each rotation are signed.
pub(super) struct Artifact {
    /// The digest of the whole file, signature and all.
    pub(super) file: Digest,
    pub(super) size: usize,
    pub(super) rotations: Vec<Rotation>,
}

impl Artifact {
    pub(super) fn read(manifest: &[u8]) -> Result<Self> {
        let foreign = || Error::invalid("the artifact is not an MPP package");
        let manifest: OciImageManifest = serde_json::from_slice(manifest).map_err(|_| foreign())?;
        let layer = manifest.layers.iter().find(|layer| layer.media_type == LAYER_TYPE);
        let layer = layer.ok_or_else(foreign)?;
        let rotations = manifest.annotations.as_ref().and_then(|notes| notes.get(ROTATIONS));
        Ok(Self {
            file: layer.digest.parse()?,
            size: layer.size.try_into().map_err(|_| foreign())?,
            rotations: json::read("a rotation", rotations.map_or("[]", |list| list).as_bytes())?,
        })
    }
}

/// The title is the name under which `oras pull` saves the file.
pub(super) fn build(
    package: &Verified,
    rotations: &[Rotation],
) -> ([ImageLayer; 1], Config, OciImageManifest) {
    let info = package.info();
    let title = [(TITLE.into(), mpp_index::file_name(info.name(), info.version()))];
    let layers = [ImageLayer::new(package.bytes().to_vec(), LAYER_TYPE.into(), Some(title.into()))];
    let config = Config::new(&b"{}"[..], EMPTY_TYPE.into(), None);
    let notes = [
        (VERSION.into(), info.version().to_string()),
        (ROTATIONS.into(), json::write(&rotations).get().into()),
    ];
    let manifest = OciImageManifest {
        media_type: Some(OCI_IMAGE_MEDIA_TYPE.into()),
        artifact_type: Some(ARTIFACT_TYPE.into()),
        ..OciImageManifest::build(&layers, &config, Some(notes.into()))
    };
    (layers, config, manifest)
}
