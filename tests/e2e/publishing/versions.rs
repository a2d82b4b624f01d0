//! Publishing to a static registry, and choosing from it.

use std::fs;
use std::time::{Duration, SystemTime};

use mpp_test_support::{Mpp, Proxy, Site};

use super::shop::{Shop, files_under, running};

#[test]
fn a_name_a_version_or_a_range_chooses_a_release() {
    let shop = Shop::with(&["tides@1.10.0", "tides@2.0.0", "tides@1.9.0", "tides@3.0.0-rc.1"]);
    let user = shop.user(&[]);
    for (request, version) in [
        ("tides", "2.0.0"),
        ("tides@^1.2", "1.10.0"),
        ("tides@1.9.0", "1.9.0"),
        ("tides@3.0.0-rc.1", "3.0.0-rc.1"),
    ] {
        user.ok(&["install", request]);
        assert_eq!(running(&user, "tides"), version);
    }
    user.exec(&["install", "tides@4"]).fails(2, "name one of these: 3.0.0-rc.1, 2.0.0, 1.10.0");
    user.exec(&["install", "tides@soon"]).fails(2, "not a version or a range");
    user.exec(&["install", "waves"]).fails(2, "mpp search");
}

#[test]
fn an_update_stays_within_the_range_that_was_asked_for() {
    let shop = Shop::with(&["tides@1.0.0"]);
    let (held, free) = (shop.user(&["tides@^1"]), shop.user(&["tides@1.0.0"]));
    ["tides@1.1.0", "tides@2.0.0"].iter().for_each(|release| shop.publish(release, "", "author"));
    assert_eq!(held.ok(&["update", "--check"]), "tides@1.1.0");
    assert_eq!(running(&held, "tides"), "1.0.0");
    for (user, version) in [(&held, "1.1.0"), (&free, "2.0.0")] {
        user.ok(&["update"]);
        assert_eq!(running(user, "tides"), version);
        user.exec(&["update", "tides"]).fails(0, "nothing newer");
    }
    held.exec(&["update", "waves"]).fails(2, "not installed");
}

#[test]
fn an_update_that_asks_for_more_needs_a_yes_and_holds_up_no_other() {
    let shop = Shop::with(&["tides@1.0.0", "waves@1.0.0"]);
    let user = shop.user(&["tides", "waves"]);
    shop.publish("tides@1.1.0", "[permissions]\nkv = 'private'", "author");
    shop.publish("waves@1.1.0", "", "author");
    user.exec(&["update"]).fails(4, "mpp update --yes");
    assert_eq!([running(&user, "tides"), running(&user, "waves")], ["1.0.0", "1.1.0"]);
    user.ok(&["update", "--yes"]);
    assert_eq!(running(&user, "tides"), "1.1.0");
}

#[test]
fn a_yanked_version_keeps_running_but_is_not_offered() {
    let shop = Shop::with(&["tides@1.0.0", "tides@1.1.0"]);
    let early = shop.user(&["tides"]);
    shop.edit(&["yank", "tides@1.1.0"]);
    early.ok(&["update"]);
    assert_eq!(running(&early, "tides"), "1.1.0");

    let late = shop.user(&["tides"]);
    assert_eq!(running(&late, "tides"), "1.0.0");
    late.exec(&["install", "tides@1.1.0"]).fails(2, "tides@1.1.0 is yanked");
    shop.edit(&["yank", "tides@1.1.0", "--undo"]);
    late.ok(&["update"]);
    assert_eq!(running(&late, "tides"), "1.1.0");
}

#[test]
fn a_published_version_never_changes() {
    let shop = Shop::with(&["tides@1.0.0"]);
    let original = fs::read(shop.file("tides@1.0.0")).unwrap();
    shop.edit(&["yank", "tides@1.0.0"]);
    for release in ["tides@1.0.0", "tides@1.0.0+again"] {
        shop.offer(&shop.pack(release, "description = 'new'", "author")).fails(2, "never changes");
    }
    assert_eq!(fs::read(shop.file("tides@1.0.0")).unwrap(), original);

    fs::remove_file(shop.file("tides@1.0.0")).unwrap();
    shop.publish("tides@1.0.0", "", "author");
    assert_eq!(fs::read(shop.file("tides@1.0.0")).unwrap(), original);
    shop.user(&[]).exec(&["install", "tides"]).fails(2, "yanked");
}

#[test]
fn a_refused_command_leaves_the_index_as_it_was() {
    let shop = Shop::with(&["tides@1.0.0"]);
    let index = || fs::read(shop.path().join("index.json")).unwrap();
    let (before, operator) = (index(), &shop.operator);
    let (good, foreign) =
        (shop.pack("waves@1.0.0", "", "author"), shop.pack("tides@2.0.0", "", "stranger"));
    operator
        .exec(&["publish", &good, &foreign, "--to", "registry", "--key", "registry"])
        .fails(3, "the name belongs to");
    operator.exec(&["publish", &good, "--to", "registry", "--key", "author"]).fails(3, "signed by");
    operator
        .exec(&["publish", &good, "--to", "elsewhere", "--key", "registry"])
        .fails(2, "registry init");
    operator.exec(&["registry", "init", "registry", "--key", "registry"]).fails(2, "already");
    operator
        .exec(&["yank", "tides@9.0.0", "--in", "registry", "--key", "registry"])
        .fails(2, "not in this registry");
    assert_eq!(index(), before);
}

