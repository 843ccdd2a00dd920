use ports::*;

use crate::testing::{Running, Step, World};

fn committed(files: &[(&'static str, &'static str)]) -> World {
    let world = World::new([Step::says("ok"), Step::says("ok"), Step::says("ok")]);
    files.iter().for_each(|(path, text)| world.disk.put(&format!("/p/{path}"), text));
    world.record().committed = files.to_vec();
    world
}

fn diff(running: &mut Running) -> Vec<FileDiff> {
    let Ok(Reply::Diff(files)) = running.query(Query::Diff { scope: DiffScope::Uncommitted }) else { panic!() };
    files
}

fn comments(running: &mut Running) -> Vec<Comment> {
    let Ok(Reply::Comments(comments)) = running.query(Query::Comments) else { panic!() };
    comments
}

fn act(running: &mut Running, action: ReviewAction) -> Result<(), EngineError> {
    running.send(Command::Review { action })
}

fn add(running: &mut Running, path: &str, side: Side, line: usize, text: &str) -> Result<(), EngineError> {
    act(
        running,
        ReviewAction::Add {
            scope: DiffScope::Uncommitted,
            path: path.into(),
            side,
            line,
            end_line: line,
            text: text.into(),
        },
    )
}

#[test]
fn renames_are_found_and_what_cannot_be_drawn_is_listed() {
    let world = committed(&[("from", "a\nb\nc\n"), ("gone", "x\n"), ("crlf", "a\nb\n"), ("same", "s\n")]);
    ["/p/from", "/p/gone"].iter().for_each(|path| world.disk.remove(path.as_ref()));
    [("/p/to", "a\nb\nd\n"), ("/p/crlf", "a\r\nc\r\n"), ("/p/image", "\0")]
        .iter()
        .for_each(|(path, text)| world.disk.put(path, text));
    world.disk.put("/p/large", "x".repeat(3 << 20));
    let summary = |file: &FileDiff| {
        format!(
            "{} {:?} +{} -{} {:?}",
            file.path.display(),
            file.status,
            file.added,
            file.removed,
            file.remark.as_ref().or(file.renamed_from.as_ref())
        )
    };
    assert_eq!(
        diff(&mut world.engine(|_| {})).iter().map(summary).collect::<Vec<_>>(),
        [
            "crlf Modified +1 -1 None",
            "gone Deleted +0 -1 None",
            r#"image Added +0 -0 Some("binary")"#,
            r#"large Added +0 -0 Some("too large to show")"#,
            r#"to Renamed +1 -1 Some("from")"#
        ]
    );
}

#[test]
fn comments_follow_code_and_files_and_a_missing_line_is_an_error() {
    let world = committed(&[("a", "first\nsecond\nthird\nfourth\n")]);
    world.disk.put("/p/a", "first\nthird\nfourth\n");
    let mut running = world.engine(|_| {});
    [(Side::Old, 2), (Side::New, 1), (Side::New, 2)]
        .into_iter()
        .for_each(|(side, line)| add(&mut running, "a", side, line, "why").unwrap());
    for (path, line) in [("a", 4), ("a", 0), ("absent", 1), ("../a", 1)] {
        assert_eq!(add(&mut running, path, Side::New, line, "why").unwrap_err().kind, ErrorKind::Usage);
    }
    world.disk.remove("/p/a".as_ref());
    world.disk.put("/p/b", "new\nlines\nthird\nfourth\n");
    let places: Vec<_> = comments(&mut running)
        .into_iter()
        .map(|comment| (comment.id, comment.path, comment.line, comment.stale))
        .collect();
    assert_eq!(places, [(2, "b".into(), 1, true), (1, "b".into(), 2, false), (3, "b".into(), 3, false)]);
}

