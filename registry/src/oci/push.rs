//! Publishes to a repository.

use mpp_index::rotation::{self, Rotation};
use mpp_runtime::core::{ByteSize, Digest, text};
use mpp_runtime::{Code, Error, Proxies, Result, Runtime, Verified, files, network_error};
use oci_client::client::{Certificate, CertificateEncoding, ClientConfig, ClientProtocol};
use oci_client::errors::OciDistributionError as Failure;
use oci_client::{Client, RegistryOperation};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use super::{Repository, Session, artifact, credentials, tag_of, version_in};
use crate::transport::{DEADLINE, SILENCE, Transport, USER_AGENT};

const MAX_CA_FILE: ByteSize = ByteSize::mb(8);

/// Pushes a package under its version, and under the address's tag if it has one. Gives the address.
pub(crate) async fn push(
    transport: &Transport,
    to: &Repository,
    package: &Verified,
    new_rotations: &[Rotation],
) -> Result<String> {
    crate::require_publishable(package)?;
    let info = package.info();
    let (repository, tag) = (to.of(info.name())?, tag_of(info.version()));
    let alias = repository.selector().filter(|alias| *alias != tag);
    if let Some(alias) = alias.filter(|alias| alias.contains(':') || version_in(alias).is_some()) {
        return Err(Error::invalid(format!("{info} cannot be published as {alias}"))
            .with_hint(format!("leave the tag out: --to {repository}")));
    }

    let session = Session::open_for("pull,push", transport, &repository).await?;
    let versions = match session.versions().await {
        Err(error) if error.code == Code::NOT_FOUND => Vec::new(),
        listed => listed?,
    };
    let same = versions.iter().find(|old| old.cmp_precedence(info.version()).is_eq());
    // Rotations are carried from version to version, for users who skip some.
    let mut rotations = Vec::new();
    if let Some(version) = same.or(versions.last()) {
        let old = session.artifact(&tag_of(version)).await?;
        if same.is_some() && old.file != Digest::of(package.bytes()) {
            return Err(crate::already_published(info));
        }
        rotations = old.rotations;
    }
    new_rotations.iter().try_for_each(|new| rotation::append(&mut rotations, new.clone()))?;

    let host = repository.reference.registry();
    let auth = credentials::of(host)?;
    let failed = |error| match error {
        Failure::UnauthorizedError { .. }
        | Failure::AuthenticationFailure(_)
        | Failure::ServerError { code: 401 | 403, .. } => credentials::refused(host, &auth),
        other => network_error(&other),
    };
    let client = pusher(&transport.runtime, session.api.scheme())?;
    let (layers, config, manifest) = artifact::build(package, &rotations);
    let image = repository.tagged(&tag);
    client.auth(&image, &auth, RegistryOperation::Push).await.map_err(failed)?;
    client.push(&image, &layers, config, &auth, Some(manifest.clone())).await.map_err(failed)?;
    if let Some(alias) = alias {
        client.push_manifest(&repository.tagged(alias), &manifest.into()).await.map_err(failed)?;
    }
    Ok(format!("{repository}:{tag}"))
}

fn pusher(runtime: &Runtime, scheme: &str) -> Result<Client> {
    // The library takes no TLS settings but the process's. An embedding host may have set them already.
    let _ = runtime.tls_config()?.crypto_provider().as_ref().clone().install_default();
    let mut authorities = Vec::new();
    for path in &runtime.policy()?.network.ca_files {
        let pem = files::read(path, MAX_CA_FILE)?;
        let pem = text::decode(&pem)?;
        authorities.extend(
            CertificateDer::pem_slice_iter(pem.as_bytes())
                .flatten()
                .map(|der| Certificate { encoding: CertificateEncoding::Der, data: der.to_vec() }),
        );
    }
    let Proxies { https, http, except } = runtime.proxies()?;
    Client::try_from(ClientConfig {
        protocol: if scheme == "http" { ClientProtocol::Http } else { ClientProtocol::Https },
        // Every registry takes a blob in one piece, and not all take chunks.
        use_monolithic_push: true,
        extra_root_certificates: authorities,
        connect_timeout: Some(SILENCE),
        // It runs from the start of a request, so it must outlast the upload.
        read_timeout: Some(DEADLINE),
        user_agent: USER_AGENT,
        https_proxy: https,
        http_proxy: http,
        no_proxy: except,
        ..ClientConfig::default()
    })
    .map_err(|error| network_error(&error))
}
