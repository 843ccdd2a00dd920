use ports::{Api, Auth, Command, Credential, Delivery, ErrorKind, ModelSpec, Secret, SessionChoice};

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

#[test]
fn the_key_that_a_command_printed_is_masked() {
    let world = World::new([Step::bash("printed-key-123"), Step::says("ok")]);
    world.record().credentials = [("local".into(), Credential::Command("printed-key-123".into()))].into();
    world.run();
    assert_eq!(world.contents(), [crate::secrets::MASK]);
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
