//! The `files` package.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use mpp_runtime::{Call, Verdict};
use mpp_test_support::{Mpp, Outcome};
use serde_json::{Value, json};

use crate::folders::Approved;
use crate::hosted::builder;

fn installed() -> Approved {
    let work = Approved::to("files");
    work.mpp.ok(&["install", "files", "--yes"]);
    work
}

fn call(work: &Approved, tool: &str, input: Value) -> Outcome {
    work.mpp.run(&format!("files/{tool}"), input)
}

/// One field of each row, joined by spaces.
fn column(rows: &Value, field: &str) -> String {
    let cells = rows.as_array().unwrap().iter().map(|row| row[field].as_str().unwrap());
    cells.collect::<Vec<_>>().join(" ")
}

fn tree() -> Approved {
    let work = installed();
    work.put(".gitignore", "built/\n*.log\n");
    work.put("src/a.rs", "one\r\nTide high\r\nthree\r\n");
    work.put("src/run.log", "tide");
    work.put("built/b.rs", "tide");
    work.put("image.bin", "tide\0");
    work.put("notes.md", "low tide (a.m.)\n");
    work
}

#[test]
fn installing_warns_of_the_way_out_and_it_sees_nothing_until_told() {
    let mpp = Mpp::default();
    let told = mpp.exec(&["install", "files", "--yes"]).stderr;
    assert!(told.contains("through a network tool") && told.contains("allow = ["), "{told}");
    let hint = mpp.run("files/list", json!({})).error(4, "denied")["hint"].take();
    assert!(hint.as_str().unwrap().contains("[packages.files]\nfolders ="));
}

#[test]
fn read_gives_text_or_names_why_not() {
    let work = tree();
    let data =
        call(&work, "read", json!({ "path": "work/src/a.rs", "line": 2, "lines": 1 })).data();
    assert_eq!(data, json!({ "content": "Tide high\n", "total_lines": 3 }));
    fs::File::create(work.path("huge")).unwrap().set_len(1 << 30).unwrap();
    for (path, exit, code) in [
        ("/work/image.bin", 1, "unsupported_content"),
        ("/work/huge", 1, "file_too_large"),
        ("/work/src", 2, "invalid_input"),
        ("/work/none", 2, "not_found"),
        ("/etc/passwd", 2, "not_found"),
    ] {
        call(&work, "read", json!({ "path": path })).error(exit, code);
    }
}

#[tokio::test]
async fn results_stay_inside_a_budget_and_the_parts_add_up() {
    let (work, text) = (installed(), "é\"\u{1}line\n".repeat(400) + &"\\".repeat(3000));
    work.put("a", &text);
    let runtime = builder().home(work.mpp.home()).build();
    let within = |tool, input: Value| runtime.call(Call::new(tool, input.to_string()).budget(2000));
    let (mut whole, mut offset) = (String::new(), Some(json!(0)));
    while let Some(start) = offset {
        let part = within("files/read", json!({ "path": "/work/a", "offset": start })).await;
        whole += part.data::<Value>().unwrap()["content"].as_str().unwrap();
        offset = part.meta.get("next_offset").cloned();
    }
    assert_eq!(whole, text);
    let found = within("files/search", json!({ "pattern": "line" })).await;
    assert_eq!(found.data::<Value>().unwrap()["truncated"], true);
}

#[test]
fn list_leaves_out_what_is_hidden_or_ignored() {
    let work = tree();
    for (input, expected) in [
        (json!({}), "/work"),
        (json!({ "path": "/work" }), "/work/image.bin /work/notes.md /work/src"),
        (json!({ "path": "/work/src" }), "/work/src/a.rs"),
        (json!({ "path": "/work/src", "all": true }), "/work/src/a.rs /work/src/run.log"),
        (json!({ "glob": "*.{rs,log}" }), "/work/src/a.rs"),
        (json!({ "path": "/work", "limit": 1 }), "/work/image.bin"),
    ] {
        let data = call(&work, "list", input.clone()).data();
        assert_eq!(column(&data["entries"], "path"), expected, "{input}");
        assert_eq!(data["truncated"], input["limit"] == 1, "{input}");
    }
}

