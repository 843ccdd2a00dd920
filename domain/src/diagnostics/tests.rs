use std::sync::Arc;

use ports::mock::{MockLanguageClient, MockLanguageServer};
use ports::*;
use serde_json::json;

use crate::testing::{Running, Step, World};

fn edit(path: &str, old: &str, new: &str) -> Step {
    Step::calls("edit", json!({"path": path, "old_text": old, "new_text": new}))
}

fn world(steps: impl IntoIterator<Item = Step>) -> World {
    let world = World::new(steps.into_iter().chain([Step::says("ok")]));
    world.set(r#""language_servers": {"Python": {}}"#);
    ["/p/a.PY", "/p/a.txt"].iter().for_each(|path| world.disk.put(path, "top\nbad old\n"));
    world
}

/// Each line that starts with `bad` is an error, and the word `crash` ends the server.
fn run(world: &World) -> Running {
    let mut client = MockLanguageClient::new();
    client.expect_connect().returning(|_, _, _| {
        let mut server = MockLanguageServer::new();
        server.expect_errors().returning(|source| {
            let bad = source.text.lines().zip(1..).filter(|(text, _)| text.starts_with("bad"));
            let errors = bad.map(|(text, line)| CodeError { line, message: text.into() }).collect();
            if source.text.contains("crash") { Err("it exited".into()) } else { Ok(errors) }
        });
        Arc::new(server)
    });
    run_with(world, client)
}

fn run_with(world: &World, client: MockLanguageClient) -> Running {
    let mut running = world.engine(|outside| outside.languages = Arc::new(client));
    running.send(Command::Open { session: SessionChoice::New }).unwrap();
    running.turn("go");
    running
}

#[test]
fn only_the_errors_that_an_edit_caused_come_back_from_one_confined_server() {
    let world =
        world([edit("a.txt", "top", "bad"), edit("a.PY", "top", "top\nbad new"), edit("a.PY", "top", "top\nfine")]);
    run(&world);
    let expected = [
        "Edited a.txt at line 1.",
        "Edited a.PY at line 1.\nThis edit caused 1 error:\na.PY:2: bad new",
        "Edited a.PY at line 1.",
    ];
    assert_eq!(world.contents(), expected);
    let commands = &world.record().commands;
    assert!(
        commands.len() == 1 && commands[0].confinement.as_ref().is_some_and(|confinement| !confinement.has_network)
    );
}

#[test]
fn a_server_that_keeps_dying_is_given_up_and_no_edit_fails() {
    let world = world((0..5).map(|_| edit("a.PY", "top", "top crash")));
    assert_eq!(run(&world).notices(), ["the python language server failed: it exited"]);
    assert!(world.results().iter().all(|result| result.success));
    assert_eq!(world.record().commands.len(), 3);
}

#[test]
fn it_never_starts_outside_a_sandbox() {
    let world = world([edit("a.PY", "top", "bad")]);
    world.record().level = Some(SandboxLevel::None);
    assert!(run(&world).notices().last().unwrap().contains("no sandbox to run it in"));
    assert!(world.record().commands.is_empty());
}

#[test]
fn the_wait_for_a_silent_server_is_bounded() {
    struct Silent;
    #[async_trait::async_trait]
    impl LanguageServer for Silent {
        async fn errors(&self, _: SourceFile) -> Result<Vec<CodeError>, String> {
            futures::future::pending().await
        }
    }
    let (world, mut client) = (world([edit("a.PY", "top", "bad")]), MockLanguageClient::new());
    client.expect_connect().returning(|_, _, _| Arc::new(Silent));
    run_with(&world, client);
    assert!(world.contents()[0].ends_with("this edit is not checked.]") && world.results()[0].elapsed_ms == 10_000);
}
