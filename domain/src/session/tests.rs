use ports::*;

use crate::testing::{Step, World};

fn prompt(prompt: Prompt) -> Command {
    Command::Prompt { prompt, delivery: Delivery::FollowUp }
}

#[test]
fn input_past_a_limit_is_refused_before_anything_is_stored() {
    let (world, long) = (World::new([]), "x".repeat(Prompt::MAX_BYTES));
    let mut running = world.open(SessionChoice::New);
    for (command, limit) in [
        (prompt(format!("/compact {long}").as_str().into()), "8 MiB"),
        (prompt(Prompt { until: Some(long.clone()), .."go".into() }), "120 KiB"),
        (prompt(Prompt { attachments: vec!["a".into(); 1001], .."go".into() }), "1,000 files"),
        (
            Command::Login {
                provider: "local".into(),
                base_url: None,
                credential: Some(Credential::Key(Secret::new(&long))),
            },
            "16 KiB",
        ),
    ] {
        let refusal = running.send(command).unwrap_err().message;
        assert!(refusal.contains(&format!("over the limit of {limit}")), "{refusal}");
    }
    assert!(world.record().log.is_empty());
}

#[test]
fn a_full_queue_refuses_one_more_and_keeps_the_rest() {
    let world = World::new([Step::Stall("a")]);
    let mut running = world.open(SessionChoice::New);
    (0..=100).for_each(|_| running.send(prompt("go".into())).unwrap());
    assert!(running.send(prompt("more".into())).unwrap_err().message.starts_with("100 prompts are waiting"));
    running.send(Command::Interrupt).unwrap();
    assert!(running.events().contains(&Event::Returned { texts: vec!["go".into(); 100] }));
}

#[test]
fn the_user_hears_of_an_attachment_that_is_cut() {
    let world = World::new([Step::says("ok")]);
    [("/p/d/short", 2000), ("/p/long", 2001)]
        .iter()
        .for_each(|(path, lines)| world.disk.put(path, "a\n".repeat(*lines)));
    let mut running = world.open(SessionChoice::New);
    running
        .send(prompt(Prompt { attachments: ["d", "d/short", "long"].map(Into::into).into(), .."go".into() }))
        .unwrap();
    assert_eq!(running.notices(), ["long is long, so only a part of it is attached. The model can read the rest."]);
}

#[test]
fn the_user_hears_of_a_dotenv_file_that_is_too_large_to_mask() {
    let world = World::new([Step::bash("true"), Step::says("ok")]);
    world.disk.put("/p/.env", "A=1\n".repeat(300_000));
    assert!(world.run().notices()[0].starts_with("the secrets in .env are not masked"));
}