#[test]
fn search_finds_what_ripgrep_would() {
    let work = tree();
    work.ways_out();
    for (input, expected) in [
        (json!({ "pattern": "tide|secret" }), "low tide (a.m.)"),
        (json!({ "pattern": "tide", "ignore_case": true }), "low tide (a.m.) Tide high"),
        (json!({ "pattern": "tide", "all": true, "glob": "!*.md" }), "tide tide"),
        (json!({ "pattern": "^Tide high$", "context": 1 }), "one Tide high three"),
        (json!({ "pattern": "(a.", "literal": true, "path": "/work/notes.md" }), "low tide (a.m.)"),
    ] {
        assert_eq!(
            column(&call(&work, "search", input.clone()).data()["matches"], "text"),
            expected,
            "{input}"
        );
    }
    work.put("long", format!("\n{0}needle{0}", "x".repeat(100_000)));
    let found = call(&work, "search", json!({ "pattern": "needle" })).data()["matches"][0].take();
    let text = found["text"].as_str().unwrap();
    assert!(found["line"] == 2 && text.contains("needle") && text.len() < 500, "{found}");
    call(&work, "search", json!({ "pattern": "(" })).error(2, "invalid_input");
}

#[test]
fn write_replaces_whole_and_keeps_the_mode_the_form_and_a_link() {
    let work = installed();
    let file = work.put("run.cmd", "\u{feff}old\r\n");
    fs::set_permissions(&file, Permissions::from_mode(0o770)).unwrap();
    symlink("run.cmd", work.path("link")).unwrap();
    let reader = fs::File::open(&file).unwrap();

    call(&work, "write", json!({ "path": "/work/link", "content": "a\nb\r\n" })).data();
    assert_eq!(work.get("run.cmd"), "\u{feff}a\r\nb\r\n");
    assert_eq!(file.metadata().unwrap().mode() & 0o777, 0o770);
    assert_eq!(std::io::read_to_string(reader).unwrap(), "\u{feff}old\r\n");

    call(&work, "write", json!({ "path": "/work/new/deep/a", "content": "a\r\nb\n" })).data();
    assert_eq!(work.get("new/deep/a"), "a\r\nb\n");
    assert_eq!(fs::read_dir(work.path("")).unwrap().count(), 3);

    fs::set_permissions(&file, Permissions::from_mode(0o444)).unwrap();
    call(&work, "write", json!({ "path": "/work/run.cmd", "content": "" })).fails(2, "read-only");
    call(&work, "write", json!({ "path": "/work/new", "content": "" })).fails(2, "not a file");
    work.mpp.configure("[limits]\nwritten = '1KB'");
    call(&work, "write", json!({ "path": "/work/more", "content": "" })).error(5, "too_large");
}

#[test]
fn no_tool_leaves_the_folder() {
    let work = installed();
    for path in work.ways_out() {
        call(&work, "read", json!({ "path": path })).error(4, "denied");
        call(&work, "search", json!({ "path": path, "pattern": "s" })).error(4, "denied");
        call(&work, "write", json!({ "path": path, "content": "" })).error(4, "denied");
    }
    call(&work, "write", json!({ "path": "/work/up/new", "content": "" })).error(4, "denied");
    assert!(work.get("../outside") == "secret" && !work.path("../new").exists());
}

#[test]
fn a_patch_applies_whole_or_changes_nothing() {
    let (work, old) = (installed(), "one\r\ntwo\r\ntwo\r\n");
    let edit = |old: &str| json!({ "old": old, "new": "2" });
    for (mut input, expected) in [
        (json!({ "edits": [edit("one\ntwo")] }), "2\r\ntwo\r\n"),
        (json!({ "edits": [{ "old": "two", "new": "2", "all": true }] }), "one\r\n2\r\n2\r\n"),
        (json!({ "diff": "--- a\n+++ b\n@@ -1,2 +1,2 @@\n-one\n+1\n two" }), "1\r\ntwo\r\ntwo\r\n"),
        (json!({ "edits": [edit("one"), edit("three")] }), old),
        (json!({ "edits": [edit("two")] }), old),
        (json!({ "diff": "@@ -1 +1 @@\n-one\n+1\n@@ -3 +3 @@\n-three\n+3\n" }), old),
        (json!({ "diff": "-one\n+1\n" }), old),
        (json!({}), old),
    ] {
        work.put("a", old);
        input["path"] = "/work/a".into();
        assert_eq!(call(&work, "patch", input.clone()).exit == 0, expected != old, "{input}");
        assert_eq!(work.get("a"), expected, "{input}");
    }
}

#[tokio::test]
async fn patches_at_once_lose_no_edit() {
    let (work, letters) = (installed(), "abcdefghijkl");
    work.put("a", letters);
    let runtime = builder().home(work.mpp.home()).approver(Verdict::Approved).build();
    let patch = |letter: char| {
        let edits = json!([{ "old": letter, "new": letter.to_ascii_uppercase() }]);
        runtime.call(Call::new(
            "files/patch",
            json!({ "path": "/work/a", "edits": edits }).to_string(),
        ))
    };
    for patched in futures::future::join_all(letters.chars().map(patch)).await {
        patched.result.unwrap();
    }
    assert_eq!(work.get("a"), letters.to_uppercase());
}
