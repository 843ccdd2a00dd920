use std::assert_matches;
use std::sync::Arc;
use std::time::Duration;

use ports::*;
use serde_json::json;

use crate::testing::{Running, Step, World, call, reply};

fn bash(command: &str) -> Step {
    Step::calls("bash", json!({"command": command}))
}

fn started(world: &World) -> Running {
    let mut running = world.open(SessionChoice::New);
    running.prompt("go", Delivery::Steer).unwrap();
    running
}

fn waits(running: &mut Running) -> Vec<u64> {
    let wait = |event: &Event| if let Event::Retrying { wait_ms, .. } = event { Some(*wait_ms) } else { None };
    running.events().iter().filter_map(wait).collect()
}

#[test]
fn reads_run_together_changes_run_alone_and_results_keep_their_order() {
    let read = |path| call("read", json!({"path": path}));
    let calls = [read("a"), read("./a"), call("write", json!({"path": "a", "content": "new"})), read("a")];
    let world = World::new([Step::Reply(reply("", calls)), Step::says("done")]);
    world.disk.put("/p/a", "old");
    let mut running = world.run();

    let story = |event: &Event| match event {
        Event::ToolStarted { .. } => Some("start"),
        Event::Entry(Entry::ToolResult(_)) => Some("end"),
        _ => None,
    };
    assert_eq!(
        running.events().iter().filter_map(story).collect::<Vec<_>>().join(" "),
        "start start end end start end start end"
    );
    assert_eq!(world.told()[2..], ["1\told", "1\told", "Wrote a (1 line).", "1\tnew"]);
    assert_eq!(running.outcome(), Outcome::Done);
}

#[test]
fn the_log_is_synced_before_a_tool_runs_and_before_the_turn_is_done() {
    let world = World::new([bash("hang")]);
    let mut running = started(&world);
    assert_eq!(world.record().commands.len(), 1);
    assert_eq!(world.record().synced, 4);
    running.send(Command::Interrupt).unwrap();
    assert_eq!(world.record().synced, 7);
}

#[test]
fn an_interrupt_keeps_what_was_said_and_takes_no_time() {
    let world = World::new([Step::Stall("half a tho"), Step::says("ok")]);
    let mut running = started(&world);
    running.send(Command::Interrupt).unwrap();
    assert_eq!(running.outcome(), Outcome::Interrupted);
    running.turn("on");
    assert_eq!(world.told(), ["go", "half a tho", "on"]);
}

#[test]
fn an_interrupt_gives_each_call_one_result_and_returns_what_waits() {
    let calls = ["hang", "never"].map(|command| call("bash", json!({"command": command})));
    let world = World::new([Step::Reply(reply("", calls))]);
    let mut running = started(&world);
    running.prompt("later", Delivery::FollowUp).unwrap();
    running.send(Command::Interrupt).unwrap();

    let contents: Vec<_> = world.results().iter().map(|result| result.content.clone()).collect();
    assert_eq!(contents, ["hang\n[The user interrupted it]", "The user interrupted the turn before this call ran."]);
    assert!(running.events().contains(&Event::Returned { texts: vec!["later".into()] }));
    assert_eq!(world.record().commands.len(), 1);
}

#[test]
fn steering_arrives_at_the_next_step_and_a_follow_up_after_the_turn() {
    let world = World::new([bash("hang"), Step::says("first"), Step::says("second")]);
    let mut running = started(&world);
    running.prompt("then this", Delivery::FollowUp).unwrap();
    running.prompt("steer", Delivery::Steer).unwrap();
    running.send(Command::Shell { command: "mine".into(), share: true }).unwrap();
    running.send(Command::Shell { command: "private".into(), share: false }).unwrap();
    while running.runtime.advance() {}

    let told = world.told();
    assert!(told[2].contains("Timed out after 120 s") && told[3].contains("$ mine\nmine"), "{told:?}");
    assert_eq!(told[4..], ["steer", "first", "then this"]);
}

