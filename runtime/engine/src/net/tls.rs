//! TLS, trusting the owner's authorities and the system's.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use mpp_core::{ByteSize, Code, Error, Result, text};
use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{self, CryptoProvider, ring};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use url::Host;

use super::network_error;
use crate::files;

const MAX_CA_FILE: ByteSize = ByteSize::mb(8);

pub(super) struct Authorities(Arc<Verifier>);

/// Verifies with rustls's own verifier. It loads the system's roots, which takes milliseconds, only
/// once a certificate needs them.
#[derive(Debug)]
struct Verifier {
    provider: Arc<CryptoProvider>,
    owners: Option<Arc<WebPkiServerVerifier>>,
    systems: OnceLock<Option<Arc<WebPkiServerVerifier>>>,
}

impl Authorities {
    pub(super) fn new(ca_files: &[PathBuf]) -> Result<Self> {
        let mut roots = RootCertStore::empty();
        for path in ca_files {
            let pem = files::read(path, MAX_CA_FILE)
                .map_err(|error| error.about("ca_files in config.toml"))?;
            let pem = text::decode(&pem).map_err(|error| error.about(path.display()))?;
            let (added, _) = roots.add_parsable_certificates(
                CertificateDer::pem_slice_iter(pem.as_bytes()).flatten(),
            );
            if added == 0 {
                return Err(Error::invalid(format!(
                    "{} in ca_files holds no PEM certificate",
                    path.display()
                )));
            }
        }
        #[expect(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but builds with a C compiler alone"
        )]
        let provider = Arc::new(ring::default_provider());
        Ok(Self(Arc::new(Verifier {
            owners: verifier_of(roots, &provider),
            provider,
            systems: OnceLock::new(),
        })))
    }

    /// Each has its own session store, so that a server cannot link one grant's visits with another's.
    pub(super) fn client_config(&self) -> Result<ClientConfig> {
        let builder = ClientConfig::builder_with_provider(Arc::clone(&self.0.provider))
            .with_safe_default_protocol_versions();
        let builder = builder.map_err(|error| network_error(&error))?.dangerous();
        Ok(builder.with_custom_certificate_verifier(self.0.clone()).with_no_client_auth())
    }
}

pub(super) async fn handshake<S>(
    config: Arc<ClientConfig>,
    stream: S,
    host: &Host,
) -> Result<TlsStream<S>>
where
    S: AsyncRead + AsyncWrite + Unpin,
{
    let name = match host {
        Host::Domain(name) => {
            ServerName::try_from(name.clone()).map_err(|error| network_error(&error))?
        }
        Host::Ipv4(address) => (*address).into(),
        Host::Ipv6(address) => (*address).into(),
    };
    TlsConnector::from(config).connect(name, stream).await.map_err(|error| {
        let advice = match error.get_ref().and_then(|cause| cause.downcast_ref()) {
            Some(rustls::Error::InvalidCertificate(CertificateError::UnknownIssuer)) => {
                " (a private authority goes in ca_files, under [network] in config.toml)"
            }
            _ => "",
        };
        Error::new(Code::NETWORK, format!("TLS with {host} failed: {error}{advice}"))
    })
}

/// Nothing, if there are no roots.
fn verifier_of(
    roots: RootCertStore,
    provider: &Arc<CryptoProvider>,
) -> Option<Arc<WebPkiServerVerifier>> {
    WebPkiServerVerifier::builder_with_provider(roots.into(), Arc::clone(provider)).build().ok()
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let unknown = rustls::Error::InvalidCertificate(CertificateError::UnknownIssuer);
        let verify = |verifier: &Option<Arc<WebPkiServerVerifier>>| {
            verifier.as_ref().ok_or(unknown.clone())?.verify_server_cert(
                certificate,
                intermediates,
                name,
                ocsp,
                now,
            )
        };
        verify(&self.owners).or_else(|owners_error| {
            let systems = self.systems.get_or_init(|| {
                let mut roots = RootCertStore::empty();
                roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
                verifier_of(roots, &self.provider)
            });
            verify(systems).map_err(|error| if error == unknown { owners_error } else { error })
        })
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(
            message,
            certificate,
            signature,
            &self.provider.signature_verification_algorithms,
        )
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(
            message,
            certificate,
            signature,
            &self.provider.signature_verification_algorithms,
        )
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}
