use ports::*;
use serde_json::json;

use crate::testing::{Running, Step, World};

fn write(path: &str, content: &str) -> Step {
    Step::calls("write", json!({"path": path, "content": content}))
}

/// Each turn writes one file.
fn after_turns(writes: &[(&str, &str)]) -> (World, Running) {
    let world = World::new(
        writes.iter().flat_map(|(path, content)| [write(path, content), Step::says("ok")]).chain([Step::says("ok")]),
    );
    let mut running = world.open(SessionChoice::New);
    (1..=writes.len()).for_each(|n| drop(running.turn(&format!("turn {n}"))));
    (world, running)
}

fn back(turns: usize) -> Rewind {
    Rewind::Turns { turns, files: true, conversation: true }
}

fn rewind(running: &mut Running, rewind: Rewind) -> Result<(), EngineError> {
    running.send(Command::Rewind { rewind, force: false })
}

#[test]
fn a_turn_that_changes_nothing_takes_no_checkpoint() {
    let world = World::new([
        Step::calls("read", json!({"path": "a"})),
        Step::calls("bash", json!({"command": "git status"})),
        Step::says("ok"),
    ]);
    world.run();
    assert!(world.record().log.iter().all(|entry| !matches!(entry, Entry::Checkpoint { .. } | Entry::Changes { .. })));
}