#[test]
fn publishers_at_once_lose_nothing() {
    let shop = Shop::new();
    let releases: Vec<_> = (0..12).map(|n| format!("tool{}@1.0.{n}", n % 3)).collect();
    let files: Vec<_> = releases.iter().map(|release| shop.pack(release, "", "author")).collect();
    std::thread::scope(|scope| {
        for file in &files {
            scope.spawn(|| shop.offer(file).fails(0, ""));
        }
    });
    shop.user(&releases.iter().map(String::as_str).collect::<Vec<_>>());
}

#[test]
fn a_replaced_shard_stays_for_a_day() {
    let shop = Shop::with(&["tides@1.0.0"]);
    let shards = || files_under(&shop.path().join("shards"));
    let age = || {
        for shard in shards() {
            let then = SystemTime::now() - Duration::from_hours(25);
            fs::File::open(shard).unwrap().set_modified(then).unwrap();
        }
    };
    age();
    shop.publish("tides@1.1.0", "", "author");
    assert_eq!(shards().len(), 2);
    age();
    shop.refresh(&[]);
    assert_eq!(shards().len(), 1);
    shop.user(&["tides@1.1.0"]);
}

#[test]
fn search_matches_every_word_and_prints_descriptions_as_text() {
    let shop = Shop::with(&["gone@1.0.0", "tides@1.0.0"]);
    shop.publish("almanac@1.0.0", r#"description = "Moon and TIDES\u001b[2J\nforged""#, "author");
    shop.edit(&["yank", "gone@1.0.0"]);
    let user = shop.user(&[]);
    let names = |words: &[&str]| {
        let lines = user.ok(&[&["search"], words].concat());
        assert!(!lines.contains('\x1b'));
        lines.lines().map(|line| line.split(' ').next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(names(&["Tides"]), ["tides", "almanac"]);
    assert_eq!(names(&["tides", "moon"]), ["almanac"]);
    assert_eq!(names(&["ghost"]), ["ghost-browser"]);
    assert!(names(&["gone"]).is_empty());
    let hit = user.exec(&["search", "almanac", "--json"]).json()[0].take();
    assert_eq!((&hit["registry"], &hit["permissions"]["fs"]), (&"team".into(), &"deny".into()));
}

#[test]
fn an_install_reads_one_shard_through_the_owners_proxy_and_authority() {
    let shop = Shop::with(&["almanac@1.0.0", "tides@1.0.0+b7", "waves@1.0.0"]);
    let (site, proxy, user) = (Site::http2(), Proxy::start(), Mpp::default());
    let url = shop.host(&site);
    user.configure(&format!("proxy = '{}'", proxy.url()));
    shop.join(&user, "team", Some(&url)).fails(0, "");
    user.ok(&["install", "tides"]);
    assert_eq!(running(&user, "tides"), "1.0.0+b7");
    assert_eq!(proxy.requests().len(), site.connections());

    let shards_read = || site.requests().iter().filter(|it| it.path.contains("/shards/")).count();
    assert_eq!(shards_read(), 1);
    for _ in 0..2 {
        user.ok(&["search"]);
        assert_eq!(shards_read(), 3);
    }

    user.write("config.toml", "");
    user.exec(&["update"]).fails(1, "ca_files");
}

#[test]
fn a_name_belongs_to_the_registry_that_it_came_from() {
    let (first, second) = (Shop::with(&["tides@1.0.0"]), Shop::new());
    second.offer(&first.pack("tides@9.0.0", "", "author")).fails(0, "");
    let user = first.user(&["tides"]);
    second.join(&user, "other", None).fails(0, "");
    for command in [&["update"][..], &["install", "tides"]] {
        user.ok(command);
        assert_eq!(running(&user, "tides"), "1.0.0");
    }
    user.exec(&["install", "tides", "--registry", "other"]).fails(3, "belongs to registry team");

    // Nor does another take the name by taking the registry's.
    second.join(&user, "team", None).fails(3, "belongs to another registry");
    user.ok(&["registry", "remove", "team"]);
    second.join(&user, "team", None).fails(3, "belongs to another registry");
    user.exec(&["update"]).fails(0, "which was removed");
    assert_eq!(running(&user, "tides"), "1.0.0");
    first.join(&user, "team", None).fails(0, "");

    user.ok(&["uninstall", "tides", "--purge"]);
    user.exec(&["install", "tides"]).fails(2, "is in the registries other and team");
    user.ok(&["install", "tides", "--registry", "other"]);
    assert_eq!(running(&user, "tides"), "9.0.0");
}

#[test]
fn a_registry_that_cannot_be_read_does_not_cede_its_names() {
    let (first, second) = (Shop::with(&["tides@1.0.0"]), Shop::with(&["tides@9.0.0"]));
    let user = first.user(&[]);
    second.join(&user, "other", None).fails(0, "");
    fs::remove_file(first.path().join("index.json")).unwrap();
    user.exec(&["install", "tides"]).fails(2, "registry team");
}

#[test]
fn a_registry_never_supplies_a_builtins_name() {
    let user = Shop::with(&["ghost-browser@9.0.0"]).operator;
    user.ok(&["registry", "add", "team", "registry", "--trust", "keys/registry.pub"]);
    assert_eq!(user.ok(&["install", "ghost-browser"]), "Installed ghost-browser@0.2.1");
    user.exec(&["install", "ghost-browser", "--registry", "team", "--replace", "--yes"])
        .fails(3, "built-in");
    assert!(!user.ok(&["search", "ghost-browser"]).contains("9.0.0"));
}
