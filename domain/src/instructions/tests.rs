use ports::{Entry, Event, Query, Reply, SessionChoice};
use serde_json::json;

use super::*;
use crate::testing::{Disk, Node, Step, World, project};

fn start(disk: &Disk, listed: &[&str]) -> Result<Guides, String> {
    let settings = serde_json::from_value(json!({"instructions": {"files": listed}})).unwrap();
    at_start(&disk.files(), &project(), &settings, &|_| true).map_err(|error| error.message)
}

fn touch(disk: &Disk, path: &str, loaded: &[&str]) -> Guides {
    for_paths(&disk.files(), &project(), &[path.into()], &loaded.iter().map(PathBuf::from).collect(), &|_| true)
}

fn texts(found: &Guides) -> Vec<&str> {
    found.guides.iter().map(|guide| guide.text.as_str()).collect()
}

#[test]
fn the_order_is_user_project_listed_and_nothing_else_is_loaded() {
    let names =
        ["/AGENTS.md", "/u/AGENTS.md", "/p/CLAUDE.md", "/t/b.md", "/t/a.md", "/p/AGENTS.md", "/u/.magi/AGENTS.md"];
    let found = start(&Disk::with(&names.map(|name| (name, name))), &["/t/b.md", "/t/a.md", "/p/AGENTS.md"]).unwrap();
    assert_eq!(texts(&found), ["/u/.magi/AGENTS.md", "/p/AGENTS.md", "/t/b.md", "/t/a.md"]);
    let kinds: Vec<_> = found.guides.iter().map(|guide| guide.kind).collect();
    assert_eq!(kinds, [GuideKind::User, GuideKind::Project, GuideKind::Listed, GuideKind::Listed]);
}

#[test]
fn absent_guides_are_fine_but_any_other_failure_stops_the_start() {
    let disk = Disk::with(&[("/t/a.md", "")]);
    assert!(start(&disk, &[]).unwrap().guides.is_empty());
    assert_eq!(
        start(&disk, &["/t/a.md", "/t/b.md"]).unwrap_err(),
        "instructions.files[1]: /t/b.md: no such file or folder"
    );
    for (node, cause) in [
        (Node::Unreadable, "permission denied"),
        (Node::Fifo, "not a regular file"),
        (Node::Link("gone".into()), "does not exist"),
    ] {
        disk.set("/p/AGENTS.md", node);
        let message = start(&disk, &[]).unwrap_err();
        assert!(message.starts_with("/p/AGENTS.md: ") && message.ends_with(cause), "{message}");
    }
}

#[test]
fn the_limits_are_exact_and_name_the_file() {
    let (disk, names) = (Disk::with(&[("/t/e.md", "x")]), ["/t/a.md", "/t/b.md", "/t/c.md", "/t/d.md", "/t/e.md"]);
    names[..4].iter().for_each(|name| disk.put(name, "x".repeat(256 << 10)));
    assert_eq!(texts(&start(&disk, &names[..4]).unwrap()).concat().len(), 1 << 20);
    assert!(start(&disk, &names).unwrap_err().starts_with("instructions.files[4]: /t/e.md: with it"));
    disk.put("/p/AGENTS.md", "x".repeat((256 << 10) + 1));
    assert_eq!(start(&disk, &[]).unwrap_err(), "/p/AGENTS.md: it is over the limit of 256 KiB");
}

#[test]
fn only_a_projects_guide_may_not_link_outside() {
    let disk = Disk::with(&[("/u/private.md", "private"), ("/p/docs/guide.md", "inside")]);
    disk.link("/p/AGENTS.md", "/u/private.md");
    let found = start(&disk, &[]).unwrap();
    assert_eq!((found.guides, found.diagnostics), (vec![], vec![Diagnostic::new("/p/AGENTS.md", LINKS_OUTSIDE)]));
    disk.link("/p/AGENTS.md", "docs/guide.md");
    disk.link("/u/.magi/AGENTS.md", "../private.md");
    assert_eq!(texts(&start(&disk, &[]).unwrap()), ["private", "inside"]);
}

