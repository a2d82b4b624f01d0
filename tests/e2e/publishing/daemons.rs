//! Real servers on loopback: nginx, and Debian's `docker-registry`.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::Command;

use base64::prelude::*;
use mpp_test_support::{Authority, Mpp, Running, eventually};
use serde_json::json;
use tempfile::TempDir;

pub(super) const LOGIN: &str = "tides:high-water";
/// `LOGIN`, with the password under bcrypt.
const HTPASSWD: &str = "tides:$2b$04$DevdWIxXsPRX95APKMqC4OKnwGtVXlyZFIMXjHQE11DxPnAsN9wKG";

pub(super) struct Daemon {
    pub(super) host: String,
    _process: Running,
    _folder: TempDir,
}

impl Daemon {
    /// Serves a folder over HTTPS.
    pub(super) fn nginx(root: &Path) -> Self {
        Self::start("nginx", &["-e", "stderr", "-p", ".", "-c", "config"], |port| {
            let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
                .map(|it| format!("{it}_temp_path .;"));
            format!(
                "daemon off; master_process off; pid pid; events {{}}
                 http {{ access_log off; {} gzip on; gzip_types *;
                   server {{ listen 127.0.0.1:{port} ssl; root {root:?};
                     ssl_certificate certificate.pem; ssl_certificate_key key.pem; }} }}",
                temporary.concat()
            )
        })
    }

    /// With a password it speaks HTTPS, and without one plain HTTP.
    pub(super) fn docker_registry(password: bool) -> Self {
        Self::start("docker-registry", &["serve", "config"], |port| {
            let mut config = json!({
                "version": "0.1",
                "log": { "level": "error", "accesslog": { "disabled": true } },
                "storage": { "filesystem": { "rootdirectory": "storage" } },
                "http": { "addr": format!("127.0.0.1:{port}") },
            });
            if password {
                config["http"]["tls"] =
                    json!({ "certificate": "certificate.pem", "key": "key.pem" });
                config["auth"] = json!({ "htpasswd": { "realm": "tests", "path": "htpasswd" } });
            }
            config.to_string()
        })
    }

    fn start(program: &str, arguments: &[&str], config: impl Fn(u16) -> String) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let (folder, Authority { certificate, key, .. }) =
            (TempDir::new().unwrap(), Authority::shared());
        for (file, content) in [
            ("config", &*config(port)),
            ("certificate.pem", certificate),
            ("key.pem", key),
            ("htpasswd", HTPASSWD),
        ] {
            fs::write(folder.path().join(file), content).unwrap();
        }
        let mut command = Command::new(program);
        let mut process = Running::start(command.args(arguments).current_dir(&folder));
        eventually(|| {
            assert!(process.0.try_wait().unwrap().is_none(), "{program} did not start");
            TcpStream::connect(("127.0.0.1", port)).ok()
        });
        Self { host: format!("localhost:{port}"), _process: process, _folder: folder }
    }
}

/// What `docker login` leaves behind.
pub(super) fn log_in(user: &Mpp, host: &str, login: &str) {
    let config = json!({ "auths": { host: { "auth": BASE64_STANDARD.encode(login) } } });
    user.write(".docker/config.json", config.to_string());
}
