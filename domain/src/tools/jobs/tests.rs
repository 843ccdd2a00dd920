use ports::*;
use serde_json::json;

use crate::testing::{Step, World};

fn start(command: &str) -> Step {
    Step::calls("bash", json!({"command": command, "background": true}))
}

fn job(id: usize, action: &str) -> Step {
    Step::calls("job", json!({"id": id, "action": action}))
}

#[test]
fn the_model_reads_what_is_new_waits_and_stops() {
    let world =
        World::new([start("hang"), job(1, "wait"), job(1, "read"), job(1, "stop"), job(2, "read"), Step::says("ok")]);
    let mut running = world.run();
    let expected = [
        "is running.\nhang",
        "is running.\n[No new output]",
        "was stopped.\n[No new output]",
        "Jobs end when magi does.",
    ];
    assert!(
        world.contents()[1..].iter().zip(expected).all(|(result, end)| result.ends_with(end)),
        "{:?}",
        world.contents()
    );
    assert!(world.record().commands[0].confinement.is_some() && !world.told().concat().contains("<note>"));
    assert_eq!(running.snapshot().status.jobs, 0);
}

#[test]
fn an_end_is_heard_once_within_the_turn_or_with_the_next_prompt() {
    let world = World::new([start("false"), start("later"), Step::says("ok"), Step::says("ok")]);
    let mut running = world.run();
    assert!(world.told().contains(&"<note>Job 1 (false) ended with exit code 1.</note>\nfalse".to_owned()));
    assert_eq!(running.snapshot().status.jobs, 1);

    world.record().later.cancel();
    running.runtime.settle();
    assert_eq!(running.notices().last().unwrap(), "Job 2 (later) ended with exit code 0.");
    running.turn("and?");
    assert_eq!(world.told().iter().filter(|text| text.starts_with("<note>Job")).count(), 2);
}

#[test]
fn the_user_sees_and_stops_a_job_and_an_interrupt_leaves_it_running() {
    let world = World::new([start("hang"), job(1, "wait")]);
    let mut running = world.open(SessionChoice::New);
    running.prompt("go", Delivery::Steer).unwrap();
    running.send(Command::Interrupt).unwrap();
    for expected in [None, Some(Exit::Interrupted)] {
        let Ok(Reply::Jobs(jobs)) = running.query(Query::Jobs) else { panic!("jobs are listed") };
        assert_eq!((jobs[0].exit, &*jobs[0].output), (expected, "hang\n"));
        running.send(Command::StopJob { id: 1 }).unwrap();
    }
}

#[test]
fn what_a_job_changes_during_a_later_turn_is_that_turns() {
    let world = World::new([start("later"), Step::says("ok"), job(1, "wait"), Step::says("ok")]);
    let mut running = world.run();
    running.prompt("on", Delivery::Steer).unwrap();
    world.disk.put("/p/built", "x");
    world.record().later.cancel();
    running.runtime.settle();
    let changes = |entry: &Entry| {
        if let Entry::Changes { changes, .. } = entry {
            Some((changes.files.len(), changes.left_out.len()))
        } else {
            None
        }
    };
    assert_eq!(world.record().log.iter().filter_map(changes).collect::<Vec<_>>(), [(0, 1), (1, 0)]);
}