#[test]
fn touched_paths_load_nearest_first_but_never_the_roots_or_a_loaded_guide() {
    let disk = Disk::with(&[
        ("/p/AGENTS.md", "root"),
        ("/p/a/AGENTS.md", "a"),
        ("/p/a/b/AGENTS.md", "b"),
        ("/q/AGENTS.md", "q"),
    ]);
    disk.link("/p/short", "a/b");
    disk.link("/p/a/b/c/AGENTS.md", "/p/AGENTS.md");
    for path in ["/p/a/b/c/new/file", "/p/a/b", "/p/short/file"] {
        assert_eq!(texts(&touch(&disk, path, &[])), ["b", "a"], "{path}");
    }
    assert_eq!(texts(&touch(&disk, "/p/a/b/file", &["/p/a/b/AGENTS.md"])), ["a"]);
    assert!(touch(&disk, "/q/file", &[]).guides.is_empty());
}

#[test]
fn a_bad_nested_guide_is_a_diagnostic_beside_those_that_load() {
    let disk = Disk::with(&[("/p/a/AGENTS.md", "a"), ("/u/private.md", "private")]);
    disk.put("/p/a/b/AGENTS.md", "x".repeat((256 << 10) + 1));
    disk.link("/p/a/b/c/AGENTS.md", "/u/private.md");
    disk.set("/p/a/b/c/d/AGENTS.md", Node::Fifo);
    let found = touch(&disk, "/p/a/b/c/d/file", &[]);
    assert_eq!((texts(&found), found.diagnostics.len()), (vec!["a"], 3));
}

#[test]
fn large_damaged_and_nested_guides_all_reach_the_model_once() {
    let read = || Step::calls("read", json!({"path": "../b/file"}));
    let mut world = World::new([read(), Step::says("ok"), read(), Step::says("ok")]);
    let large = "rule ".repeat(8 << 10) + "end";
    world.disk.put("/p/AGENTS.md", &large);
    world.disk.put("/p/a/AGENTS.md", "\u{feff}starting\r\nfolder");
    world.disk.put("/p/b/AGENTS.md", b"caf\xE9 rule");
    world.launch.folder = "/p/a".into();
    let mut running = world.run();
    assert_eq!(running.notices(), [format!("/p/b/AGENTS.md: {NOT_UTF8}")]);
    assert_eq!(running.events().iter().filter(|event| matches!(event, Event::Entry(Entry::Guide(_)))).count(), 2);
    world.open(SessionChoice::Latest).turn("again");

    let told = world.told();
    assert!(world.record().requests[3].0.system.contains(&large));
    assert!(told[0].contains(">\nstarting\nfolder\n<") && told[4].contains("caf\u{fffd} rule"), "{told:?}");
    assert_eq!(told.concat().matches("<instructions").count(), 2);
}

#[test]
fn the_context_report_is_what_a_session_is_told_and_points_out_claude_md() {
    let world = World::new([Step::says("ok")]);
    world.disk.put("/p/AGENTS.md", "rule");
    world.disk.put("/p/CLAUDE.md", "other");
    let Ok(Reply::Context(report)) = world.engine(|_| {}).query(Query::Context) else { panic!() };
    world.run();
    let setup = world.record().requests[0].0.clone();
    assert_eq!((&report.system, &report.tools), (&setup.system, &setup.tools));
    assert!(report.diagnostics[0].to_string().starts_with("/p/CLAUDE.md: not loaded; to use it"));
}

#[test]
fn a_guide_is_no_way_round_a_deny_rule_or_to_a_dotenv_file() {
    let read = |path| Step::calls("read", json!({"path": path}));
    let world = World::new([read("private/a"), read("sub/a"), Step::says("ok")]);
    world.set(r#""permissions": {"deny": ["read:private"]}"#);
    ["/p/private/AGENTS.md", "/p/.env"].iter().for_each(|path| world.disk.put(path, "HIDDEN"));
    world.disk.link("/p/AGENTS.md", ".env");
    world.disk.link("/p/sub/AGENTS.md", "../private/AGENTS.md");
    let notices = world.run().notices();
    assert!(!format!("{:?}", world.record().requests).contains("HIDDEN"));
    assert_eq!(notices.iter().filter(|text| text.ends_with(NOT_OPEN)).count(), 3);
}
