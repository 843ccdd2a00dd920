use std::assert_matches;
use std::sync::Arc;

use ports::mock::MockValidator;
use ports::*;
use serde_json::json;

use crate::testing::{Step, World};

#[test]
fn the_turn_goes_on_until_the_command_passes_in_the_sandbox() {
    let world = World::new([Step::says("done"), Step::write("a"), Step::says("done")]);
    assert_eq!(world.open(SessionChoice::New).turn("/until exists /p/a"), Outcome::Done);
    let told = world.told();
    assert!(told[0].starts_with("Make `exists /p/a` pass.") && told[2].ends_with("[Exit code 1]"), "{told:?}");
    assert_eq!(world.record().commands.iter().filter(|command| command.confinement.is_some()).count(), 2);
}

#[test]
fn at_a_limit_the_outcome_is_what_the_command_says() {
    for (path, passes) in [("a", true), ("b", false)] {
        let mut world = World::new([Step::says("done"), Step::write(path)]);
        world.launch.flags.max_steps = 2.try_into().ok();
        assert_eq!(world.open(SessionChoice::New).turn("/until exists /p/a\nDo it") == Outcome::Done, passes);
    }
    let world = World::new((0..200).map(|n| Step::write(&n.to_string())));
    let mut running = world.open(SessionChoice::New);
    running.turn("/until false");
    assert!(running.failure().contains("limit of 200 steps"));
}

#[test]
fn an_answer_is_asked_for_again_until_it_fits() {
    let world = World::new(["Sure!", "[]", "Here:\n```json\n{\"a\": 1}\n```"].map(Step::says));
    let mut validator = MockValidator::new();
    validator.expect_violations().returning(|_, value| Ok((!value.is_object()).then(|| "want an object".into())));
    let mut running = world.engine(|outside| outside.validator = Arc::new(validator));
    running.send(Command::Open { session: SessionChoice::New }).unwrap();
    running
        .send(Command::Prompt { prompt: Prompt { schema: Some(json!({})), .."go".into() }, delivery: Delivery::Steer })
        .unwrap();
    assert!(running.events().contains(&Event::Result { value: json!({"a": 1}) }));
    assert!(world.told()[2].contains("It is not JSON") && world.told()[4].ends_with("want an object"));
}

#[test]
fn the_plan_shows_in_the_status_and_outlives_a_compaction_and_a_resume() {
    let plan = Step::calls("plan", json!({"steps": "1. [x] Look\r\n\n- [>] Mend\nTest"}));
    let world = World::new([plan, Step::says("ok"), Step::says("ok"), Step::says("ok")]);
    let mut running = world.run();
    ["on", "/compact", "on"].into_iter().for_each(|prompt| assert_eq!(running.turn(prompt), Outcome::Done));
    assert!(world.told()[0].contains("<plan>\n[x] Look\n[>] Mend\n[ ] Test\n</plan>"));
    assert_eq!(
        world.open(SessionChoice::Latest).snapshot().status.plan[1],
        PlanStep { text: "Mend".into(), state: StepState::InProgress }
    );
}

#[test]
fn with_no_sandbox_the_command_takes_a_rule_and_that_is_said_before_any_work() {
    let mut world = World::new([Step::says("done")]);
    world.record().level = Some(SandboxLevel::None);
    let outcome = world.open(SessionChoice::New).turn("/until make");
    assert!(
        matches!(outcome, Outcome::Failed { message } if message.ends_with("--allow 'make;'"))
            && world.record().requests.is_empty()
    );
    world.launch.flags.allow.push("make".into());
    assert_eq!(world.open(SessionChoice::New).turn("/until make"), Outcome::Done);
}

#[test]
fn neither_a_limit_nor_an_interrupt_gets_a_turn_past_its_hook() {
    let mut world = World::new([Step::write("a"), Step::says("done")]);
    world.launch.flags.max_steps = 1.try_into().ok();
    world.set(r#""hooks": {"turn_end": [{"command": "object"}]}"#);
    assert_matches!(world.open(SessionChoice::New).turn("/until exists /p/a"), Outcome::Failed { .. });

    world.set(r#""hooks": {"turn_end": [{"command": "hang"}]}"#);
    let mut running = world.open(SessionChoice::New);
    running.prompt("go", Delivery::Steer).unwrap();
    running.send(Command::Interrupt).unwrap();
    assert_eq!(running.outcome(), Outcome::Interrupted);
}
