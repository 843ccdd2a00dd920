//! `magi update`, `/update` and `magi doctor`.

use serde_json::json;

use crate::harness::{Bench, Client, Daemon, KEY, Ran, Step, Tty, await_release, signal};

fn installed(script: impl IntoIterator<Item = Step>) -> Bench {
    let mut bench = Bench::new(script);
    bench.install_from_git();
    bench
}

fn gate(bench: &Bench, name: &str) -> std::fs::File {
    let file = std::fs::File::create(bench.user.join(format!("gate-{name}"))).unwrap();
    file.lock().map(|()| file).unwrap()
}

#[test]
fn an_update_that_is_killed_or_fails_leaves_the_old_executable_and_no_lock() {
    use std::io::{BufRead, BufReader};
    let bench = installed([]);
    assert!(bench.run(&["update", "--check"]).success().stdout.contains("A newer magi is out, commit"));
    for (step, how) in [
        ("trial", rustix::process::Signal::INT),
        ("trial", rustix::process::Signal::KILL),
        ("real", rustix::process::Signal::KILL),
    ] {
        let (_gate, mut update) = (gate(&bench, step), bench.magi(&["update"]).spawn().unwrap());
        BufReader::new(update.stderr.as_mut().unwrap())
            .lines()
            .find(|line| line.as_ref().unwrap().ends_with(step))
            .unwrap()
            .unwrap();
        bench.run(&["update"]).failure(1, "another update is running");
        signal(&update, how);
        update.wait().unwrap();
        bench.put("../cargo-runs", "");
        await_release(&bench.user.join("cargo-runs"));
    }
    bench.put("../broken", "");
    bench.run(&["update"]).failure(1, "error: it does not compile");
    bench.sh("cmp $MAGI ~/root/bin/magi; rm ~/broken").success();
    assert!(bench.run(&["update"]).success().stdout.starts_with("Installed"));
    bench.sh("$MAGI update").failure(1, "no record of this executable");
}

#[test]
fn the_screen_waits_for_its_turn_and_comes_back_in_the_same_session() {
    let bench = installed([Step::bash("flock ../gate-turn true"), Step::says("First answer")]);
    bench.put("sub/a", "");
    let (turn, build) = (gate(&bench, "turn"), gate(&bench, "trial"));
    let mut screen =
        Tty::start(bench.magi(&["--permissions", "full", "--allow", "ls", "go"]).current_dir(bench.path("sub")));
    screen.shows("flock").send("/update\r").shows("the update starts after this turn");
    turn.unlock().unwrap();
    screen.shows("updating: Compiling at trial").send("my draft").shows("my draft");
    // A newer session must not be taken for ours.
    bench.run(&["run", "another"]).success();
    build.unlock().unwrap();
    screen
        .shows("restarted as magi")
        .shows("First answer")
        .shows("> my draft")
        .shows("full access")
        .send("\r")
        .rests_at("done")
        .send("/quit\r");
    assert_eq!(screen.finish().0, Some(0));
    let request = bench.server.last_body();
    assert!(request.contains("First answer") && request.contains("my draft") && !request.contains("folder is now"));
    assert!(bench.text("../started").contains("--permissions=full --allow=ls"));
}

#[test]
fn a_daemon_restarts_once_it_is_idle_and_its_clients_come_back() {
    let bench =
        installed([Step::bash("flock ../gate-turn true"), Step::bash("touch ../out"), Step::says("First answer")]);
    let (turn, daemon) = (gate(&bench, "turn"), Daemon::start(&bench));
    let mut client = Client::on_socket(&bench);
    client.open(&bench, json!("new"));
    let screen = bench.screen(&["--daemon", "go"]);
    screen.shows("flock").send("my draft").shows("my draft");
    bench.run(&["update"]).success();
    assert!(!bench.text("../started").contains("daemon run"));
    turn.unlock().unwrap();
    client.event("restarting");
    screen.shows("restarted as magi").shows("First answer").shows("> my draft").send("\r").rests_at("done");
    assert!(
        bench.server.results()[1].contains("Read-only file system") && bench.text("../started").contains("daemon run")
    );
    assert!(bench.run(&["daemon", "status"]).success().stdout.contains(&format!("process {}.", daemon.0.id())));
}

#[test]
fn a_session_whose_executable_has_been_replaced_still_gets_its_sandbox() {
    let bench = installed([Step::bash("touch in ../out")]);
    let (mut client, mut child) = Client::on_stdio(&mut bench.magi(&["serve", "--stdio"]));
    client.open(&bench, json!("new"));
    bench.sh("rm ~/root/bin/magi").success();
    client.prompt("go");
    client.event("turn_ended");
    assert!(bench.path("in").exists() && !bench.path("../out").exists());
    drop(client);
    child.wait().unwrap();
}

#[test]
fn the_doctor_names_each_fault_with_its_fix_and_no_secret() {
    let mut bench = Bench::new([]);
    let topics = |ran: &Ran, health: &str| {
        let findings = ran.json().as_array().unwrap().clone().into_iter().filter(|finding| finding["health"] == health);
        findings
            .inspect(|finding| assert!(health != "failure" || finding["fix"] != ""))
            .map(|finding| finding["topic"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    let well = bench.sh("git init -q; $MAGI doctor --json").success();
    assert_eq!(topics(&well, "ok"), ["settings", "keys", "provider", "sandbox", "git", "daemon"]);

    let refusing = crate::harness::site(|_, _| crate::harness::page(401, "x: y", format!("{KEY} is wrong")));
    bench.set("/providers/test/base_url", json!(refusing));
    bench.set("/mcpServers/s", json!({"command": "sh", "args": ["-c", "echo ${TEST_KEY} >&2"]}));
    let ill = bench.run(&["doctor", "--json"]).failure(1, "2 checks failed");
    assert!(topics(&ill, "failure") == ["provider", "mcp"] && !ill.stdout.contains(KEY), "{ill:?}");

    bench.set("/providers/test/headers", json!("Authorization: Bearer sk-in-the-wrong-place"));
    let ill = bench.sh("PATH=/none $MAGI doctor --json").failure(1, "2 checks failed");
    assert!(topics(&ill, "failure") == ["settings", "git"] && !ill.stdout.contains("sk-in"), "{ill:?}");
}