#[test]
fn the_tree_is_first_read_only_while_the_model_is_slow_and_only_once() {
    let taken = |settings, script: Vec<Step>| {
        let world = World::new(script.into_iter().chain([Step::says("ok")]));
        world.set(settings);
        world.run();
        world.record().snapshots_taken
    };
    let (usual, read_only) = (r#""permissions": {}"#, r#""permissions": {"mode": "read-only"}"#);
    assert_eq!(taken(usual, vec![Step::calls("read", json!({"path": "a"}))]), 0);
    assert_eq!(taken(usual, vec![Step::Stall(""), Step::calls("read", json!({"path": "a"})), Step::Stall("")]), 1);
    assert_eq!(taken(read_only, vec![Step::Stall("")]), 0);
}

#[test]
fn files_and_conversation_go_back_and_forth_also_after_a_restart() {
    let (world, mut running) = after_turns(&[("a", "1\n"), ("a", "2\n"), ("ignored", "3\n")]);
    rewind(&mut running, back(2)).unwrap();
    assert_eq!((world.disk.text("/p/a").as_deref(), world.disk.text("/p/ignored")), (Some("1\n"), None));
    assert_eq!(running.events().last(), Some(&Event::Returned { texts: vec!["turn 2".into()] }));
    rewind(&mut running, back(1)).unwrap();
    assert!(rewind(&mut running, back(1)).unwrap_err().message.contains("0 turns"));

    let mut running = world.open(SessionChoice::Latest);
    rewind(&mut running, Rewind::Undo).unwrap();
    running.turn("again");
    assert_eq!(
        world.told().iter().filter(|text| text.starts_with("turn") || *text == "again").collect::<Vec<_>>(),
        ["turn 1", "again"]
    );
    assert!(world.disk.text("/p/a").as_deref() == Some("1\n") && rewind(&mut running, Rewind::Undo).is_err());
}

#[test]
fn the_users_later_change_stops_it_unless_forced_and_even_then_is_not_lost() {
    let (world, mut running) = after_turns(&[("a", "1\n"), ("b", "2\n")]);
    ["/p/a", "/p/other"].iter().for_each(|path| world.disk.put(path, "mine"));
    assert!(rewind(&mut running, back(2)).unwrap_err().message.contains("a may have been changed"));
    assert!(world.disk.text("/p/b").is_some());
    running.send(Command::Rewind { rewind: back(2), force: true }).unwrap();
    assert_eq!(["/p/a", "/p/b", "/p/other"].map(|path| world.disk.text(path).is_some()), [false, false, true]);
    rewind(&mut running, Rewind::Undo).unwrap();
    assert_eq!(world.disk.text("/p/a").as_deref(), Some("mine"));
}

#[test]
fn the_users_change_between_two_turns_is_a_conflict_too() {
    let (world, mut running) = after_turns(&[("a", "1\n")]);
    world.disk.put("/p/a", "1\nmine\n");
    world.record().script =
        [Step::calls("edit", json!({"path": "a", "old_text": "1", "new_text": "2"})), Step::says("ok")].into();
    running.turn("turn 2");
    assert!(rewind(&mut running, back(2)).is_err());
    rewind(&mut running, back(1)).unwrap();
    assert_eq!(world.disk.text("/p/a").as_deref(), Some("1\nmine\n"));
}

#[test]
fn either_half_can_go_back_alone() {
    let (world, mut running) = after_turns(&[("a", "1\n"), ("b", "2\n")]);
    rewind(&mut running, Rewind::Turns { turns: 1, files: false, conversation: true }).unwrap();
    assert!(world.disk.text("/p/b").is_some());
    rewind(&mut running, Rewind::Turns { turns: 1, files: true, conversation: false }).unwrap();
    assert_eq!((world.disk.text("/p/a"), world.disk.text("/p/b")), (None, None));
    running.turn("on");
    assert!(
        world.told()[0] == "turn 1"
            && world.told().iter().any(|text| text.contains("put back") && text.contains("a, b"))
    );
}

#[test]
fn a_missing_copy_changes_nothing_and_a_rewind_that_was_cut_short_can_be_finished() {
    let (world, mut running) = after_turns(&[("a", "1\n"), ("a", "2\n"), ("b", "3\n")]);
    world.record().lost_content = Some("1\n");
    assert!(rewind(&mut running, back(2)).unwrap_err().message.contains("a: its saved copy is missing"));
    assert!(world.disk.text("/p/b").is_some());

    world.record().lost_content = None;
    world.disk.remove("/p/b".as_ref());
    rewind(&mut running, back(2)).unwrap();
    rewind(&mut running, Rewind::Undo).unwrap();
    assert_eq!(["/p/a", "/p/b"].map(|path| world.disk.text(path).unwrap()), ["2\n", "3\n"]);
}

#[test]
fn a_turn_that_crashed_can_be_rewound_by_force() {
    let world = World::new([write("a", "1\n"), Step::Stall("")]);
    world.open(SessionChoice::New).prompt("go", Delivery::Steer).unwrap();
    let mut running = world.open(SessionChoice::Latest);
    let planned = PlannedFile { path: "a".into(), action: FileAction::Delete, is_conflict: true };
    let plan = RewindPlan { prompt: Some("go".into()), files: vec![planned], left_out: Vec::new() };
    assert_eq!(running.query(Query::RewindPlan { rewind: back(1) }), Ok(Reply::RewindPlan(plan)));
    running.send(Command::Rewind { rewind: back(1), force: true }).unwrap();
    assert_eq!(world.disk.text("/p/a"), None);
}

#[test]
fn what_the_user_saves_during_a_turn_of_edits_is_not_the_turns() {
    let world = World::new([write("a", "1\n"), Step::Stall("so far")]);
    let mut running = world.open(SessionChoice::New);
    running.prompt("go", Delivery::Steer).unwrap();
    world.disk.put("/p/mine", "saved");
    running.send(Command::Interrupt).unwrap();
    rewind(&mut running, back(1)).unwrap();
    assert_eq!((world.disk.text("/p/a"), world.disk.text("/p/mine")), (None, Some("saved".into())));
}

/// Plays one turn. The user saves one file each time that the model is silent.
fn saving_meanwhile(script: Vec<Step>, saves: &[(&str, &str)]) -> (World, Running) {
    let world = World::new(script.into_iter().chain([Step::says("ok")]));
    world.disk.put("/p/b", "old\n");
    let mut running = world.open(SessionChoice::New);
    running.prompt("go", Delivery::Steer).unwrap();
    for (path, text) in saves {
        world.disk.put(path, text);
        let asked = world.record().requests.len();
        while world.record().requests.len() == asked && running.runtime.advance() {}
    }
    (world, running)
}

fn edit(path: &str, old: &str) -> Step {
    Step::calls("edit", json!({"path": path, "old_text": old, "new_text": "model's"}))
}

#[test]
fn what_the_user_saves_before_a_tool_edits_the_same_file_stays() {
    let script = vec![write("a", "1\n"), Step::Stall(""), edit("b", "old")];
    let (world, mut running) = saving_meanwhile(script, &[("/p/b", "old\nmine\n")]);
    rewind(&mut running, back(1)).unwrap();
    assert_eq!(world.disk.text("/p/b").as_deref(), Some("old\nmine\n"));
}

#[test]
fn what_the_user_saves_after_a_tools_edit_is_a_conflict() {
    for later in [vec![], vec![edit("b", "again")]] {
        let script = [edit("b", "old"), Step::Stall("")].into_iter().chain(later).collect();
        let (_, mut running) = saving_meanwhile(script, &[("/p/b", "model's\nmine\nagain\n")]);
        assert!(rewind(&mut running, back(1)).unwrap_err().message.contains("b may have been changed"));
    }
}

#[test]
fn a_command_that_only_looks_does_not_make_the_users_saves_the_turns() {
    let looks = Step::bash("cd src && grep -rn a *.rs | sort; find . -name b; sed -n 1,9p b");
    let (world, mut running) = saving_meanwhile(vec![write("a", "1\n"), looks, Step::Stall("")], &[("/p/b", "mine")]);
    rewind(&mut running, back(1)).unwrap();
    assert_eq!((world.disk.text("/p/a"), world.disk.text("/p/b")), (None, Some("mine".into())));
}

#[test]
fn what_a_command_broke_and_a_tool_mended_is_no_change() {
    let mend = Step::calls("edit", json!({"path": "b", "old_text": "broken", "new_text": "old"}));
    let (world, _) = saving_meanwhile(vec![Step::bash("make"), Step::Stall(""), mend], &[("/p/b", "broken\n")]);
    assert!(
        world
            .record()
            .log
            .iter()
            .any(|entry| matches!(entry, Entry::Changes { changes, .. } if changes.files.is_empty()))
    );
}
