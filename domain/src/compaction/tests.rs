use ports::*;
use serde_json::json;

use crate::testing::{Step, World};

fn with_window(window: Option<u64>, script: impl IntoIterator<Item = Step>) -> World {
    let world = World::new(script);
    let models = window.map_or(json!({}), |window| json!({"m": {"context_window": window}}));
    world.disk.put(
        "/u/.magi/settings.json",
        json!({"model": "local/m", "providers": {"local": {"base_url": "http://model", "models": models}}}).to_string(),
    );
    world.disk.put("/p/big", "a line of some words\n".repeat(150));
    world
}

fn reads(count: usize) -> impl Iterator<Item = Step> {
    (0..count).map(|_| Step::calls("read", json!({"path": "big"})))
}

fn compactions(world: &World) -> usize {
    world.record().log.iter().filter(|entry| entry.kind() == EntryKind::Compacted).count()
}

#[test]
fn rules_requests_and_changed_files_survive_in_mid_task_and_in_a_resume() {
    let start = [
        Step::calls("skill", json!({"name": "tidy"})),
        Step::calls("write", json!({"path": "sub/made", "content": "x"})),
    ];
    let world = with_window(Some(8000), start.into_iter().chain(reads(30)).chain([Step::says("ok"), Step::says("ok")]));
    [
        ("/p/AGENTS.md", "root rule"),
        ("/p/sub/AGENTS.md", "sub rule"),
        ("/p/.agents/skills/tidy/SKILL.md", "---\ndescription: d\n---\nskill rule"),
    ]
    .iter()
    .for_each(|(path, text)| world.disk.put(path, text));
    world.record().real_window = Some(8000);
    assert_eq!(world.open(SessionChoice::New).turn("task rule"), Outcome::Done);
    let (told, refusals) = (world.told(), world.record().refusals);
    assert!(
        ["sub rule", "skill rule", "task rule", "sub/made", "an aside"].iter().all(|text| told[0].contains(text)),
        "{}",
        told[0]
    );
    assert!(compactions(&world) > 3 && refusals == 0 && told.last().unwrap().contains("150\ta line"));

    world.open(SessionChoice::Latest).turn("more");
    assert_eq!(world.told()[..told.len()], told);
    assert!(world.record().requests.last().unwrap().0.system.contains("root rule"));
}

#[test]
fn the_model_and_the_user_hear_of_a_skill_that_cannot_be_kept() {
    let world = with_window(Some(16_000), [Step::calls("skill", json!({"name": "long"})), Step::says("ok")]);
    world
        .disk
        .put("/p/.agents/skills/long/SKILL.md", format!("---\ndescription: d\n---\n{}", "skill rule ".repeat(2200)));
    let mut running = world.run();
    running.outcome();
    running.turn("/compact");
    assert!(running.notices().iter().any(|notice| notice.contains("skill is too large")));
    world.record().script.push_back(Step::says("ok"));
    running.turn("more");
    assert!(world.told()[0].contains("Load it again") && !world.told()[0].contains("skill rule"));
}

#[test]
fn a_history_that_is_far_too_large_is_summarised_in_parts() {
    let world = with_window(None, reads(60).chain([Step::says("ok"), Step::says("ok")]));
    let mut running = world.run();
    world.record().real_window = Some(3000);
    assert_eq!(running.turn("newest"), Outcome::Done);
    assert!(world.told()[0].contains("<earlier_request>\ngo\n") && world.told().last().unwrap() == "newest");
    assert!(world.record().asides.len() < 60);
}

#[test]
fn one_result_larger_than_the_window_is_cut() {
    let world = with_window(Some(4000), reads(1).chain([Step::says("ok")]));
    world.disk.put("/p/big", "a line of some words\n".repeat(1500));
    world.record().real_window = Some(4000);
    assert_eq!(world.run().outcome(), Outcome::Done);
    assert!(world.told().last().unwrap().contains("bytes are cut"));
}

#[test]
fn what_cannot_be_freed_is_a_clear_error_and_no_loop() {
    let world = with_window(Some(4000), []);
    world.disk.put("/p/AGENTS.md", "A rule. ".repeat(2000));
    assert!(world.run().failure().contains("instructions and tools alone"));

    let world = with_window(Some(4000), [Step::says("ok")]);
    let mut running = world.open(SessionChoice::New);
    running.turn(&"word ".repeat(5000));
    assert!(running.failure().contains("prompt is too large"));
    assert_eq!(running.turn("short"), Outcome::Done);

    let world = with_window(None, reads(9).chain((0..9).map(|_| Step::fails(Fault::Overflow))));
    assert!(matches!(world.run().outcome(), Outcome::Failed { .. }) && !world.record().script.is_empty());
}