#[test]
fn a_latecomer_is_given_the_work_under_way() {
    let world = World::new([bash("hang"), Step::Stall("so far")]);
    let mut running = started(&world);
    running.runtime.advance();
    let live = running.snapshot().live;
    assert!(
        matches!(&live[..], [Event::TurnStarted { .. }, Event::ToolStarted { .. }, Event::Output { lines, .. }] if lines == "hang\n")
    );
    // To the command's time limit.
    assert!(running.runtime.advance());
    assert_eq!(running.snapshot().live[1..], [Event::TextDelta { text: "so far".into() }]);
    running.send(Command::Interrupt).unwrap();
    assert_eq!(running.snapshot().live, []);
}

#[test]
fn a_session_cut_after_any_entry_resumes_with_a_valid_request() {
    let script =
        || [Step::Reply(reply("", [call("bash", r#"{"command":"a"}"#), call("nope", "{}")])), Step::says("done")];
    for kept in 0..=7 {
        let world = World::new(script());
        world.run();
        world.record().log.truncate(kept);
        world.record().script = [Step::says("again")].into();
        assert_eq!(world.open(SessionChoice::Latest).turn("on"), Outcome::Done, "{kept}");
        assert_eq!(world.results().len(), if kept < 3 { 0 } else { 2 });
        assert_eq!(world.record().commands.len(), 1, "nothing is run again");
    }
}

#[test]
fn a_full_disk_stops_the_turn_and_the_next_one_works() {
    let world = World::new([bash("a"), Step::says("ok")]);
    world.record().capacity = Some(3);
    let mut running = world.run();
    assert!(running.failure().starts_with("no space left"));
    assert!(running.prompt("on", Delivery::Steer).unwrap_err().message.starts_with("no space left"));
    world.record().capacity = None;
    assert_eq!(running.turn("on"), Outcome::Done);
    assert!(world.told()[2].contains("interrupted"));
}

#[test]
fn a_repeated_failing_call_is_told_so_and_then_stopped() {
    let world = World::new((0..9).map(|_| bash("false")));
    assert!(world.run().failure().contains("repeated one failing `bash` call 5 times"));
    let warned: Vec<_> =
        world.results().iter().map(|result| result.content.contains("repeated this same call")).collect();
    assert_eq!(warned, [false, false, true, true, true]);

    let fixes =
        (0..6).flat_map(|n| [bash("false"), Step::calls("write", json!({"path": "a", "content": n.to_string()}))]);
    assert_eq!(World::new(fixes.chain([Step::says("done")])).run().outcome(), Outcome::Done);
}

#[test]
fn the_step_limit_fails_the_turn() {
    let mut world = World::new([bash("a"), bash("b"), bash("c")]);
    world.launch.flags.max_steps = 2.try_into().ok();
    assert!(world.run().failure().contains("limit of 2 steps"));
    assert_eq!(world.record().requests.len(), 2);
}

#[test]
fn a_call_that_was_cut_off_never_runs() {
    for stop in [Stop::Length, Stop::Finished] {
        let cut = reply("", [call("write", r#"{"path": "a", "content": "hal"#)]);
        let world = World::new([Step::Reply(AssistantMessage { stop, ..cut }), Step::says("ok")]);
        assert_eq!(world.run().outcome(), Outcome::Done);
        assert!(world.told()[2].contains("cut off") && world.told()[2].contains("Send less"));
        assert_eq!(world.disk.text("/p/a"), None);
    }
}

#[test]
fn a_refusal_runs_no_call_and_a_cut_answer_is_no_success() {
    let refused =
        AssistantMessage { stop: Stop::Refused("policy".into()), ..reply("", [call("bash", r#"{"command":"a"}"#)]) };
    let world =
        World::new([Step::Reply(refused), Step::Reply(AssistantMessage { stop: Stop::Length, ..reply("hal", []) })]);
    let mut running = world.run();
    assert_eq!(running.failure(), "the model refused: policy");
    running.turn("on");
    assert!(running.failure().contains("output limit") && world.record().commands.is_empty());
}

#[test]
fn passing_faults_are_retried_with_visible_back_off() {
    let asked = |seconds| ProviderError {
        retry_after: Some(Duration::from_secs(seconds)),
        ..ProviderError::new(Fault::RateLimited, "")
    };
    let world =
        World::new([Step::fails(Fault::Transient), Step::Stall("lost"), Step::Fail(asked(7)), Step::says("ok")]);
    let mut running = world.run();
    assert_eq!((waits(&mut running), running.outcome()), (vec![500, 1000, 7000], Outcome::Done));
    assert!(!format!("{:?}", world.record().log).contains("lost"));

    let mut running = World::new((0..9).map(|_| Step::fails(Fault::Transient))).run();
    assert_eq!(waits(&mut running), [500, 1000, 2000, 4000, 8000, 16000, 30000]);
    assert!(running.failure().contains("failed 8 times"));
    assert!(World::new([Step::Fail(asked(3600))]).run().failure().contains("wait of 3600 s"));
}

#[test]
fn reasoning_that_is_refused_is_left_out_from_then_on() {
    let mut thoughtful = reply("", [call("bash", json!({"command": "ls"}))]);
    thoughtful.parts.insert(0, Part::Reasoning { text: "a thought".into(), native: None });
    let refusal = || Step::fails(Fault::ReasoningRejected);
    let world = World::new([Step::Reply(thoughtful), refusal(), bash("pwd"), Step::says("ok")]);
    assert_eq!(world.run().outcome(), Outcome::Done);
    let holds_it: Vec<_> =
        world.record().requests.iter().map(|sent| format!("{sent:?}").contains("a thought")).collect();
    assert_eq!(holds_it, [false, true, false, false]);

    assert!(World::new([refusal(), refusal()]).run().failure().contains("refused the request"));
}

#[test]
fn an_interrupt_ends_a_back_off() {
    let mut running = started(&World::new([Step::fails(Fault::RateLimited)]));
    running.send(Command::Interrupt).unwrap();
    assert_eq!(running.outcome(), Outcome::Interrupted);
}

#[test]
fn hopeless_faults_fail_at_once_and_name_the_fix() {
    for (fault, fix) in
        [(Fault::BadKey, "magi login local"), (Fault::NoCredit, "Add credit"), (Fault::NotFound, "magi models")]
    {
        let mut running = World::new([Step::fails(fault)]).run();
        assert!(running.failure().contains(fix) && waits(&mut running).is_empty());
    }
}

#[test]
fn a_rejected_image_becomes_a_note_for_good() {
    let world = World::new([
        Step::calls("read", json!({"path": "a.gif"})),
        Step::fails(Fault::Rejected),
        Step::says("ok"),
        Step::says("ok"),
    ]);
    world.disk.put("/p/a.gif", b"GIF89a\x01\0\x01\0\0\0\0;");
    assert_eq!(world.run().outcome(), Outcome::Done);
    world.open(SessionChoice::Latest).turn("on");
    let has_image = |(_, messages): &(Arc<Setup>, Vec<Message>)| matches!(messages.get(2), Some(Message::Tool(result)) if result.image.is_some());
    assert_eq!(world.record().requests.iter().map(has_image).collect::<Vec<_>>(), [false, true, false, false]);
    assert!(world.told()[2].contains("The provider refused it"));
}

#[test]
fn a_panic_fails_the_turn_and_not_the_session() {
    let world = World::new([]);
    let mut running = world.run();
    assert!(running.failure().contains("bug"));
    assert_eq!(running.snapshot().live, []);
}

#[test]
fn an_empty_reply_to_a_prompt_is_a_failure() {
    assert!(World::new([Step::says(" ")]).run().failure().contains("empty reply"));
}

#[test]
fn a_waiting_prompt_comes_back_as_it_was_typed() {
    let mut running = started(&World::new([Step::Stall("")]));
    running.prompt("/until cargo test\nfix it", Delivery::Steer).unwrap();
    running.send(Command::Withdraw).unwrap();
    assert_eq!(running.events().last(), Some(&Event::Returned { texts: vec!["/until cargo test\nfix it".into()] }));
}

#[test]
fn a_bug_at_the_end_of_a_turn_leaves_the_session_free() {
    let world = World::new([Step::bash("make"), Step::says("ok")]);
    let mut snapshots = mock::MockSnapshots::new();
    snapshots.expect_take().returning(|_| Ok(SnapshotId("s".into())));
    snapshots.expect_compare().returning(|_, _| panic!("a bug"));
    let mut running = world.engine(|outside| outside.snapshots = Arc::new(snapshots));
    running.send(Command::Open { session: SessionChoice::New }).unwrap();
    assert_matches!(running.turn("go"), Outcome::Failed { message } if message.contains("a bug of its own"));
    running.send(Command::Close).unwrap();
}