#[test]
fn the_model_gets_open_comments_only_for_the_tag() {
    let world = committed(&[("a", "first\nsecond\n")]);
    let mut running = world.open(SessionChoice::New);
    assert!(running.prompt("#diff-changes", Delivery::Steer).unwrap_err().message.contains("no unresolved comment"));
    [(1, "settled"), (2, "rename it")]
        .into_iter()
        .for_each(|(line, text)| add(&mut running, "a", Side::New, line, text).unwrap());
    act(&mut running, ReviewAction::Resolve { id: 1, resolved: true }).unwrap();

    running.turn("a#diff-changes #diff-changes2");
    assert!(!world.told()[0].contains("rename") && running.snapshot().status.waiting_comments == 1);
    running.turn("see #diff-changes, please");
    let told = world.told().pop().unwrap();
    assert!(told.contains(
        "<comment id=\"2\" path=\"a\" side=\"new\" line=\"2\" stale=\"false\">\n<code>\nsecond\n</code>\nrename it\n"
    ));
    assert!(!told.contains("first") && !told.contains("settled") && running.snapshot().status.waiting_comments == 0);
    act(&mut running, ReviewAction::Edit { id: 2, text: "or not".into() }).unwrap();
    assert!(!comments(&mut running)[1].sent);
}

#[test]
fn a_hunk_or_a_file_is_reverted_only_as_seen_and_undoably() {
    let world = committed(&[("a", "1\n2\n3\n4\n5\n6\n7\n8\n9\n10")]);
    let changed = b"one\n2\n3\n4\n5\n6\n7\n8\n9\nt\xe9n\n";
    world.disk.put("/p/a", changed);
    let mut running = world.engine(|_| {});
    let revert = |version: &str, hunk| ReviewAction::Revert {
        scope: DiffScope::Uncommitted,
        path: "a".into(),
        version: version.into(),
        hunk,
    };
    let version = diff(&mut running).remove(0).version;
    act(&mut running, revert(&version, Some(1))).unwrap();
    assert_eq!(world.disk.text("/p/a").unwrap(), "one\n2\n3\n4\n5\n6\n7\n8\n9\n10");
    assert!(act(&mut running, revert(&version, None)).unwrap_err().message.contains("has changed since"));

    let next = diff(&mut running).remove(0).version;
    act(&mut running, revert(&next, None)).unwrap();
    assert_eq!(diff(&mut running), []);
    (0..2).for_each(|_| act(&mut running, ReviewAction::UndoRevert).unwrap());
    assert_eq!(diff(&mut running)[0].version, version);
}

#[test]
fn files_that_git_only_suspects_do_not_crowd_out_a_real_change() {
    let names: Vec<_> = (0..3001).map(|n| (&*format!("f{n}").leak(), "same\n")).chain([("z", "old\n")]).collect();
    let world = committed(&names);
    world.disk.put("/p/z", "new\n");
    let files = diff(&mut world.open(SessionChoice::New));
    assert_eq!(files.iter().map(|file| (file.path.to_str().unwrap(), file.added)).collect::<Vec<_>>(), [("z", 1)]);
}

#[test]
fn a_change_among_bytes_that_are_not_utf8_is_shown() {
    assert_eq!(crate::diff::between_bytes(b"caf\xe9\n", b"caf\xe8\n").hunks, "@@ -1,1 +1,1 @@\n-caf\\xe9\n+caf\\xe8\n");
}

#[test]
fn a_binary_file_of_the_last_turn_can_be_reverted_although_it_is_not_held() {
    let world = World::new([Step::bash("later"), Step::says("ok")]);
    world.disk.put("/p/a", "\0old");
    let mut running = world.open(SessionChoice::New);
    running.prompt("go", Delivery::Steer).unwrap();
    world.disk.put("/p/a", "\0new");
    running.send(Command::Interrupt).unwrap();
    let Ok(Reply::Diff(mut files)) = running.query(Query::Diff { scope: DiffScope::LastTurn }) else { panic!() };
    let FileDiff { path, version, remark, .. } = files.remove(0);
    act(&mut running, ReviewAction::Revert { scope: DiffScope::LastTurn, path, version, hunk: None }).unwrap();
    assert_eq!((remark.as_deref(), world.disk.text("/p/a").as_deref()), (Some("binary"), Some("\0old")));
}
