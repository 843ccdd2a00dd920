use ports::*;
use serde_json::{Value, json};

use crate::testing::{Step, World};

fn world(hooks: Value, steps: impl IntoIterator<Item = Step>) -> World {
    let world = World::new(steps);
    world.set(&format!(r#""hooks": {hooks}"#));
    world
}

#[test]
fn each_moment_gets_its_facts_and_adds_its_context() {
    let hook = |words: &str| json!([{"command": words}]);
    let hooks = json!({"session_start": hook("S"), "prompt": hook("P"), "before_tool": hook("B"), "After_Tool": hook("A"), "turn_end": hook("E")});
    let world = world(hooks, [Step::write("a"), Step::says("ok"), Step::says("ok")]);
    world.run().turn("more");
    let inputs: Vec<Value> = world.record().inputs.iter().map(|text| serde_json::from_str(text).unwrap()).collect();
    let events: Vec<_> = inputs.iter().map(|input| input["event"].as_str().unwrap()).collect();
    assert_eq!(events, ["session_start", "prompt", "before_tool", "after_tool", "turn_end", "prompt", "turn_end"]);
    assert_eq!([&inputs[1]["prompt"], &inputs[2]["arguments"]["path"], &inputs[4]["answer"]], ["go", "a", "ok"]);
    assert_eq!(inputs[3]["result"]["success"], true);
    let told = world.told();
    assert!(
        told[0].contains("\nS\n")
            && told[0].ends_with("\nP")
            && told[2].ends_with("adds: B\nA hook adds: A")
            && told[4].ends_with("\nE"),
        "{told:?}"
    );
    assert!(world.record().commands.iter().all(|command| command.confinement.is_some()));
}

#[test]
fn a_guard_blocks_when_it_objects_fails_or_takes_too_long() {
    for (command, words) in [("object", ": object"), ("false", "[Exit code 1] false"), ("hang", "more than 30s")] {
        let before = world(
            json!({"before_tool": [{"command": command, "tools": ["Edit|Wri*"]}]}),
            [Step::write("a"), Step::bash("ls"), Step::says("ok")],
        );
        before.run();
        assert!(before.contents()[0].ends_with(words) && before.results()[1].success, "{:?}", before.contents());
        assert_eq!(before.disk.text("/p/a"), None);

        let prompt = world(json!({"prompt": [{"command": command}]}), []);
        assert!(prompt.open(SessionChoice::New).prompt("go", Delivery::Steer).unwrap_err().message.ends_with(words));
        assert!(prompt.record().log.is_empty());
    }
}

#[test]
fn another_hook_that_fails_only_warns() {
    let failing = json!([{"command": "false", "access": "outside"}]);
    let world = world(
        json!({"session_start": failing, "after_tool": failing, "turn_end": failing}),
        [Step::write("a"), Step::says("ok")],
    );
    let mut running = world.run();
    assert_eq!((running.outcome(), running.notices().len(), world.results()[0].success), (Outcome::Done, 3, true));
    assert!(world.record().commands.iter().all(|command| command.confinement.is_none()));
}

#[test]
fn an_objection_at_the_end_sends_the_model_back_but_not_for_ever() {
    let world = world(json!({"turn_end": [{"command": "object"}]}), (0..5).map(|_| Step::says("done")));
    assert!(world.run().failure().contains("given up"));
    assert!(world.told().last().unwrap().ends_with("end yet.</note>\nobject"));
}

#[test]
fn a_guard_sees_through_subagents_and_wrapped_calls() {
    let wrapped = Step::calls("mcp_call", json!({"tool": "mcp__s__drop"}));
    let steps =
        [Step::calls("subagent", json!({"task": "t"})), Step::write("a"), Step::says("no"), wrapped, Step::says("ok")];
    let world = world(json!({"before_tool": [{"command": "object", "tools": ["write", "mcp__s"]}]}), steps);
    world.run();
    assert!(world.disk.text("/p/a").is_none() && world.contents()[1].contains("blocked"));
}

#[test]
fn a_mistyped_moment_is_an_error() {
    let world = world(json!({"PreToolUse": [{"command": "guard"}]}), []);
    assert!(
        world
            .engine(|_| {})
            .send(Command::Open { session: SessionChoice::New })
            .unwrap_err()
            .message
            .contains("before_tool")
    );
}

#[test]
fn what_session_start_says_outlives_a_first_prompt_that_could_not_begin() {
    let world = world(json!({"session_start": [{"command": "S"}]}), [Step::says("ok")]);
    let mut running = world.open(SessionChoice::New);
    world.record().capacity = Some(0);
    assert!(running.prompt("go", Delivery::Steer).is_err());
    world.record().capacity = None;
    running.turn("go");
    assert!(world.told()[0].contains("\nS"));
}

#[test]
fn a_hook_that_floods_is_stopped_and_named() {
    let mut running = world(json!({"prompt": [{"command": "flood"}]}), []).open(SessionChoice::New);
    assert!(
        running.prompt("go", Delivery::Steer).unwrap_err().message.ends_with("it printed over the limit of 16 MiB")
    );
}
