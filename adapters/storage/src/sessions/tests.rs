use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use ports::{Entry, UserMessage};
use proptest::prelude::*;
use tempfile::TempDir;

use super::*;

const SAMPLE: &str = include_str!("sample-v1.jsonl");

fn id(name: &str) -> SessionId {
    SessionId(name.into())
}

fn said(text: &str) -> Entry {
    Entry::User(Arc::new(UserMessage { text: text.into(), attachments: Vec::new() }))
}

fn entries(stored: &StoredSession) -> Vec<Option<Entry>> {
    (0..stored.outline.len()).map(|index| stored.log.read(index).unwrap()).collect()
}

/// A store with one session, `sample`, of these bytes.
fn store_with(content: &[u8]) -> (TempDir, DiskSessions) {
    let home = tempfile::tempdir().unwrap();
    let store = DiskSessions::new(home.path());
    create_private_folder(&store.folder).unwrap();
    fs_err::write(store.path(&id("sample")), content).unwrap();
    (home, store)
}

#[test]
fn the_sample_of_format_1_opens_whole_and_is_written_back_byte_for_byte() {
    let (_home, store) = store_with(SAMPLE.as_bytes());
    let stored = store.open(&id("sample")).unwrap();
    let log = store.create(&SessionHeader { id: id("copy"), ..stored.header.clone() }).unwrap();
    for (index, entry) in entries(&stored).into_iter().map(Option::unwrap).enumerate() {
        assert_eq!(stored.outline[index], Some(entry.kind()));
        assert_eq!(log.append(&entry, Timestamp(0)).unwrap(), index);
        assert_eq!(log.read(index).unwrap(), Some(entry));
    }
    log.sync().unwrap();
    let copy = store.path(&id("copy"));
    assert_eq!(fs_err::read_to_string(&copy).unwrap(), SAMPLE.replacen("sample", "copy", 1));
    assert_eq!(copy.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn there_is_one_writer_at_a_time() {
    let (_home, store) = store_with(SAMPLE.as_bytes());
    let first = store.open(&id("sample")).unwrap();
    assert_eq!(
        store.open(&id("sample")).err(),
        Some(StoreError::Busy { holder: format!("another magi (process {})", std::process::id()) })
    );
    drop(first);
    assert!(store.open(&id("sample")).is_ok());
}

#[test]
fn a_damaged_line_costs_only_that_line() {
    let (_home, store) = store_with(SAMPLE.replace(r#"{"type":"dropped""#, "\n{oops").replace('\n', "\r\n").as_bytes());
    let stored = store.open(&id("sample")).unwrap();
    let damaged: Vec<_> = entries(&stored).iter().map(Option::is_none).collect();
    assert_eq!(damaged, (0..SAMPLE.lines().count() - 1).map(|index| index == 7).collect::<Vec<_>>());
}

#[test]
fn a_newer_format_is_refused_and_left_untouched() {
    let content = "{\"type\":\"session\",\"version\":2}\n{\"torn";
    let (_home, store) = store_with(content.as_bytes());
    assert_eq!(store.open(&id("sample")).err(), Some(StoreError::NewerFormat(2)));
    assert_eq!(fs_err::read_to_string(store.path(&id("sample"))).unwrap(), content);
}

#[test]
fn a_holder_that_has_lost_its_lock_or_its_log_stops_writing() {
    for (name, content) in [("locks/sample", None), ("locks/sample", Some("1 1")), ("sample.jsonl", None)] {
        let (_home, store) = store_with(SAMPLE.as_bytes());
        let (stored, path) = (store.open(&id("sample")).unwrap(), store.folder.join(name));
        content.map_or_else(|| fs_err::remove_file(&path), |content| fs_err::write(&path, content)).unwrap();
        assert_eq!(stored.log.append(&said("more"), Timestamp(0)), Err(StoreError::LockLost));
        assert!(store.open(&id("sample")).is_err());
    }
}

#[test]
fn titles_and_summaries_of_format_1_open_past_a_torn_line() {
    let (_home, store) = store_with(SAMPLE.as_bytes());
    store.add_summary(&id("sample"), &SummaryRecord::Switched { is_on: false }).unwrap();
    fs_err::write(store.titles_path(), "{\"session\":\"sample\",\"title\":\"a\",\"by_user\":true}\n{\"ses").unwrap();
    let summaries = "{\"type\":\"switched\",\"on\":true}\n{\"type\":\"summary\",\"at\":1,\"next\":2,\"text\":\"a\"}\n";
    fs_err::write(store.summaries_path(&id("sample")), summaries).unwrap();
    store.add_title(&Title { session: id("gone"), text: "b".into(), is_given: false }).unwrap();
    assert_eq!((store.titles().unwrap().len(), store.summaries(&id("sample")).unwrap().len()), (2, 2));
    store.forget_titles().unwrap();
    assert_eq!(store.titles().unwrap(), [Title { session: id("sample"), text: "a".into(), is_given: true }]);
}

#[test]
fn a_linked_log_is_refused() {
    let (_home, store) = store_with(SAMPLE.as_bytes());
    std::os::unix::fs::symlink("sample.jsonl", store.path(&id("link"))).unwrap();
    assert!(store.open(&id("link")).err().unwrap().to_string().ends_with("it is a symbolic link"));
    assert_eq!(store.recent(Path::new("/project"), 9).unwrap().len(), 1);
}

#[test]
fn recent_sessions_are_those_of_the_project_by_last_change() {
    let (_home, store) = store_with(b"");
    for (name, root, age) in [("old", "/p", 30), ("new", "/p", 10), ("other", "/q", 0), ("middle", "/p", 20)] {
        store.create(&SessionHeader { id: id(name), root: root.into(), ..SessionHeader::default() }).unwrap();
        File::open(store.path(&id(name))).unwrap().set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
    }
    let ids: Vec<_> = store.recent(Path::new("/p"), 2).unwrap().into_iter().map(|found| found.header.id.0).collect();
    assert_eq!(ids, ["new", "middle"]);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(128))]

    #[test]
    fn a_log_cut_at_any_byte_keeps_its_whole_records_and_takes_more(cut in SAMPLE.find('\n').unwrap()..=SAMPLE.len(), text: String) {
        let whole_records = SAMPLE.match_indices('\n').filter(|(at, _)| *at <= cut).count() - 1;
        let (_home, store) = store_with(&SAMPLE.as_bytes()[..cut]);
        let stored = store.open(&id("sample")).unwrap();
        let mut expected = entries(&stored);
        prop_assert_eq!(expected.iter().flatten().count(), whole_records);

        stored.log.append(&said(&text), Timestamp(0)).unwrap();
        expected.push(Some(said(&text)));
        drop(stored);
        prop_assert_eq!(entries(&store.open(&id("sample")).unwrap()), expected);
    }
}
