//! A package's own store. CI runs these on PostgreSQL too.

use mpp_test_support::{Mpp, Outcome, manifest};
use serde_json::json;

const PRIVATE: &str = "[permissions]\nkv = 'private'";

fn keeper() -> Mpp {
    let mpp = Mpp::default().with_database();
    mpp.install("keeper", &manifest("keeper", PRIVATE));
    mpp
}

fn keep(mpp: &Mpp, package: &str, action: &str, key: &str, n: usize) -> Outcome {
    mpp.run(package, json!({ "do": action, "key": key, "n": n }))
}

#[test]
fn processes_that_race_lose_no_swap() {
    let mpp = keeper();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| keep(&mpp, "keeper", "count", "total", 25).data());
        }
    });
    assert_eq!(keep(&mpp, "keeper", "count", "total", 0).data(), 100);
}

#[test]
fn a_store_belongs_to_one_name_and_key_and_needs_the_permission() {
    let mpp = keeper();
    let total = |package| keep(&mpp, package, "count", "total", 1);
    mpp.install("keeper", &manifest("sibling", PRIVATE)).install("keeper", &manifest("bare", ""));
    total("bare").error(4, "denied");
    assert!(!mpp.home().join("state.sqlite").exists());
    assert_eq!(["keeper", "keeper", "sibling"].map(|package| total(package).data()), [1, 2, 1]);

    mpp.ok(&["kv", "clear", "sibling"]);
    assert_eq!(["keeper", "sibling"].map(|package| total(package).data()), [3, 1]);
    mpp.ok(&["uninstall", "keeper", "--purge"]);
    mpp.ok(&["install", &mpp.pack("keeper", &manifest("keeper", PRIVATE), "other"), "--yes"]);
    assert_eq!(total("keeper").data(), 1);
}

#[test]
fn a_store_has_a_quota_and_lists_keys_by_their_exact_prefix() {
    let mpp = keeper();
    let fill = |key: &str, bytes| keep(&mpp, "keeper", "fill", key, bytes);
    fill("large", (1 << 20) + 1).error(5, "too_large");
    for number in 0..15 {
        fill(&format!("a%{number:02}"), 1 << 20).data();
    }
    fill("ab1", 1 << 20).error(5, "too_large");
    keep(&mpp, "keeper", "remove", "a%12", 0).data();
    fill("ab1", 1 << 20).data();
    assert_eq!(
        keep(&mpp, "keeper", "keys", "a%1", 0).data(),
        json!(["a%10", "a%11", "a%13", "a%14"])
    );
}
