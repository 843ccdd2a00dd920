use std::assert_matches;

use ports::{Api, Auth, Command, Credential, Delivery, ErrorKind, ModelSpec, Prompt, Secret, SessionChoice};

use crate::testing::{Step, World};

fn without_settings(variables: &[(&str, &str)]) -> World {
    let mut world = World::new([Step::says("a"), Step::says("b"), Step::says("c")]);
    world.disk.put("/u/.magi/settings.json", "{}");
    variables.iter().for_each(|(name, value)| world.launch.environment.set(name, value));
    world
}

fn last_spec(world: &World) -> ModelSpec {
    world.record().specs.last().unwrap().clone()
}

#[test]
fn a_key_variable_picks_its_provider_and_says_so() {
    let world = without_settings(&[
        ("GROQ_API_KEY", "g"),
        ("ANTHROPIC_AUTH_TOKEN", " t\n"),
        ("ANTHROPIC_BASE_URL", "http://proxy/"),
    ]);
    assert_eq!(world.run().notices(), ["Using anthropic/claude-opus-5-5, because ANTHROPIC_AUTH_TOKEN is set."]);
    let endpoint = last_spec(&world).endpoint;
    assert_eq!((endpoint.api, endpoint.auth, &*endpoint.base_url), (Api::Messages, Auth::Bearer, "http://proxy/v1"));
    assert_eq!(endpoint.key, Some(Secret::new("t")));
}

#[test]
fn with_no_key_a_local_server_is_found_on_any_of_its_ports() {
    let world = without_settings(&[]);
    world.record().servers =
        [("http://localhost:11434/v1", "nomic-embed"), ("http://127.0.0.1:8080/v1", "coder")].into();
    assert_eq!(world.run().notices(), ["Using llama.cpp/coder, because a llama.cpp server answers."]);
    assert_eq!(last_spec(&world).endpoint.base_url, "http://127.0.0.1:8080/v1");
}

#[test]
fn with_neither_three_lines_say_what_to_do_and_nothing_is_created() {
    let world = without_settings(&[]);
    let error = world.open(SessionChoice::New).prompt("go", Delivery::Steer).unwrap_err();
    assert_eq!((error.kind, error.message.lines().count()), (ErrorKind::NoProvider, 3));
    assert!(world.record().header.is_none());
}

#[test]
fn an_unknown_provider_or_a_missing_key_is_named() {
    let mut world = without_settings(&[]);
    world.launch.flags.model = "opnai/m".parse().ok();
    let error = world.engine(|_| {}).send(Command::Open { session: SessionChoice::New }).unwrap_err();
    assert!(error.kind == ErrorKind::Usage && error.message.contains("unknown provider `opnai`"));
    world.launch.flags.model = "openai/m".parse().ok();
    assert!(
        world
            .open(SessionChoice::New)
            .prompt("go", Delivery::Steer)
            .unwrap_err()
            .message
            .contains("set OPENAI_API_KEY")
    );
}

#[test]
fn a_key_command_runs_once() {
    let world = without_settings(&[]);
    world.record().credentials = [("deepseek".into(), Credential::Command("printed-key".into()))].into();
    world.run().turn("again");
    assert_eq!(last_spec(&world).endpoint.key, Some(Secret::new("printed-key")));
    assert_eq!(world.record().commands.len(), 1);
}

fn with_key_command(command: &str, script: impl IntoIterator<Item = Step>) -> World {
    let world = World::new(script);
    world.record().credentials = [("local".into(), Credential::Command(command.into()))].into();
    world
}

#[test]
fn a_printed_key_is_masked_before_the_first_turn() {
    let (key, delivery) = ("printed-key-123", Delivery::Steer);
    for first in [
        Command::Prompt { prompt: Prompt { attachments: vec!["key".into()], .."go".into() }, delivery },
        Command::Shell { command: key.into(), share: true },
    ] {
        let world = with_key_command(key, [Step::says("ok"), Step::says("ok")]);
        world.disk.put("/p/key", key);
        let mut running = world.open(SessionChoice::New);
        running.send(first).unwrap();
        running.turn("go");
        assert!(world.told().concat().contains(crate::secrets::MASK));
    }
}

#[test]
fn a_printed_key_stays_masked_when_the_settings_are_read_again_in_a_turn() {
    let world =
        with_key_command("printed-key-123", [Step::bash("later"), Step::bash("printed-key-123"), Step::says("ok")]);
    let mut running = world.open(SessionChoice::New);
    running.prompt("go", Delivery::Steer).unwrap();
    running.send(Command::Trust { text: None }).unwrap();
    world.record().later.clone().cancel();
    while running.runtime.advance() {}
    assert_eq!(world.contents()[1], crate::secrets::MASK);
}

#[test]
fn output_is_not_shared_while_the_key_is_unknown_and_an_interrupted_command_never_starts() {
    let shell = || Command::Shell { command: "own".into(), share: true };
    let world = with_key_command("false", []);
    world.open(SessionChoice::New).send(shell()).unwrap();
    assert_matches!(world.record().log.last(), Some(ports::Entry::Shell(run)) if !run.shared && run.output == "own");

    let world = with_key_command("hang", []);
    let mut running = world.open(SessionChoice::New);
    [shell(), Command::Interrupt].into_iter().for_each(|command| running.send(command).unwrap());
    assert_eq!(world.record().commands.len(), 1);
}

#[test]
fn a_key_command_that_hangs_is_named() {
    let refusal = with_key_command("hang", []).open(SessionChoice::New).prompt("go", Delivery::Steer).unwrap_err();
    assert_eq!(refusal.message, "the key command of local took more than 60s: hang");
}

#[test]
fn a_model_chosen_for_a_session_is_used_from_the_next_turn_and_on_resume() {
    let world = World::new([Step::says("a"), Step::says("b"), Step::says("c")]);
    let mut running = world.run();
    running.send(Command::SetModel { model: "local/other".parse().unwrap(), effort: None, save: false }).unwrap();
    running.turn("on");
    world.open(SessionChoice::Id("1".into())).turn("on");
    assert_eq!(world.record().specs.iter().map(|spec| &*spec.id.name).collect::<Vec<_>>(), ["m", "other", "other"]);
}
