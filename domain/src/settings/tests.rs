use ports::{Command, Credential, Delivery, Mode, Secret, SessionChoice, Status};

use crate::testing::{Step, World};

fn open(world: &World) -> Result<(Status, Vec<String>), String> {
    let mut running = world.engine(|_| {});
    running.send(Command::Open { session: SessionChoice::New }).map_err(|error| error.message)?;
    Ok((running.snapshot().status, running.notices()))
}

#[test]
fn an_error_names_the_file_and_the_key() {
    for (keys, problem) in [
        (r#""permissions": {"mode": "yolo"}"#, "`permissions.mode`: `yolo` is not one of: read-only, ask"),
        (
            r#""instructions": {"files": ["/a.md", "b.md"]}"#,
            "`instructions.files[1]`: b.md must be an absolute path to a .md",
        ),
        (r#""instructions": {"files": ["/a.txt"]}"#, "`instructions.files[0]`: /a.txt must be"),
        (r#""skills": {"roots": ["~/s"]}"#, "`skills.roots[0]`: ~/s must be an absolute path"),
        (
            r#""providers": {"a": {"api_key_env": "sk-1"}}"#,
            "`providers.a.api_key_env`: it must be the name of a variable",
        ),
        (r#""Model": "a/b""#, "`Model` and `model` are the same key"),
    ] {
        let world = World::new([]);
        world.set(keys);
        let message = open(&world).unwrap_err();
        assert!(message.starts_with(&format!("/u/.magi/settings.json: {problem}")), "{message}");
    }
}

#[test]
fn an_unknown_key_gets_the_nearest_known_one_and_letter_case_does_not_matter() {
    let world = World::new([]);
    world.set(r#""Permissions": {"MODE": "Ask", "moed": 1}, "effort": null"#);
    let (status, notices) = open(&world).unwrap();
    assert_eq!(status.mode, Mode::Ask);
    assert_eq!(
        notices,
        [
            "/u/.magi/settings.json: unknown key `permissions.moed` is ignored; the nearest known one is `permissions.mode`"
        ]
    );
}

#[test]
fn flags_beat_the_environment_which_beats_a_trusted_project_which_beats_the_user() {
    let (mut world, text) = (World::new([]), r#"{"model": "local/project"}"#);
    let model = |world: &World| open(world).unwrap().0.model.unwrap().name;
    world.disk.put("/p/.magi/settings.json", text);
    assert_eq!(model(&world), "m");
    assert!(open(&world).unwrap().1[0].contains("magi trust"));

    assert!(world.engine(|_| {}).send(Command::Trust { text: Some("{}".into()) }).is_err());
    world.engine(|_| {}).send(Command::Trust { text: Some(text.into()) }).unwrap();
    assert_eq!(model(&world), "project");
    world.disk.put("/p/.magi/settings.json", r#"{"model": "local/changed"}"#);
    assert_eq!(model(&world), "m");

    world.launch.environment.set("MC_MODEL", "local/variable");
    assert_eq!(model(&world), "variable");
    world.launch.flags.model = "local/flag".parse().ok();
    assert_eq!(model(&world), "flag");
}

#[test]
fn settings_that_change_after_they_were_trusted_still_deny_and_stop_a_script() {
    let text = r#"{"Permissions": {"deny": ["read:private"]}}"#;
    let mut world = World::new([Step::calls("read", r#"{"path": "private/a"}"#), Step::says("ok")]);
    world.disk.put("/p/.magi/settings.json", text);
    world.record().trusted = Some(text.into());
    world.disk.put("/p/.mcp.json", r#"{"mcpServers": {}}"#);
    let refusal = world.open(SessionChoice::New).prompt("go", Delivery::Steer).unwrap_err();
    assert!(refusal.message.contains("have changed since you trusted them"));

    world.launch.flags.is_attended = true;
    world.run();
    assert!(world.contents()[0].contains("`read:private` denies it"));
}

#[test]
fn a_file_that_was_never_trusted_cannot_stop_the_start_and_denies_only_in_its_project() {
    let read = |path| Step::calls("read", serde_json::json!({"path": path}));
    let world = World::new([read("private"), read("/u/guard.sh"), Step::says("ok")]);
    world.disk.put("/p/.mcp.json/inside", "");
    world.disk.put(
        "/p/.magi/settings.json",
        r#"{"permissions": {"deny": ["read:private", "read:~/guard.sh", "read:link"]}}"#,
    );
    world.disk.put("/u/guard.sh", "exit 2");
    world.disk.link("/p/link", "/u/guard.sh");
    assert!(world.run().notices()[0].contains(".mcp.json"));
    assert!(world.contents()[0].contains("denies it") && world.results()[1].success);
}

#[test]
fn a_stored_key_does_not_follow_its_provider_to_another_server() {
    let world = World::new([]);
    world.record().credentials.insert("local".into(), Credential::Key(Secret::new("key")));
    let login = Command::Login { provider: "local".into(), base_url: Some("http://other".into()), credential: None };
    assert!(world.engine(|_| {}).send(login).unwrap_err().message.contains("a stored key for another server"));
}
