//! `mpp job` and `mpp daemon`. CI runs these on PostgreSQL too.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::time::Duration;

use mpp_jobs::{Jobs, State, Work};
use mpp_test_support::{Mpp, Running, Site, eventually, reply};
use serde_json::{Value, json};

use crate::hosted::builder;
use crate::serve::with_rogue;

/// A worker that is ready. Dropping it kills it, as a crash would.
pub(crate) fn daemon(mpp: &Mpp, name: &str) -> Running {
    let arguments = ["daemon", "start", "--foreground", "--name", name, "--grace", "100ms"];
    let mut daemon = Running::start(mpp.command(&arguments).stderr(std::process::Stdio::inherit()));
    BufReader::new(daemon.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    daemon
}

fn user(site: &Site) -> Mpp {
    with_rogue(&[site]).with_database()
}

fn submit(mpp: &Mpp, tool: &str, url: &str) -> String {
    let input = json!({ "do": "http", "url": url }).to_string();
    mpp.ok(&["job", "submit", &format!("rogue/{tool}"), "--input", &input])
}

fn status(mpp: &Mpp, id: &str) -> Value {
    mpp.exec(&["job", "status", id, "--json"]).json()
}

#[track_caller]
fn reaches(mpp: &Mpp, id: &str, state: &str) {
    eventually(|| (status(mpp, id)["state"] == state).then_some(()));
}

fn stalling(site: &Site, path: &str) -> String {
    site.route_async(path, |_| std::future::pending())
}

fn visits(site: &Site, path: &str) -> usize {
    site.requests().iter().filter(|request| request.path == path).count()
}

#[test]
fn a_job_waits_for_the_daemon_and_keeps_its_result_until_it_is_cleaned_up() {
    let site = Site::https();
    let mpp = user(&site);
    let id = submit(&mpp, "act", &site.page("/", "tide"));
    mpp.exec(&["job", "fetch", &id]).error(1, "busy");
    mpp.exec(&["daemon", "status"]).fails(2, "mpp daemon start");
    let follower = mpp.command(&["job", "events", &id, "--follow"]).spawn().unwrap();

    let started = mpp.ok(&["daemon", "start"]);
    let (again, listed) = (mpp.exec(&["daemon", "start"]), mpp.exec(&["daemon", "status"]));
    let second = mpp.exec(&["daemon", "start", "--foreground"]);
    let fetched = mpp.exec(&["job", "fetch", &id, "--wait"]);
    assert_eq!(mpp.ok(&["daemon", "stop"]), "The daemon has stopped.");
    assert_eq!(again.stdout.trim_end(), started.replace("is running", "is already running"));
    assert!(listed.stdout.contains("default"));
    second.fails(1, "already running");
    assert_eq!(fetched.data()["body"], "tide");
    assert_eq!(mpp.ok(&["daemon", "stop"]), "The daemon is not running.");

    let history = String::from_utf8(follower.wait_with_output().unwrap().stdout).unwrap();
    let events = history.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let states: Vec<_> =
        events.filter_map(|event| Some(event["state"].as_str()?.to_owned())).collect();
    assert_eq!(states, ["queued", "running", "completed"]);

    let waiting = submit(&mpp, "act", &site.url("/"));
    assert!(mpp.ok(&["job", "cleanup", "--older-than", "30d", "--confirm"]).ends_with(": 0"));
    assert!(mpp.ok(&["job", "cleanup", "--older-than", "0s"]).ends_with("would be deleted: 1"));
    assert_eq!(status(&mpp, &id)["state"], "completed");
    assert!(mpp.ok(&["job", "cleanup", "--older-than", "0s", "--confirm"]).ends_with(": 1"));
    mpp.exec(&["job", "status", &id]).fails(2, "no job");
    assert_eq!(status(&mpp, &waiting)["state"], "queued");
}

#[test]
fn work_that_cannot_run_is_not_accepted() {
    let mpp = user(&Site::https());
    mpp.exec(&["job", "submit", "absent"]).fails(2, "not installed");
    mpp.exec(&["job", "submit", "rogue", "--input", "{}"]).fails(2, "do");
    mpp.exec(&["job", "submit", "rogue/act", "-i", r#"{"do": "count"}"#, "--read-only"])
        .fails(4, "read-only");
    assert_eq!(mpp.exec(&["job", "list", "--json"]).json(), json!([]));
}

#[test]
fn a_job_asks_the_owner_and_obeys_the_policy_of_the_moment() {
    let site = Site::https();
    let (mpp, url) = (user(&site), site.page("/", "hit"));
    let _daemon = daemon(&mpp, "one");
    let [approved, declined, forbidden] = [(); 3].map(|()| submit(&mpp, "wreck", &url));
    for id in [&approved, &declined, &forbidden] {
        reaches(&mpp, id, "waiting_user");
    }
    assert!(mpp.ok(&["job", "status", &approved]).contains(&url));
    assert_eq!(site.requests().len(), 0);

    mpp.ok(&["job", "approve", &approved]);
    assert_eq!(mpp.exec(&["job", "fetch", &approved, "--wait"]).data()["body"], "hit");
    mpp.exec(&["job", "approve", &approved]).fails(2, "asks nothing");
    assert_eq!(mpp.ok(&["job", "decline", &declined]), "blocked");
    mpp.configure("[approval]\nrogue = 'deny'");
    mpp.ok(&["job", "approve", &forbidden]);
    mpp.exec(&["job", "fetch", &forbidden, "--wait"]).error(4, "denied");
    assert_eq!(
        (status(&mpp, &forbidden)["state"].as_str(), site.requests().len()),
        (Some("blocked"), 1)
    );
}

#[test]
fn after_a_crash_reads_run_again_and_writes_do_not() {
    let site = Site::https();
    let mpp = user(&site);
    let read = submit(&mpp, "look", &stalling(&site, "/read"));
    let write = submit(&mpp, "act", &stalling(&site, "/write"));
    let crashing = daemon(&mpp, "one");
    eventually(|| (site.requests().len() == 2).then_some(()));
    drop(crashing);
    for path in ["/read", "/write"] {
        site.page(path, "done");
    }

    let _daemon = daemon(&mpp, "one");
    mpp.exec(&["job", "fetch", &read, "--wait"]).data();
    let error = mpp.exec(&["job", "fetch", &write, "--wait"]).error(1, "interrupted");
    assert!(error["hint"].as_str().unwrap().contains("mpp job retry"));
    assert_eq!((visits(&site, "/read"), visits(&site, "/write")), (2, 1));
    mpp.ok(&["job", "retry", &write]);
    mpp.exec(&["job", "fetch", &write, "--wait"]).data();
}

#[test]
fn another_worker_takes_over_when_a_lease_lapses() {
    let site = Site::https();
    let mpp = user(&site);
    let id = submit(&mpp, "look", &stalling(&site, "/"));
    let crashing =
        Running::start(&mut mpp.command(&["daemon", "start", "--foreground", "--lease", "1s"]));
    eventually(|| site.requests().pop());
    drop(crashing);
    site.page("/", "done");
    let _other = daemon(&mpp, "other");
    assert_eq!(mpp.exec(&["job", "fetch", &id, "--wait"]).data()["body"], "done");
}

#[test]
#[ignore = "needs a build with clang and wasi-libc"]
fn cancelling_stops_a_running_script_and_keeps_its_output() {
    let mpp = user(&Site::https());
    mpp.write("script.js", "text('begun'); await new Promise(done => setTimeout(done, 6e5))");
    let (id, _daemon) = (mpp.ok(&["job", "submit", "--script", "script.js"]), daemon(&mpp, "one"));
    eventually(|| mpp.ok(&["job", "events", &id]).find("begun"));
    assert_eq!(mpp.ok(&["job", "cancel", &id]), "cancelled");
    let fetched = mpp.exec(&["job", "fetch", &id]);
    fetched.error(1, "cancelled");
    assert_eq!(fetched.json()["meta"]["output"][0]["text"], "begun");
    eventually(|| mpp.ok(&["audit"]).find("cancelled"));
}

#[test]
fn a_thousand_jobs_on_two_workers_that_are_killed_lose_none_and_write_none_twice() {
    const JOBS: usize = 1000;
    let site = Site::https();
    let url = site.route_async("/", async |_| {
        tokio::time::sleep(Duration::from_millis(20)).await;
        reply(200, &[], "")
    });
    let mpp = user(&site);
    let executor = tokio::runtime::Runtime::new().unwrap();
    let jobs = Jobs::new(builder().home(mpp.home()).build());
    let is_write = |number: usize| number.is_multiple_of(2);
    let ids: Vec<_> = (0..JOBS)
        .map(|number| {
            let (tool, method) = if is_write(number) { ("act", "POST") } else { ("look", "GET") };
            let input = json!({ "do": "http", "method": method, "url": format!("{url}?{number}") });
            let work = Work::call(format!("rogue/{tool}"), input.to_string());
            executor.block_on(jobs.submit(work)).unwrap().id
        })
        .collect();

    let names = ["one", "two"];
    let mut workers = names.map(|name| Some(daemon(&mpp, name)));
    for kill in 1..=10 {
        eventually(|| (site.requests().len() >= kill * JOBS / 16).then_some(()));
        workers[kill % 2] = None;
        workers[kill % 2] = Some(daemon(&mpp, names[kill % 2]));
    }
    let ended = ids.iter().map(|id| executor.block_on(jobs.watch(id, |job| job.state.has_ended())));
    let ended: Vec<_> = ended.map(Result::unwrap).collect();

    let mut visits = HashMap::<String, usize>::new();
    site.requests().into_iter().for_each(|request| *visits.entry(request.path).or_default() += 1);
    for (number, job) in ended.iter().enumerate() {
        let visits = visits.get(&format!("/?{number}")).copied().unwrap_or(0);
        let is_right = match (is_write(number), job.state) {
            (true, State::Completed) => visits == 1,
            (true, State::Interrupted) => visits <= 1,
            (false, State::Completed) => visits >= 1,
            _ => false,
        };
        assert!(is_right, "{visits} visits by {job:?}");
    }
    let interrupted = ended.iter().filter(|job| job.state == State::Interrupted).count();
    let repeated = ended.iter().filter(|job| job.attempts > 1).count();
    println!("{interrupted} writes were interrupted, and {repeated} reads ran again");
    assert!(interrupted > 0 && repeated > 0, "no kill struck a running job");
}
