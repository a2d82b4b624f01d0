//! `mpp serve --http` as an OAuth resource server, with an issuer on loopback.

use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header, encode, get_current_timestamp};
use mpp_test_support::mcp::{Answer, HttpServer, Protocol};
use mpp_test_support::{Mpp, Site, reply};
use serde_json::{Value, json};

use crate::serve::{long_page, with_rogue};
use crate::serve_approval::{answer, asking, question};
use crate::serve_http::bearer;

const RESOURCE: &str = "https://tools.example/mcp";
const METADATA: &str = "/.well-known/oauth-authorization-server/tenant";

struct Key {
    header: Header,
    secret: EncodingKey,
}

impl Key {
    fn new(id: &str) -> Self {
        let secret = EncodingKey::from_ec_der(&rcgen::KeyPair::generate().unwrap().serialize_der());
        Self { header: Header { kid: Some(id.into()), ..Header::new(Algorithm::ES384) }, secret }
    }

    fn public(&self) -> Jwk {
        let mut jwk = Jwk::from_encoding_key(&self.secret, self.header.alg).unwrap();
        jwk.common.key_id.clone_from(&self.header.kid);
        jwk
    }

    fn sign(&self, claims: &Value) -> String {
        encode(&self.header, claims, &self.secret).unwrap()
    }
}

struct Issuer {
    site: Site,
    url: String,
    key: Key,
}

impl Issuer {
    fn new(metadata_path: &str) -> Self {
        let site = Site::https();
        let issuer = Self { url: site.url("/tenant"), site, key: Key::new("first") };
        issuer.put(
            metadata_path,
            json!({ "issuer": issuer.url, "jwks_uri": issuer.site.url("/keys") }),
        );
        issuer.put("/keys", json!({ "keys": [{ "kty": "new" }, issuer.key.public()] }));
        issuer
    }

    fn put(&self, path: &str, document: Value) {
        self.site.route(path, move |_| reply(200, &[], document.to_string()));
    }

    /// Good claims but for these, where null removes one.
    fn claims(&self, changes: Value) -> Value {
        let expiry = get_current_timestamp() + 3600;
        let mut claims = json!({ "iss": self.url, "aud": RESOURCE, "sub": "owner", "exp": expiry });
        let fields = claims.as_object_mut().unwrap();
        fields.extend(changes.as_object().unwrap().clone());
        fields.retain(|_, value| !value.is_null());
        claims
    }

    fn token(&self, changes: Value) -> String {
        self.key.sign(&self.claims(changes))
    }

    fn server(&self, mpp: &Mpp, more: &[&str]) -> HttpServer {
        let oauth =
            ["--public-url", RESOURCE, "--oauth-issuer", &self.url, "--oauth-owner", "owner"];
        HttpServer::start(mpp, &[&oauth, more].concat())
    }
}

fn list(server: &HttpServer, token: &str) -> Answer {
    server.list(&[("authorization", &bearer(token))])
}

#[test]
fn a_client_with_no_token_is_led_to_the_issuer() {
    let (issuer, mpp) = (Issuer::new("/tenant/.well-known/openid-configuration"), Mpp::default());
    let server = issuer.server(&mpp, &["--oauth-scope", "tools"]);
    let (refused, path) = (server.list(&[]), "/.well-known/oauth-protected-resource/mcp");
    let challenge = format!(
        r#"Bearer realm="mpp", resource_metadata="https://tools.example{path}", scope="tools""#
    );
    assert_eq!((refused.status, refused.header("www-authenticate")), (401, &*challenge));
    for path in [path, path.trim_end_matches("/mcp")] {
        let metadata: Value = server.request("GET", path, &[], "").body.parse().unwrap();
        assert_eq!(metadata["resource"], RESOURCE);
        assert_eq!(metadata["authorization_servers"], json!([issuer.url]));
        assert_eq!(metadata["scopes_supported"], json!(["tools"]));
    }
}

#[test]
fn issuer_audience_expiry_and_owner_are_each_checked() {
    let (issuer, mpp) = (Issuer::new(METADATA), Mpp::default());
    let (server, now) = (issuer.server(&mpp, &[]), get_current_timestamp());
    for (changes, status, words) in [
        (json!({}), 200, "ghost-browser_read"),
        (json!({ "aud": ["other", RESOURCE] }), 200, "ghost-browser_read"),
        (json!({ "iss": issuer.site.url("/other") }), 401, "another issuer"),
        (json!({ "aud": "https://tools.example/mcp2" }), 401, "another audience"),
        (json!({ "aud": [] }), 401, "another audience"),
        (json!({ "exp": now - 30 }), 401, "expired"),
        (json!({ "nbf": now + 600 }), 401, "not valid yet"),
        (json!({ "iss": null }), 401, "lacks"),
        (json!({ "aud": null }), 401, "lacks"),
        (json!({ "exp": null }), 401, "lacks"),
        (json!({ "sub": null }), 401, "lacks"),
        (json!({ "cnf": { "jkt": "x" } }), 401, "bound to a key"),
        (json!({ "sub": "stranger" }), 403, "--oauth-owner"),
    ] {
        let answer = list(&server, &issuer.token(changes.clone()));
        assert!(answer.status == status && answer.body.contains(words), "{changes}: {answer:?}");
        assert_eq!(answer.header("www-authenticate").contains("invalid_token"), status == 401);
    }
}

