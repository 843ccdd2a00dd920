//! Sessions that outlive their clients.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixListener;

use serde_json::{Value, json};

use crate::harness::{Bench, Client, Daemon, Ran, Step, await_event, await_release};

/// It runs until the test lets go of the lock that it waits for.
const GATED: &str = "echo started; flock gate true; echo $WHO >out";

fn gate(bench: &Bench) -> std::fs::File {
    let file = std::fs::File::create(bench.path("gate")).unwrap();
    file.lock().map(|()| file).unwrap()
}

#[test]
fn a_detached_turn_has_its_clients_launch_and_outlives_a_killed_follower() {
    let bench = Bench::new([Step::bash(GATED)]);
    let (_daemon, gate) = (Daemon::start(&bench), gate(&bench));
    let id = bench.sh("WHO=client $MAGI run --detach go").success().stdout.trim().to_owned();
    let follow = || bench.magi(&["attach", &id, "--json"]).current_dir(&bench.user).spawn().unwrap();
    let [mut killed, mut follower] = [follow(), follow()];
    [&mut killed, &mut follower].into_iter().for_each(|child| drop(await_event(child, "output")));
    killed.kill().and_then(|()| killed.wait()).unwrap();
    bench.run(&["daemon", "stop"]).failure(1, "--force");
    assert_eq!(bench.run(&["daemon", "status", "--json"]).json()[0]["state"], "working");

    gate.unlock().unwrap();
    assert_eq!(Ran::from(follower.wait_with_output().unwrap()).success().events().last().unwrap()["outcome"], "done");
    assert_eq!(bench.text("out"), "client\n");
    let replayed = Ran::from(follow().wait_with_output().unwrap()).success().events();
    assert!(replayed.iter().any(|event| event["text"] == "go"));
    assert!(replayed.iter().zip(1..).all(|(event, seq)| event["seq"] == seq));
    await_release(&bench.logs()[0]);
}

#[test]
fn sessions_at_once_each_get_their_own_events() {
    let bench = Bench::new([]);
    let _daemon = Daemon::start(&bench);
    bench.server.give_each(3);
    let mut clients = [(); 5].map(|()| Client::on_socket(&bench));
    for client in &mut clients {
        client.open(&bench, json!("new"));
        client.prompt("go");
    }
    for client in &mut clients {
        assert_eq!(client.event("turn_ended")["outcome"], "done");
        assert_eq!(client.seen.iter().filter(|message| message["event"]["success"] == true).count(), 3);
    }
    assert_eq!(bench.logs().len(), 5);
}

#[test]
fn after_a_kill_the_session_reopens_and_nothing_runs_again() {
    let bench = Bench::new([Step::bash(GATED)]);
    let (daemon, _gate) = (Daemon::start(&bench), gate(&bench));
    let mut client = Client::on_socket(&bench);
    client.open(&bench, json!("new"));
    client.prompt("go");
    client.event("output");
    drop(daemon);

    let _daemon = Daemon::start(&bench);
    let id = bench.logs()[0].file_stem().unwrap().to_str().unwrap().to_owned();
    assert_eq!(
        bench.run(&["attach", &id, "--json"]).failure(130, "interrupted").events().last().unwrap()["outcome"],
        "interrupted"
    );
    bench.sh(&format!("$MAGI attach $($MAGI run --detach --resume {id} on) --json")).success();
    assert!(bench.server.results()[0].contains("interrupted") && !bench.path("out").exists());
}

#[test]
fn a_daemon_of_another_version_is_named_with_the_way_out() {
    let bench = Bench::new([]);
    drop(Daemon::start(&bench));
    let socket = bench.user.join(".magi/daemon/socket");
    let older = std::fs::remove_file(&socket).and_then(|()| UnixListener::bind(&socket)).unwrap();
    let client = bench.magi(&["run", "--detach", "go"]).spawn().unwrap();
    let mut stream = older.accept().unwrap().0;
    let hello: Value = serde_json::from_str(&BufReader::new(&stream).lines().next().unwrap().unwrap()).unwrap();
    let welcome = json!({"type": "welcome", "id": hello["id"], "protocol": 1, "version": "0.0.1", "process": 1});
    writeln!(stream, "{welcome}").unwrap();
    Ran::from(client.wait_with_output().unwrap()).failure(1, "magi 0.0.1").failure(1, "`magi daemon stop`");
}

#[test]
fn a_daemon_that_is_older_than_its_executable_restarts_whatever_its_version() {
    let bench = Bench::new([]);
    let (_daemon, mut client) = (Daemon::start(&bench), Client::on_socket(&bench));
    client.open(&bench, json!("new"));
    let start = "$MAGI daemon start; stat -c %y ~/.magi/daemon/socket";
    assert_eq!(bench.sh(start).success().stdout, bench.sh(start).success().stdout);

    bench.sh("touch -d 2001-01-01 ~/.magi/daemon/socket; $MAGI daemon start").success();
    client.event("restarting");
}

#[test]
fn starts_at_once_yield_one_daemon_even_in_a_long_home() {
    let bench = Bench::new([]);
    let script = format!(
        "export MC_HOME=$HOME/{}; for n in 1 2 3 4; do $MAGI daemon start 2>&1 & done | sort -u | wc -l",
        "long".repeat(40)
    );
    let ran = bench.sh(&format!(
        "{script}; stat -c %a $MC_HOME/daemon; rm $MC_HOME/daemon/lock; $MAGI daemon stop; $MAGI daemon status"
    ));
    assert_eq!(ran.failure(1, "no daemon is running").stdout, "1\n700\n");
}

#[test]
fn the_screen_leaves_a_question_waiting_and_another_answers_it() {
    let mut bench = Bench::new([Step::write("../outside", "x"), Step::bash("echo a >a")]);
    bench.set("/daemon", json!(true));
    let _daemon = Daemon::start(&bench);
    let mut first = bench.screen(&["Write it"]);
    first.shows("Make this change?");
    crate::harness::signal(&first.child, rustix::process::Signal::TERM);
    assert!(first.finish().1.contains("To carry on: magi attach "));

    let [second, third] = [(); 2].map(|()| bench.screen(&["attach"]));
    [&second, &third].iter().for_each(|tty| _ = tty.shows("waiting for you").send("\r").shows("Make this change?"));
    second.confirm("a").rests_at("2 files changed");
    third.rests_at("2 files changed").send("/undo\r").shows("Rewound to here");
    second.shows("Rewound to here").send("/new\r").shows("Say what to do");
    assert!(!bench.path("a").exists());
}

#[test]
fn a_client_of_any_version_can_stop_the_daemon() {
    let bench = Bench::new([]);
    let (mut daemon, mut client) = (Daemon::start(&bench), Client::on_socket(&bench));
    assert_eq!(client.call(json!({"type": "hello", "protocol": 99}))["error"]["kind"], "protocol");
    client.call(json!({"type": "stop"}));
    assert!(daemon.0.wait().unwrap().success());
}
