//! The projects that `mpp new` makes, built outside this checkout.

use std::process::Command;
use std::{env, fs};

use mpp_test_support::{Mpp, Outcome, Site, profile_dir};
use serde_json::json;

use super::shop::manifest;

/// An author who has this machine's Rust toolchain, and shares built dependencies with the others.
pub(super) fn author(sites: &[&Site]) -> Mpp {
    let mut author = Mpp::reaching(sites);
    for (variable, folder) in [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup")] {
        let default = || env::home_dir().unwrap().join(folder).display().to_string();
        author.set_env(variable, env::var(variable).unwrap_or_else(|_| default()));
    }
    for (variable, value) in env::vars() {
        let of_cargo =
            ["CARGO_HTTP_", "CARGO_NET_", "CARGO_REGISTR", "RUSTUP_TOOLCHAIN", "SSL_CERT_"];
        if of_cargo.iter().any(|prefix| variable.starts_with(prefix)) {
            author.set_env(&variable, value);
        }
    }
    author.set_env(
        "CARGO_TARGET_DIR",
        profile_dir().with_file_name("projects").display().to_string(),
    );
    author
}

/// Runs a project's own tests, in its author's environment.
fn passes_its_test(author: &Mpp, project: &str, command: &[&str]) {
    let mpp = author.command(&[]);
    let mut test = Command::new(command[0]);
    test.args(&command[1..]).current_dir(author.home().join(project)).env_clear();
    test.envs(mpp.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let outcome = Outcome::from(test.output().unwrap());
    assert!(outcome.exit == 0 && outcome.stdout.contains("1 passed"), "{outcome:?}");
}

#[test]
fn a_new_rust_project_passes_its_test_and_runs_with_nothing_of_its_installed_namesake() {
    let site = Site::https();
    let author = author(&[&site]);
    author.ok(&["new", "gauge"]);
    passes_its_test(&author, "gauge", &["cargo", "test"]);
    author.write(
        "gauge/src/lib.rs",
        r#"
        #[derive(serde::Deserialize, schemars::JsonSchema)]
        struct Input { url: String }

        fn look(Input { url }: Input) -> mpp_sdk::Result<[Option<String>; 3]> {
            let body = mpp_sdk::http::Request::get(&url)?.send()?.body;
            let last = mpp_sdk::kv::get("last")?.and_then(|last| String::from_utf8(last).ok());
            mpp_sdk::kv::set("last", url.as_bytes())?;
            Ok([String::from_utf8(body).ok(), mpp_sdk::context::setting("port"), last])
        }

        mpp_sdk::export! {
            /// Looks.
            "look": ReadOnly => look,
        }"#,
    );
    let url = site.redirect("/", 302, &site.page("/page", "calm"));
    let run = |target: &str| author.run(target, json!({ "url": url }));
    let ask = |rest: &str| {
        let permissions = format!("[permissions]\nkv = 'private'\n{rest}");
        author.write("gauge/mpp.toml", manifest("gauge@1.0.0", &permissions));
    };
    let hint = || run("./gauge").error(4, "denied")["hint"].as_str().unwrap().to_owned();
    ask("");
    assert!(hint().contains("network = \"fetch-only\""));
    ask("network = 'fetch-only'\n[permissions.network.allowlist]\ndomains = ['tides.example']");
    assert!(hint().contains(&format!("domains = [\"{}\"]", site.host())));
    assert_eq!(site.connections(), 0);

    ask("network = 'fetch-only'\nsecrets.token = { header = 'X-Token' }\n\
         [permissions.network.allowlist]\ndomains = ['localhost']");
    author.key("me");
    author.ok(&["install", &author.ok(&["pack", "./gauge", "--key", "me"]), "--yes"]);
    author.feed(&["secret", "set", "gauge", "token", "--origin", &url], "hunter2").fails(0, "");
    author.configure("[packages.gauge.settings]\nport = 'north'");
    let sent_token = || site.requests().last().unwrap().headers.contains_key("x-token");
    assert_eq!(run("gauge").data(), json!(["calm", "north", null]));
    assert_eq!(run("gauge").data(), json!(["calm", "north", url]));
    assert!(sent_token());

    assert_eq!(run("./gauge/look").data(), json!(["calm", null, null]));
    assert!(!sent_token());
}

const PYTHON_TOOLS: &str = r#"
import random
from mpp_sdk import fetch, kv_get, kv_set, setting

@dataclass
class Page:
    url: str
    sizes: list[Input] | None = None

@tool("read-only")
def look(page: Page) -> list[str | None]:
    body, last = fetch(page.url).body, kv_get("last")
    kv_set("last", page.url.encode())
    return [body.decode(), setting("port"), last and last.decode()]

@tool("read-only")
def dice(page: Page) -> float:
    return random.random()

@tool("additive")
def post(page: Page) -> int:
    return fetch(page.url, "post", {"Content-Type": "text/plain"}, page.sizes[0].text.encode()).status
"#;

#[test]
#[ignore = "needs componentize-py and pytest"]
fn a_new_python_project_passes_its_test_and_runs_behind_the_gate() {
    let site = Site::https();
    let author = Mpp::reaching(&[&site]);
    author.ok(&["new", "gauge", "--lang", "python"]);
    passes_its_test(&author, "gauge", &["pytest"]);

    // Each build compiles a whole interpreter, so this test makes one.
    let template = fs::read_to_string(author.home().join("gauge/tool.py")).unwrap();
    author.write("gauge/tool.py", template + PYTHON_TOOLS);
    let asks = "[permissions]\nkv = 'private'\nnetwork = 'fetch-only'\n\
                [permissions.network.allowlist]\ndomains = ['localhost']";
    author.write("gauge/mpp.toml", manifest("gauge@1.0.0", asks));
    author.key("me");
    author.ok(&["install", &author.ok(&["pack", "gauge", "--key", "me"]), "--yes"]);
    author.configure("[packages.gauge.settings]\nport = 'north'");

    assert_eq!(
        author.run("gauge", json!({ "text": "high and low" })).data(),
        json!({ "words": 3 })
    );
    for input in [json!({ "text": " " }), json!({ "text": 3 })] {
        author.run("gauge", input).error(2, "invalid_input");
    }
    let url = site.redirect("/", 302, &site.page("/page", "calm"));
    for last in [None, Some(&url)] {
        assert_eq!(
            author.run("gauge/look", json!({ "url": url })).data(),
            json!(["calm", "north", last])
        );
    }
    let elsewhere = Site::https();
    author.run("gauge/look", json!({ "url": elsewhere.url("/") })).error(4, "denied");
    assert_eq!(elsewhere.connections(), 0);

    let (url, text) = (site.url("/missing"), "wave ".repeat(30_000));
    assert_eq!(
        author.run("gauge/post", json!({ "url": url, "sizes": [{ "text": text }] })).data(),
        404
    );
    assert!(site.requests().last().unwrap().body == text);
    let error = author.run("gauge/post", json!({ "url": url })).error(1, "tool_error");
    assert!(error["message"].as_str().unwrap().contains("TypeError"), "{error}");

    let roll = || author.run("gauge/dice", json!({ "url": "" })).data();
    assert_ne!(roll(), roll());

    // A trial run uses that build, until a source changes.
    let built = || {
        fs::metadata(author.home().join("gauge/build/component.wasm")).unwrap().modified().unwrap()
    };
    let (before, input) = (built(), json!({ "text": "ebb" }));
    assert_eq!(author.run("./gauge", input.clone()).data(), json!({ "words": 1 }));
    assert_eq!(built(), before);
    author.write("gauge/tool.py", "not Python");
    author.run("./gauge", input).error(2, "invalid_input");
}
