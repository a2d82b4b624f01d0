//! The packages in the binary.

use std::fs;

use mpp_runtime::Runtime;
use mpp_test_support::{Mpp, repository};

use crate::hosted::builder;

/// With `MPP_UPDATE_TOOLS=1`, it rewrites the files that differ.
#[tokio::test]
async fn each_tools_json_is_what_its_component_describes() {
    let (runtime, mut stale) = (builder().build(), Vec::new());
    for package in Runtime::builtins() {
        let package = package.unwrap();
        let described = runtime.describe(&package.component().unwrap()).await.unwrap();
        if described != package.info().tools {
            let path = repository().join(format!("tools/{}/tools.json", package.info().name()));
            if std::env::var_os("MPP_UPDATE_TOOLS").is_some() {
                fs::write(&path, serde_json::to_string_pretty(&described).unwrap() + "\n").unwrap();
            }
            stale.push(path);
        }
    }
    assert!(stale.is_empty(), "run this test with MPP_UPDATE_TOOLS=1 to rewrite {stale:?}");
}

#[test]
fn only_ghost_browser_is_on_from_the_start() {
    let mpp = Mpp::default();
    let listed = mpp.ok(&["list"]);
    assert!(listed.starts_with("ghost-browser  0.2.1  built-in") && listed.lines().count() == 1);
    assert!(mpp.ok(&["verify", "ghost-browser"]).lines().nth(3).unwrap().contains("by its digest"));
    mpp.exec(&["install", "ghost-browser@9.0.0"]).fails(2, "0.2.1");
}
