//! What `docker login` stored.

use docker_credential::{CredentialRetrievalError as Failure, DockerCredential};
use mpp_runtime::{Error, Result};
use oci_client::secrets::RegistryAuth;

/// The user name under which registries take an identity token as a password.
const TOKEN_USER: &str = "00000000-0000-0000-0000-000000000000";

/// The credentials for a host, from Docker's `config.json` or the helper that it names.
pub(super) fn of(host: &str) -> Result<RegistryAuth> {
    let server = if host == "docker.io" { "https://index.docker.io/v1/" } else { host };
    match docker_credential::get_credential(server) {
        Ok(DockerCredential::UsernamePassword(user, password)) => {
            Ok(RegistryAuth::Basic(user, password))
        }
        Ok(DockerCredential::IdentityToken(token)) => {
            Ok(RegistryAuth::Basic(TOKEN_USER.into(), token))
        }
        // A helper fails for a host that it has nothing for, and a public repository needs nothing.
        Err(
            Failure::NoCredentialConfigured
            | Failure::ConfigNotFound
            | Failure::ConfigReadError
            | Failure::HelperCommunicationError
            | Failure::HelperFailure { .. },
        ) => Ok(RegistryAuth::Anonymous),
        Err(error) => Err(Error::invalid(format!("Docker's credentials for {host}: {error}"))),
    }
}

pub(super) fn refused(host: &str, auth: &RegistryAuth) -> Error {
    let cause = match auth {
        RegistryAuth::Anonymous => {
            "needs a login for this repository, and Docker's config.json gives none"
        }
        _ => "refused Docker's credentials for this repository",
    };
    Error::new(mpp_runtime::Code::NETWORK, format!("{host} {cause}"))
        .with_hint(format!("docker login {host}"))
}
