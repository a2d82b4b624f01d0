//! `mpp connect`, on files as their owners keep them.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Stdio};

use mpp_runtime::core::text::from_toml;
use mpp_test_support::Mpp;
use serde_json::{Value, json};

const CURSOR: &str = ".cursor/mcp.json";
const CODEX: &str = ".codex/config.toml";
const APPLICATIONS: &str =
    if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" };

fn read(mpp: &Mpp, file: &str) -> String {
    fs::read_to_string(mpp.home().join(file)).unwrap()
}

fn parse(mpp: &Mpp, file: &str) -> Value {
    let text = read(mpp, file);
    if file.ends_with(".toml") { from_toml(&text).unwrap() } else { text.parse().unwrap() }
}

fn files_beside(mpp: &Mpp, file: &str) -> usize {
    fs::read_dir(mpp.home().join(file).parent().unwrap()).unwrap().count() - 1
}

/// Asserts that `after` is `before` with one run of text put into it.
#[track_caller]
fn assert_only_grew(before: &str, after: &str) {
    let same = before.bytes().zip(after.bytes()).take_while(|(old, new)| old == new).count();
    assert!(after.len() > before.len() && after.ends_with(&before[same..]), "{after}");
}

#[test]
fn each_client_gets_its_own_file_and_form() {
    let desktop = format!("{APPLICATIONS}/Claude/claude_desktop_config.json");
    let vscode = format!("{APPLICATIONS}/Code/User/mcp.json");
    for (client, file, key, typed) in [
        ("claude", ".claude.json", "mcpServers", true),
        ("claude-desktop", &desktop, "mcpServers", false),
        ("codex", CODEX, "mcp_servers", false),
        ("Cursor", CURSOR, "mcpServers", true),
        ("vscode", &vscode, "servers", true),
    ] {
        let mpp = Mpp::default();
        mpp.ok(&["connect", client]);
        let mut entry = json!({
            "command": Mpp::binary().canonicalize().unwrap(),
            "args": ["serve"],
            "env": { "MPP_HOME": mpp.home(), "MPP_CACHE": Mpp::cache() },
        });
        if typed {
            entry["type"] = "stdio".into();
        }
        assert_eq!(parse(&mpp, file), json!({ key: { "mpp": entry } }));
    }
}

#[test]
fn the_entry_starts_a_server_with_nothing_else_in_its_environment() {
    let mpp = Mpp::default();
    mpp.ok(&["connect", "cursor", "--", "--only", "ghost-browser/read"]);
    let entry = parse(&mpp, CURSOR)["mcpServers"]["mpp"].take();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let mut server = Command::new(text(&entry["command"]))
        .args(entry["args"].as_array().unwrap().iter().map(text))
        .env_clear()
        .envs(entry["env"].as_object().unwrap().iter().map(|(name, value)| (name, text(value))))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let client = json!({ "name": "test", "version": "1" });
    let params =
        json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
    let hello = json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params });
    writeln!(server.stdin.as_ref().unwrap(), "{hello}").unwrap();
    let answer = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(answer.parse::<Value>().unwrap()["result"]["capabilities"]["tools"].is_object());
    server.wait().unwrap();
}

#[test]
fn comments_layout_line_ends_and_a_byte_order_mark_stay() {
    let json = "// Mine.\n{\n\t\"big\": 1e400,\n\t\"mcpServers\": {\n\t\t/* Old. */\n\t\t\"other\": {\"command\":\"caf\\u00e9\"}, // Keep.\n\t},\n}\n";
    let toml = "# Mine.\nmodel='x'   # Keep.\n\n[mcp_servers.other]\ncommand = \"o\"\n\n[tui]\ntext = '''\na\n'''\n";
    for (client, file, text) in [("cursor", CURSOR, json), ("codex", CODEX, toml)] {
        for (before, end) in
            [(text.into(), "\n"), (format!("\u{feff}{}", text.replace('\n', "\r\n")), "\r\n")]
        {
            let mpp = Mpp::default();
            mpp.write(file, &before);
            mpp.ok(&["connect", client]);
            let after = read(&mpp, file);
            assert_only_grew(&before, &after);
            assert!(!after.replace(end, "").contains(['\r', '\n']), "{after:?}");
            assert_eq!(read(&mpp, &format!("{file}.mpp-backup")), before);
        }
    }
}

#[test]
fn an_empty_file_and_each_way_to_write_a_toml_table_take_the_server() {
    for (client, file, text, key) in [
        ("cursor", CURSOR, "", "mcpServers"),
        ("cursor", CURSOR, "{}", "mcpServers"),
        ("codex", CODEX, "mcp_servers = { other = { command = 'o' } }", "mcp_servers"),
        ("codex", CODEX, "mcp_servers.other.command = 'o'", "mcp_servers"),
        ("codex", CODEX, "[mcp_servers]\nmpp = { args = ['serve'] } # Old.", "mcp_servers"),
    ] {
        let mpp = Mpp::default();
        mpp.write(file, text);
        mpp.ok(&["connect", client]);
        assert!(parse(&mpp, file)[key]["mpp"]["env"]["MPP_HOME"].is_string(), "{text}");
    }
}