#[test]
fn only_a_public_key_of_the_issuers_signs_a_token() {
    let (issuer, mpp) = (Issuer::new(METADATA), Mpp::default());
    let shared = Key {
        header: Header { kid: Some("shared".into()), ..Header::new(Algorithm::HS256) },
        secret: EncodingKey::from_secret(&[7; 32]).unwrap(),
    };
    issuer.put("/keys", json!({ "keys": [shared.public(), issuer.key.public()] }));
    let (server, claims) = (issuer.server(&mpp, &[]), issuer.claims(json!({})));

    let mut forger = Key::new("first");
    forger.header.jwk = Some(forger.public());
    let good = issuer.key.sign(&claims);
    // The first part is {"alg":"none"}.
    let unsigned = format!("eyJhbGciOiJub25lIn0.{}.", good.split('.').nth(1).unwrap());
    for token in [forger.sign(&claims), shared.sign(&claims), unsigned, server.token.clone()] {
        assert_eq!(list(&server, &token).status, 401, "{token}");
    }
    assert_eq!(list(&server, &good).status, 200);
}

#[test]
fn scopes_and_an_audience_can_be_named() {
    let (issuer, mpp) = (Issuer::new(METADATA), Mpp::default());
    let server = issuer.server(&mpp, &["--oauth-scope", "read,write", "--oauth-audience", "api"]);
    for (changes, status) in [
        (json!({ "aud": "api", "scope": "write other read" }), 200),
        (json!({ "aud": "api", "scp": ["read", "write"] }), 200),
        (json!({ "aud": "api", "scope": "read writer" }), 403),
        (json!({ "scope": "read write" }), 401),
    ] {
        let answer = list(&server, &issuer.token(changes));
        assert_eq!(answer.status, status);
        assert_eq!(answer.header("www-authenticate").contains("insufficient_scope"), status == 403);
    }
}

#[test]
fn a_new_key_is_fetched_when_first_seen_and_unknown_keys_do_not_flood_the_issuer() {
    let (issuer, mpp) = (Issuer::new(METADATA), Mpp::default());
    let (server, claims) = (issuer.server(&mpp, &[]), issuer.claims(json!({})));
    let next = Key::new("next");
    issuer.put("/keys", json!({ "keys": [next.public()] }));
    assert_eq!(list(&server, &next.sign(&claims)).status, 200);
    let (withdrawn, asked) = (issuer.key.sign(&claims), issuer.site.requests().len());
    for _ in 0..30 {
        assert_eq!(list(&server, &withdrawn).status, 401);
    }
    assert!(issuer.site.requests().len() < asked + 10);
}

#[test]
fn one_owner_gets_neither_anothers_approval_nor_their_kept_page() {
    let (issuer, site) = (Issuer::new(METADATA), Site::https());
    let (url, mpp) = (long_page(&site), with_rogue(&[&site]));
    let server = issuer.server(&mpp, &["--oauth-owner", "second"]);
    let [first, second] = &mut ["owner", "second"].map(|subject| {
        asking(Protocol::Stateless).http(&server.url, &issuer.token(json!({ "sub": subject })))
    });

    let input = json!({ "do": "count" });
    let state = question(first, "rogue_wreck", &input);
    answer(second, "rogue_wreck", &input, &state, "accept").fails("denied", "another caller");
    answer(first, "rogue_wreck", &input, &state, "accept").data();

    let start = first.call("ghost-browser_read", json!({ "url": url }));
    let next = json!({ "url": url, "offset": start.envelope()["meta"]["next_offset"] });
    for (client, downloads) in [(first, 1), (second, 2)] {
        client.call("ghost-browser_read", next.clone()).data();
        assert_eq!(site.requests().len(), downloads);
    }
    assert!(!format!("{:?}", site.requests()).contains("owner"));
}

#[test]
fn a_server_does_not_start_with_an_issuer_that_it_cannot_trust() {
    let (issuer, mpp) = (Issuer::new(METADATA), Mpp::default());
    let start = |more: &[&str]| {
        let oauth =
            ["serve", "--http", "0", "--oauth-issuer", &issuer.url, "--oauth-owner", "owner"];
        mpp.exec(&[&oauth, more].concat())
    };
    start(&["--public-url", "http://tools.example/mcp"]).fails(2, "needs HTTPS");
    start(&["--oauth-scope", "a\"b"]).fails(2, "scope");
    issuer.put("/keys", json!({ "keys": [] }));
    start(&[]).fails(2, "publishes no");
    issuer.put("/keys", json!({ "keys": "x".repeat(2 << 20) }));
    start(&[]).fails(5, "over the limit");
    issuer.put(METADATA, json!({ "issuer": "other", "jwks_uri": issuer.site.url("/keys") }));
    start(&[]).fails(2, "calls itself");
    mpp.write("config.toml", "");
    start(&[]).fails(1, "certificate");
}
