use std::fs::{self, File};
use std::path::PathBuf;
use std::thread;

use mpp_core::ByteSize;
use tempfile::TempDir;

use super::writer::REFRESH;
use super::*;

const CALL: CallRecord<'_> = CallRecord {
    caller: None,
    target: "echo",
    tool: None,
    origins: &[],
    denials: &[],
    failure: None,
    elapsed: Duration::ZERO,
};

struct Fixture(TempDir);

impl Fixture {
    fn with(records: usize) -> Self {
        let fixture = Self(TempDir::new().unwrap());
        fixture.add(records);
        fixture
    }

    fn log(&self) -> AuditLog {
        AuditLog::new(self.0.path())
    }

    fn small_log(&self) -> AuditLog {
        AuditLog::with_size(self.0.path(), ByteSize::kb(16))
    }

    fn add(&self, records: usize) {
        let log = self.log();
        (0..records).for_each(|_| log.record(&CALL));
    }

    fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn edit(&self, change: impl FnOnce(&mut Vec<String>)) {
        let path = self.file("current.jsonl");
        let text = fs::read_to_string(&path).unwrap();
        let mut lines = text.split_inclusive('\n').map(String::from).collect();
        change(&mut lines);
        fs::write(path, lines.concat()).unwrap();
    }

    fn report(&self) -> AuditReport {
        self.log().verify(None).unwrap()
    }

    #[track_caller]
    fn intact(&self) -> AuditReport {
        let report = self.report();
        assert_eq!(report.faults, [""; 0]);
        report
    }

    #[track_caller]
    fn shows(&self, words: &str) {
        let faults = self.report().faults;
        assert!(faults.iter().any(|fault| fault.contains(words)), "{words}: {faults:?}");
    }
}

#[test]
fn each_kind_of_change_is_named_and_later_records_do_not_hide_it() {
    type Change = fn(&mut Vec<String>);
    let changes: [(Change, &str); 6] = [
        (|lines| lines[1] = lines[1].replace("echo", "ohce"), "record 2 was edited"),
        (|lines| drop(lines.remove(0)), "record 1 is missing"),
        (|lines| drop(lines.remove(2)), "record 3 is missing"),
        (|lines| lines.swap(1, 2), "record 2 is out of order"),
        (|lines| lines.truncate(3), "records 4 to 5 are missing"),
        (Vec::clear, "records 1 to 5 are missing"),
    ];
    for (change, words) in changes {
        let fixture = Fixture::with(5);
        fixture.intact();
        fixture.edit(change);
        fixture.shows(words);
        fixture.add(2);
        fixture.shows(words);
    }
}

#[test]
fn a_record_from_another_chain_does_not_fit() {
    let (ours, theirs) = (Fixture::with(3), Fixture::with(0));
    theirs.log().record(&CallRecord { target: "other", ..CALL });
    theirs.edit(|forged| ours.edit(|lines| lines[0] = forged[0].clone()));
    ours.shows("record 2 was not written after the one before it");
}

#[test]
fn a_change_of_any_one_byte_shows() {
    let fixture = Fixture::with(3);
    let path = fixture.file("current.jsonl");
    let original = fs::read(&path).unwrap();
    for place in 0..original.len() {
        let mut bytes = original.clone();
        bytes[place] ^= 1;
        fs::write(&path, bytes).unwrap();
        assert!(!fixture.report().faults.is_empty(), "byte {place}");
    }
}

#[test]
fn an_anchor_shows_a_chain_that_was_rebuilt() {
    let fixture = Fixture::with(2);
    let anchor = fixture.intact().head;
    fixture.add(1);
    assert!(fixture.log().verify(anchor).unwrap().faults.is_empty());

    fs::remove_dir_all(fixture.0.path()).unwrap();
    fixture.log().record(&CallRecord { target: "other", ..CALL });
    fixture.add(2);
    fixture.intact();
    assert!(fixture.log().verify(anchor).unwrap().faults[0].contains("no record has the hash"));
}

