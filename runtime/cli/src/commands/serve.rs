//! `mpp serve`.

use std::env;
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, value_parser};
use mpp_mcp::{Build, CodeMode, HttpSettings, Installed, OAuth, Secret, Selection, Server};
use mpp_runtime::{Builder, Error, Result};
use url::{Host, Url};

use crate::process::stop_signal;
use crate::terminal;

const BUILD: Build = Build { version: env!("CARGO_PKG_VERSION"), fingerprint: crate::FINGERPRINT };
/// How long cells get to end when the server stops. A client that closes standard input soon kills its child.
const STDIO_GRACE: Duration = Duration::from_secs(1);
const HTTP_GRACE: Duration = Duration::from_secs(20);

#[derive(Args)]
pub(crate) struct Serve {
    /// Offer only these, each PACKAGE or PACKAGE/TOOL
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    only: Option<Vec<String>>,
    /// Offer four tools that search for the others and call them from scripts
    #[arg(long)]
    code_mode: bool,
    /// How many calls may run at once
    #[arg(long, value_name = "N", default_value_t = 128, value_parser = value_parser!(u16).range(4..=4096))]
    max_calls: u16,
    /// How many more may wait their turn. Any more are answered "busy"
    #[arg(long, value_name = "N", default_value_t = 512)]
    max_waiting: usize,
    /// Serve HTTP at /mcp, in place of standard input and output. A port alone is on loopback
    #[arg(long, value_name = "ADDRESS", num_args = 0..=1, default_missing_value = "8737", value_parser = address)]
    http: Option<SocketAddr>,
    #[command(flatten)]
    web: Web,
}

#[derive(Args)]
#[group(requires = "http", multiple = true)]
#[command(next_help_heading = "With --http")]
struct Web {
    /// The bearer token's file, made if missing [default: $MPP_TOKEN, or serve/token in the home]
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// The same for the key that seals approvals [default: $MPP_APPROVAL_KEY, or serve/approval-key]
    #[arg(long, value_name = "FILE")]
    approval_key_file: Option<PathBuf>,
    /// The endpoint as clients know it, if a proxy stands before it
    #[arg(long, value_name = "URL", value_parser = web_url)]
    public_url: Option<Url>,
    /// Other names by which clients reach the server
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = host)]
    allow_host: Vec<Host>,
    /// Web pages that may call the server from a browser
    #[arg(long, value_name = "URL,URL", value_delimiter = ',', value_parser = web_url)]
    allow_origin: Vec<Url>,
    /// Take this OAuth issuer's access tokens, in place of the bearer token
    #[arg(long, value_name = "URL", requires = "oauth_owner")]
    oauth_issuer: Option<String>,
    /// A token subject that may call. Repeat it for each
    #[arg(long, value_name = "SUBJECT", requires = "oauth_issuer")]
    oauth_owner: Vec<String>,
    /// What a token's audience must have [default: the public URL]
    #[arg(long, value_name = "TEXT", requires = "oauth_issuer")]
    oauth_audience: Option<String>,
    /// Scopes that a token must have
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "oauth_issuer")]
    oauth_scope: Vec<String>,
    /// After SIGTERM, fail /healthz but go on taking connections for so long, such as 10s
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    stop_delay: Option<Duration>,
}

impl Serve {
    pub(super) async fn execute(self) -> Result<()> {
        let running = NonZeroUsize::new(self.max_calls.into()).unwrap_or(NonZeroUsize::MIN);
        let runtime = Builder::from_env()?.concurrency(running, self.max_waiting).build();
        // A mistake in config.toml is better told now than at each call.
        runtime.policy()?;
        let selection = self.only.map(|names| Selection::only(&runtime, &names)).transpose()?;
        let selection = selection.unwrap_or_default();
        let server = if self.code_mode {
            Server::new(runtime.clone(), CodeMode::new(runtime.clone(), selection), BUILD)
        } else {
            Server::new(runtime.clone(), Installed::new(runtime.clone(), selection, BUILD), BUILD)
        };
        let jobs = server.jobs();
        let (served, grace) = match self.http {
            Some(address) => {
                (self.web.serve(server, address, runtime.home()?.path()).await, HTTP_GRACE)
            }
            None => (server.serve_stdio(stop_signal()?).await, STDIO_GRACE),
        };
        served.and(jobs.close(grace).await)
    }
}

impl Web {
    async fn serve(self, server: Server, address: SocketAddr, home: &Path) -> Result<()> {
        let (token, token_source) = secret(self.token_file, "MPP_TOKEN", home.join("serve/token"))?;
        let (key, _) =
            secret(self.approval_key_file, "MPP_APPROVAL_KEY", home.join("serve/approval-key"))?;
        let credential = match &self.oauth_issuer {
            Some(issuer) => format!("clients sign in with {issuer}"),
            None => {
                format!("clients send \"Authorization: Bearer\" and the token in {token_source}")
            }
        };
        let is_exposed = !address.ip().is_loopback() && self.public_url.is_none();

        let mut settings = HttpSettings::new(token, key);
        settings.public_url = self.public_url;
        settings.hosts = self.allow_host;
        settings.origins = self.allow_origin.iter().map(Url::origin).collect();
        settings.stop_delay = self.stop_delay.unwrap_or_default();
        settings.oauth = self.oauth_issuer.map(|issuer| OAuth {
            issuer,
            owners: self.oauth_owner,
            audience: self.oauth_audience,
            scopes: self.oauth_scope,
        });
        let listening = server.listen(address, settings).await?;
        let stop = stop_signal()?;
        terminal::note(format_args!("listening on {}\n{credential}", listening.url()));
        if is_exposed {
            terminal::note("warning: other machines can connect, and only a proxy can add TLS");
        }
        listening.serve(stop).await;
        Ok(())
    }
}

/// A secret, and where it came from. None is taken as an argument, which other users could see.
fn secret(file: Option<PathBuf>, variable: &str, default: PathBuf) -> Result<(Secret, String)> {
    if let (None, Some(value)) = (&file, env::var_os(variable)) {
        let source = format!("${variable}");
        let secret =
            value.to_string_lossy().parse().map_err(|error: Error| error.about(&source))?;
        return Ok((secret, source));
    }
    let file = file.unwrap_or(default);
    Ok((Secret::in_file(&file)?, file.display().to_string()))
}

fn address(text: &str) -> Result<SocketAddr, String> {
    if let Ok(port) = text.strip_prefix(':').unwrap_or(text).parse() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    let expected = |error| format!("{error}; give PORT or HOST:PORT");
    // Clients that are given `localhost` all try IPv4.
    let first = text.to_socket_addrs().map_err(expected)?.min_by_key(SocketAddr::is_ipv6);
    first.ok_or_else(|| "that name has no address".into())
}

fn host(text: &str) -> Result<Host, &'static str> {
    let host = Host::parse(text).ok().filter(|_| !text.contains('*'));
    host.ok_or("give one name or address, with no scheme or port")
}

fn web_url(text: &str) -> Result<Url, &'static str> {
    let is_plain = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && url.as_str() == url.origin().ascii_serialization() + url.path()
    };
    let url = text.parse().ok().filter(is_plain);
    url.ok_or("give an http:// or https:// URL with no user, query or fragment")
}
