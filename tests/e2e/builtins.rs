//! The packages in the binary.

use mpp_runtime::Runtime;
use mpp_test_support::Mpp;

use crate::hosted::builder;

#[tokio::test]
async fn each_tools_json_is_what_its_component_describes() {
    let runtime = builder().build();
    for package in Runtime::builtins() {
        let package = package.unwrap();
        let described = runtime.describe(&package.component().unwrap()).await.unwrap();
        assert_eq!(described, package.info().tools, "{}", package.info());
    }
}

#[test]
fn only_ghost_browser_is_on_from_the_start() {
    let mpp = Mpp::default();
    let listed = mpp.ok(&["list"]);
    assert!(listed.starts_with("ghost-browser  0.2.1  built-in") && listed.lines().count() == 1);
    assert!(mpp.ok(&["verify", "ghost-browser"]).lines().nth(3).unwrap().contains("by its digest"));
    mpp.exec(&["install", "ghost-browser@9.0.0"]).fails(2, "0.2.1");
}
