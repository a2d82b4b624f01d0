use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const LEASE: Duration = Duration::from_secs(10);

fn digest(of: &str) -> Digest {
    Digest::of(of.as_bytes())
}

fn running(work: Work) -> Change {
    let mut change = Change::accept(&work, None, Time(0));
    assert!(change.claim(&Id::random(), LEASE));
    change
}

fn crash(change: &mut Change) {
    change.now = change.now + 2 * LEASE;
    change.recover(None);
}

#[test]
fn a_live_lease_is_left_alone_and_a_lost_one_cannot_be_renewed() {
    let mut change = running(Work::script("").read_only(true));
    change.now = Time(9000);
    assert!(change.renew(1, LEASE));
    change.now = Time(18_000);
    change.recover(Some(&Id::random()));
    assert_eq!(change.job.state, State::Running);
    crash(&mut change);
    assert!(!change.renew(1, LEASE));
    assert!(change.claim(&Id::random(), LEASE));
    assert!(!change.renew(1, LEASE) && change.renew(2, LEASE));
}

#[test]
fn read_only_work_that_keeps_killing_its_worker_is_given_up() {
    let mut change = running(Work::script("").read_only(true));
    while change.job.state == State::Running {
        crash(&mut change);
        change.claim(&Id::random(), LEASE);
    }
    assert_eq!((change.job.state, change.job.attempts), (State::Interrupted, MAX_CRASHES));
}

#[test]
fn an_approval_is_for_one_run_of_one_package() {
    let mut change = running(Work::call("a/b", "{}"));
    let approve_and_ask = |change: &mut Change, number, package| {
        change.answer(number, true).unwrap();
        assert!(change.answer(number, true).is_err());
        assert!(change.claim(&Id::random(), LEASE));
        change.ask("a/b", digest(package), "{}")
    };
    let first = change.ask("a/b", digest("old"), "{}").unwrap();
    crash(&mut change);
    assert_eq!(change.job.state, State::WaitingUser);
    let second = approve_and_ask(&mut change, first, "new").unwrap();
    assert_eq!(approve_and_ask(&mut change, second, "new"), None);
    crash(&mut change);
    change.retry().unwrap();
    change.claim(&Id::random(), LEASE);
    assert!(change.ask("a/b", digest("new"), "{}").is_some());
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Claim,
    Ask,
    Answer(bool),
    Finish,
    Crash,
    Cancel,
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_order_of_events_strands_a_job_or_repeats_a_write(
        is_script: bool,
        read_only: bool,
        steps in prop::collection::vec(prop::sample::select(&[
            Step::Claim, Step::Claim, Step::Ask, Step::Ask, Step::Answer(true), Step::Answer(true),
            Step::Answer(false), Step::Finish, Step::Crash, Step::Crash, Step::Cancel,
        ][..]), 0..24),
    ) {
        let work = if is_script { Work::script("") } else { Work::call("a/b", "{}") };
        let mut change = Change::accept(&work.read_only(read_only), None, Time(0));
        let (mut runs, mut may_ask) = (0, false);
        for step in steps {
            let (before, is_held) = (change.job.state, change.job.lease.is_some());
            let open = change.job.open_questions().next().map(|question| question.number);
            match (step, open) {
                (Step::Claim, _) if change.claim(&Id::random(), LEASE) => {
                    runs += 1;
                    may_ask = true;
                }
                (Step::Ask, _) if is_held && may_ask => {
                    // A plain call asks once, and has then not run.
                    let parked = change.ask("a/b", digest(""), "{}").is_some();
                    runs -= u32::from(parked && !is_script);
                    may_ask = is_script;
                }
                (Step::Answer(approved), Some(number)) => change.answer(number, approved).unwrap(),
                (Step::Finish, _) if is_held => change.finish(&Error::invalid("").into()),
                (Step::Crash, _) => crash(&mut change),
                (Step::Cancel, _) => drop(change.cancel()),
                _ => {}
            }
            let job = &change.job;
            prop_assert!(read_only || runs <= 1);
            prop_assert!(!before.has_ended() || job.state == before);
            prop_assert_eq!(job.state == State::WaitingUser, job.open_questions().next().is_some());
            if job.state != State::WaitingUser {
                prop_assert_eq!(job.state == State::Running, job.lease.is_some());
            }
        }
    }
}