#[test]
fn a_writer_killed_at_any_byte_leaves_a_chain_that_goes_on() {
    let fixture = Fixture::with(2);
    let (current, head) = (fixture.file("current.jsonl"), fixture.file("head"));
    let (start, old_head) = (fs::read(&current).unwrap().len(), fs::read(&head).unwrap());
    fixture.add(1);
    let whole = fs::read(&current).unwrap();
    for end in start + 1..=whole.len() {
        fs::write(&current, &whole[..end]).unwrap();
        fs::write(&head, &old_head).unwrap();
        let lost = u64::from(end < whole.len() - 1);
        assert_eq!(fixture.intact().lost, lost, "byte {end}");
        fixture.add(1);
        let report = fixture.intact();
        assert_eq!((report.records, report.lost), (4 - lost, lost), "byte {end}");
    }
}

#[test]
fn a_writer_killed_while_rotating_leaves_a_chain_that_goes_on() {
    let fixture = Fixture::with(3);
    fs::rename(fixture.file("current.jsonl"), fixture.file("000000000001.jsonl")).unwrap();
    fixture.intact();
    fixture.add(1);
    assert_eq!(fixture.intact().records, 4);
}

#[test]
fn writers_side_by_side_keep_one_chain_within_its_size() {
    let fixture = Fixture::with(0);
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let log = fixture.small_log();
                (0..250).for_each(|_| log.record(&CALL));
            });
        }
        (0..20).for_each(|_| drop(fixture.intact()));
    });
    let report = fixture.intact();
    assert_eq!((report.records + report.expired, report.lost), (1000, 0));
    let files = fs::read_dir(fixture.0.path()).unwrap();
    let size: u64 = files.map(|file| file.unwrap().metadata().unwrap().len()).sum();
    assert!((14_000..20_000).contains(&size), "{size}");

    let newest = fixture.log().last(30).unwrap();
    assert!(newest.iter().map(|entry| entry.seq).eq(971..=1000));
}

#[test]
fn a_removed_archive_shows() {
    let fixture = Fixture::with(0);
    let log = fixture.small_log();
    (0..200).for_each(|_| log.record(&CALL));
    fs::remove_file(fixture.file(&format!("{:012}.jsonl", fixture.intact().expired + 1))).unwrap();
    fixture.shows("are missing");
}

#[test]
fn records_that_cannot_be_written_are_counted_in_the_next() {
    let fixture = Fixture::with(0);
    let (log, obstacle) = (fixture.log(), fixture.file("current.jsonl"));
    fs::create_dir(&obstacle).unwrap();
    (0..3).for_each(|_| log.record(&CALL));
    fs::remove_dir(&obstacle).unwrap();
    log.record(&CALL);
    let report = fixture.intact();
    assert_eq!((report.records, report.lost), (1, 3));
}

#[test]
fn a_lock_that_is_never_released_costs_records_and_not_calls() {
    let fixture = Fixture::with(1);
    let (log, holder) = (fixture.log(), File::open(fixture.file("head")).unwrap());
    holder.lock().unwrap();
    (0..100).for_each(|_| log.record(&CALL));
    holder.unlock().unwrap();
    log.record(&CALL);
    assert_eq!(fixture.intact().lost, 100);
}

#[test]
fn a_running_writer_starts_anew_when_its_folder_is_moved_aside() {
    let fixture = Fixture::with(0);
    let log = AuditLog::new(fixture.file("audit"));
    (0..3).for_each(|_| log.record(&CALL));
    fs::rename(log.path(), fixture.file("aside")).unwrap();
    thread::sleep(REFRESH);
    log.record(&CALL);
    let report = log.verify(None).unwrap();
    assert_eq!((report.records, report.faults.len()), (1, 0));
}

#[test]
fn a_callers_text_is_cut_and_stays_inside_its_record() {
    let fixture = Fixture::with(0);
    let caller = "é\"\n".repeat(1000);
    let target = "https://example.com/?token=hunter2";
    fixture.log().record(&CallRecord { caller: Some(&caller), target, ..CALL });
    let call = fixture.log().last(1).unwrap().remove(0).call;
    assert_eq!((&*call.target, call.caller.as_deref()), ("https", Some(&caller[..128])));
    assert_eq!(fixture.intact().records, 1);
}
