use std::assert_matches;

use ports::*;
use serde_json::json;

use crate::testing::{Step, World, call, reply};

fn hand_over(profile: &str) -> Step {
    Step::calls("subagent", json!({"task": "the task", "profile": profile}))
}

fn many(count: usize) -> Step {
    Step::Reply(reply("", (0..count).map(|n| call("subagent", json!({"task": format!("task {n}")})))))
}

#[test]
fn it_starts_fresh_reports_back_and_its_work_counts_as_the_turns() {
    let steps =
        [hand_over(""), Step::write("a").counted(), Step::says("the report").counted(), Step::says("ok").counted()];
    let world = World::new(steps);
    let mut running = world.run();
    let (setup, first) = world.record().requests[1].clone();
    assert_matches!(&first[..], [Message::User(task)] if task.text == "the task");
    assert!(setup.tools.iter().all(|tool| tool.name != "subagent"));
    assert_eq!(world.contents(), ["the report"]);
    assert_eq!(world.record().children[0].contents(), ["Created a (1 line)."]);
    assert_matches!(world.record().log.last(), Some(Entry::TurnEnded { usage, .. }) if usage.input == 3000);
    assert_eq!(world.open(SessionChoice::Latest).snapshot().status.usage.input, 3000);

    let rewind = Rewind::Turns { turns: 1, files: true, conversation: true };
    running.send(Command::Rewind { rewind, force: false }).unwrap();
    assert_eq!(world.disk.text("/p/a"), None);
}

#[test]
fn its_calls_are_told_and_a_latecomer_hears_of_the_last() {
    let world = World::new([hand_over(""), Step::write("a"), Step::bash("hang")]);
    let mut running = world.open(SessionChoice::New);
    running.prompt("go", Delivery::Steer).unwrap();
    let tools = |events: &[Event]| {
        let tool =
            |event: &Event| if let Event::SubagentCalled { call, .. } = event { Some(call.tool.clone()) } else { None };
        events.iter().filter_map(tool).collect::<Vec<_>>()
    };
    assert_eq!(tools(running.events()), ["write", "bash"]);
    assert_eq!(tools(&running.snapshot().live), ["bash"]);
}

#[test]
fn only_so_many_run_at_once_and_all_stop_with_their_parent() {
    let world = World::new([many(3), Step::bash("hang"), Step::Stall("so far")]);
    world.set(r#""subagents": {"max_running": 2}"#);
    let mut running = world.open(SessionChoice::New);
    running.prompt("go", Delivery::Steer).unwrap();
    assert_eq!(world.record().requests.len(), 3);
    running.send(Command::Interrupt).unwrap();
    assert_eq!((running.outcome(), world.results().len()), (Outcome::Interrupted, 3));
    let children = world.record().children.clone();
    let has_ended = |child: &World| {
        matches!(child.record().log.last(), Some(Entry::TurnEnded { outcome: Outcome::Interrupted, .. }))
    };
    assert!(children.len() == 2 && children.iter().all(has_ended));
}

#[test]
fn it_has_its_parents_mode_and_its_questions_reach_the_user() {
    let mut world =
        World::new([many(2), Step::write("a"), Step::write("b"), Step::says("1"), Step::says("2"), Step::says("ok")]);
    (world.launch.flags.is_attended, world.launch.flags.permissions) = (true, Some(Mode::Ask));
    let mut running = world.open(SessionChoice::New);
    running.prompt("go", Delivery::Steer).unwrap();
    let ids = [Answer::Once, Answer::No { comment: String::new() }].map(|answer| running.answer(answer).call_id);
    assert_ne!(ids[0], ids[1]);
    assert_eq!(
        (running.outcome(), world.disk.text("/p/a").is_some(), world.disk.text("/p/b")),
        (Outcome::Done, true, None)
    );
}

#[test]
fn a_profile_sets_the_prompt_the_model_and_the_tools_however_it_is_saved() {
    for tools in
        ["tools: Read, Glob", "Tools: [read, \"find\"]", "tools:\r\n  - read\r\n  - find", "tools:\r\n- read\r\n- find"]
    {
        let world =
            World::new([hand_over("Scout"), Step::write("a"), hand_over(""), Step::says("no"), Step::says("ok")]);
        world.disk.put(
            "/p/.agents/agents/scout.MD",
            format!("\u{feff}---\r\ndescription: Looks\r\nmodel: local/small\r\n{tools}\r\n---\r\nOnly look."),
        );
        world.disk.put("/u/.magi/agents/scout.md", "Beaten.");
        world.run();
        let record = world.record();
        let (main, own) = (&record.requests[0].0, &record.requests[1].0);
        assert!(
            main.system.contains("- scout: Looks")
                && own.system.ends_with("Only look.")
                && record.specs[1].id.name == "small"
        );
        assert_eq!(own.tools.iter().map(|tool| &*tool.name).collect::<Vec<_>>(), ["read", "find"], "{tools}");
        assert!(record.children[0].contents().iter().all(|result| result.contains("does not have the tool")));
    }
}

#[test]
fn a_profile_behind_a_link_or_with_unreadable_tools_is_refused() {
    let world = World::new([hand_over("linked"), hand_over("mapped"), Step::says("ok")]);
    world.disk.put("/elsewhere/a.md", "Secret.");
    world.disk.link("/p/.agents/agents", "/elsewhere");
    world.disk.link("/u/.magi/agents/linked.md", "/elsewhere/a.md");
    world.disk.put("/u/.magi/agents/mapped.md", "---\ntools:\n  write: false\n---\nLook.");
    assert_eq!(world.run().notices().len(), 3);
    assert!(world.contents().iter().all(|result| result.ends_with("use one of: [].")));
}

#[test]
fn its_failure_is_a_result_and_its_report_reaches_the_summary() {
    let world = World::new([
        hand_over(""),
        Step::fails(Fault::Rejected),
        hand_over(""),
        Step::says("FOUND IT"),
        Step::says("ok"),
    ]);
    world.set(r#""summaries": {"enabled": true}"#);
    assert_eq!(world.run().outcome(), Outcome::Done);
    assert!(world.contents()[0].starts_with("The subagent failed") && world.record().asides[0].contains("FOUND IT"));
}

#[test]
fn a_projects_profile_can_withhold_tools_but_cannot_choose_the_provider() {
    let world = World::new([hand_over("a"), Step::write("a"), Step::says("no"), Step::says("ok")]);
    world.disk.put("/p/.agents/agents/a.md", "---\nmodel: ollama/x\ndisallowedTools: Write, Bash\n---\nLook.");
    world.run();
    assert!(world.disk.text("/p/a").is_none() && world.record().specs.iter().all(|spec| spec.id.provider == "local"));
}