#[test]
fn a_wished_one_restarts_nothing_and_a_failed_one_loses_nothing() {
    let world = with_window(None, reads(2).chain([Step::says("final"), Step::says("ok")]));
    let mut running = world.run();
    world.record().aside_script.push_back(Step::fails(Fault::Rejected));
    running.turn("/compact");
    assert!(running.failure().contains("Nothing is lost") && compactions(&world) == 0);
    assert_eq!(running.turn("/compact the tests"), Outcome::Done);
    assert!(world.record().asides[1].ends_with("keep this: the tests"));
    assert_eq!(world.record().requests.len(), 3);
    running.turn("on");
    assert_eq!(world.told()[1..], ["final", "on"]);
}

#[test]
fn a_turn_that_a_crash_cut_short_compacts_into_a_valid_request() {
    let world = with_window(None, reads(1).chain([Step::calls("bash", json!({"command": "hang"})), Step::says("ok")]));
    world.open(SessionChoice::New).prompt("go", Delivery::Steer).unwrap();
    let mut running = world.open(SessionChoice::Latest);
    assert_eq!([running.turn("/compact"), running.turn("on")], [Outcome::Done, Outcome::Done]);
    assert!(world.told()[2].contains("interrupted"));
}

#[test]
fn a_server_is_asked_for_its_window_once_the_conversation_could_fill_one() {
    let world = with_window(None, reads(12).chain([Step::says("ok")]));
    world.record().told_window = Some(6000);
    assert_eq!(world.run().snapshot().status.context_window, Some(6000));
    assert!(compactions(&world) > 0);
}

#[test]
fn a_resume_reads_what_survived_and_not_the_whole_log() {
    let world = with_window(Some(8000), reads(300).chain([Step::says("ok")]));
    world.run();
    world.record().entries_read = 0;
    world.open(SessionChoice::Latest);
    assert!(compactions(&world) > 50 && world.record().entries_read < crate::hub::PAGE_ENTRIES + 20);
}

#[test]
fn a_summary_loses_its_reasoning_but_not_what_stands_before_a_mention_of_the_tag() {
    for (said, kept) in [
        ("<think>hm</think>\nDone.", "Done."),
        ("hm.</think>Done.", "Done."),
        ("Strip `</think>` only.", "Strip `</think>` only."),
    ] {
        let world = with_window(None, reads(20).chain([Step::says("ok")]));
        let mut running = world.run();
        world.record().aside_script = [Step::says(said)].into();
        running.turn("/compact");
        assert!(
            world.record().log.iter().any(|entry| matches!(entry, Entry::Compacted(done) if done.summary == kept)),
            "{said}"
        );
    }
}

#[test]
fn the_fallback_model_writes_the_summary_of_its_own_turn() {
    let world =
        with_window(None, [Step::fails(Fault::NoCredit)].into_iter().chain(reads(20)).chain([Step::says("ok")]));
    world.set(r#""fallback_model": "local/spare", "titles": {"enabled": false}"#);
    world.record().real_window = Some(8000);
    assert_eq!(world.run().outcome(), Outcome::Done);
    assert!(compactions(&world) > 0 && world.record().specs[1..].iter().all(|spec| spec.id.name == "spare"));
}

#[test]
fn a_file_whose_read_was_compacted_away_must_be_read_again_before_it_is_replaced() {
    let edit = Step::calls("edit", json!({"path": "a", "old_text": "one", "new_text": "two"}));
    let script = [Step::calls("read", json!({"path": "a"}))].into_iter().chain(reads(20));
    let world =
        with_window(None, script.chain([edit, Step::fails(Fault::Overflow), Step::write("a"), Step::says("ok")]));
    world.disk.put("/p/a", "one\n");
    world.run();
    assert!(world.contents().last().unwrap().contains("you have not read it"));
}

#[test]
fn a_request_that_was_too_large_for_its_images_does_not_shrink_the_window() {
    let script = reads(10).chain([Step::calls("read", json!({"path": "a.gif"})), Step::fails(Fault::Overflow)]);
    let world = with_window(Some(200_000), script.chain(reads(20)).chain([Step::says("ok")]));
    world
        .disk
        .put("/p/a.gif", b"GIF89a\x01\x00\x01\x00\x00\x00\x00,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;");
    assert_eq!((world.run().outcome(), compactions(&world)), (Outcome::Done, 1));
}