#[test]
fn connecting_again_mends_the_path_and_keeps_the_owners_limits() {
    let mpp = Mpp::default();
    let old = json!({ "command": "/gone", "args": ["serve", "--only", "a"], "env": { "A": "1" } });
    mpp.write(CURSOR, json!({ "mcpServers": { "mpp": old } }).to_string());
    mpp.ok(&["connect", "cursor"]);
    let entry = &parse(&mpp, CURSOR)["mcpServers"]["mpp"];
    assert_eq!((&entry["args"], &entry["env"]["A"]), (&old["args"], &old["env"]["A"]));
    assert_ne!(entry["command"], old["command"]);

    mpp.exec(&["connect", "cursor"]).fails(0, "already has mpp");
    assert_eq!(files_beside(&mpp, CURSOR), 1);
    mpp.ok(&["connect", "cursor", "--", "--only", "b"]);
    assert_eq!(parse(&mpp, CURSOR)["mcpServers"]["mpp"]["args"], json!(["serve", "--only", "b"]));
    assert!(read(&mpp, &format!("{CURSOR}.mpp-backup")).contains("/gone"));
    assert_eq!(files_beside(&mpp, CURSOR), 2);
}

#[test]
fn a_dry_run_shows_the_entry_alone_and_writes_nothing() {
    let (mpp, before) = (Mpp::default(), "token = 'hunter2'\n");
    mpp.write(CODEX, before);
    let shown = mpp.ok(&["connect", "codex", "--dry-run"]);
    assert!(shown.starts_with("[mcp_servers.mpp]") && !shown.contains("hunter2"), "{shown}");
    assert_eq!((&*read(&mpp, CODEX), files_beside(&mpp, CODEX)), (before, 0));
    mpp.ok(&["connect", "cursor", "--dry-run"]);
    assert!(!mpp.home().join(".cursor").exists());
}

#[test]
fn a_file_that_cannot_take_the_server_is_left_alone_and_not_quoted() {
    for (client, file, text, words) in [
        ("cursor", CURSOR, "{\n\"token\": \"hunter2\" \"a\": 1}", "line 2"),
        ("cursor", CURSOR, "[]", "the file should hold keys"),
        ("cursor", CURSOR, r#"{"mcpServers": []}"#, "mcpServers should hold keys"),
        ("cursor", CURSOR, r#"{"mcpServers": {}, "mcpServers": {}}"#, "appears twice"),
        ("cursor", CURSOR, r#"{"mcpServers": {"mpp": {"url": "hunter2"}}}"#, "another server"),
        ("codex", CODEX, "a = 1\ntoken = \"hunter2", "line 2"),
    ] {
        let mpp = Mpp::default();
        mpp.write(file, text);
        let outcome = mpp.exec(&["connect", client]);
        outcome.fails(2, words);
        assert!(!outcome.stderr.contains("hunter2"), "{outcome:?}");
        assert_eq!((&*read(&mpp, file), files_beside(&mpp, file)), (text, 0));
    }
}

#[test]
fn what_would_not_start_is_refused() {
    let mut mpp = Mpp::default();
    mpp.exec(&["connect", "cursor", "--", "--olny", "a"]).fails(2, "--olny");
    mpp.exec(&["connect", "cursor", "--", "--http"]).fails(2, "cannot use --http");
    mpp.set_env("MPP_HOME", "/${env:TOKEN}").exec(&["connect", "cursor"]).fails(2, "has ${ in it");
    assert!(!mpp.home().join(".cursor").exists());
}

#[test]
fn a_link_stays_a_link_and_the_file_keeps_its_permissions() {
    let mpp = Mpp::default();
    let (real, link) = (mpp.write("dotfiles/mcp.json", "{}"), mpp.home().join("link.json"));
    symlink(&real, &link).unwrap();
    let connect = || mpp.exec(&["connect", "vscode", "--file", "link.json"]);
    fs::set_permissions(&real, Permissions::from_mode(0o440)).unwrap();
    connect().fails(1, "is read-only");
    fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
    connect().fails(0, "Added mpp");

    assert!(link.is_symlink() && parse(&mpp, "dotfiles/mcp.json")["servers"]["mpp"].is_object());
    let mode = |name: &str| mpp.home().join(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("link.json"), mode("link.json.mpp-backup")), (0o640, 0o600));
}

#[test]
fn a_clients_own_variable_moves_its_file() {
    for (client, variable, file) in [
        ("claude", "CLAUDE_CONFIG_DIR", "moved/.claude.json"),
        ("codex", "CODEX_HOME", "moved/config.toml"),
    ] {
        let mut mpp = Mpp::default();
        let folder = mpp.home().join("moved").display().to_string();
        mpp.set_env(variable, folder).ok(&["connect", client]);
        assert!(read(&mpp, file).contains("serve"));
    }
}

#[test]
fn bash_completes_commands_and_clients() {
    let script = Mpp::default().ok(&["completions", "bash"]);
    let ask = r#"
        complete_words() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _mpp mpp "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}"; }
        complete_words mpp doc
        complete_words mpp connect cur"#;
    let output = Command::new("bash").args(["-c", &(script + ask)]).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "doctor\ncursor\n");
}
