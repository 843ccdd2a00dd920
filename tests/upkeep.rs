//! `magi update`, `/update` and `magi doctor`. The cargo adapter's own tests use real cargo; here a script stands in.

use std::process::Command;

use serde_json::json;

use crate::harness::{Bench, Client, Daemon, KEY, Ran, Step, Tty, await_release, signal};

/// Each install waits at `gate-trial` or `gate-real`. It installs a wrapper that logs its arguments.
const CARGO: &str = r#"#!/bin/bash
root=$5; step=trial; [[ $* == *--offline* ]] && step=real
echo "   Compiling at $step" >&2
exec 9> "$HOME/cargo-runs"; flock 9; flock "$HOME/gate-$step" true
[ -e "$HOME/broken" ] && { echo "error: it does not compile" >&2; exit 101; }
mkdir -p "$root/bin"; [ $step = real ] || cp "$HOME/root/.crates2.json" "$root"
printf '#!/bin/sh\necho "$*" >> "$HOME/started"; exec "$MAGI" "$@"\n' > "$root/bin/new"
chmod +x "$root/bin/new"; mv "$root/bin/new" "$root/bin/magi"
"#;

/// magi as cargo would have installed it from a repository that has since moved on.
fn installed(script: impl IntoIterator<Item = Step>) -> Bench {
    let bench = Bench::new(script);
    let id = format!("magi-agent {} (git+file://{}/source#old)", env!("CARGO_PKG_VERSION"), bench.user.display());
    bench.put("../root/.crates2.json", json!({"installs": {id: {"bins": ["magi"]}}}).to_string());
    bench.put("../tools/cargo", CARGO);
    bench.sh("cd; chmod +x tools/cargo; mkdir root/bin; ln $MAGI root/bin/magi; git init -q source; git -C source commit -qm m --allow-empty").success();
    bench
}

fn magi(bench: &Bench, arguments: &[&str]) -> Command {
    let mut command = bench.program(bench.user.join("root/bin/magi").to_str().unwrap());
    command.args(arguments).env("PATH", format!("{}/tools:{}", bench.user.display(), std::env::var("PATH").unwrap()));
    command
}

fn run(bench: &Bench, arguments: &[&str]) -> Ran {
    magi(bench, arguments).output().unwrap().into()
}

fn gate(bench: &Bench, name: &str) -> std::fs::File {
    let file = std::fs::File::create(bench.user.join(format!("gate-{name}"))).unwrap();
    file.lock().map(|()| file).unwrap()
}

#[test]
fn an_update_that_is_killed_or_fails_leaves_the_old_executable_and_no_lock() {
    use std::io::{BufRead, BufReader};
    let bench = installed([]);
    assert!(run(&bench, &["update", "--check"]).success().stdout.contains("A newer magi is out, commit"));
    for (step, how) in [
        ("trial", rustix::process::Signal::INT),
        ("trial", rustix::process::Signal::KILL),
        ("real", rustix::process::Signal::KILL),
    ] {
        let (_gate, mut update) = (gate(&bench, step), magi(&bench, &["update"]).spawn().unwrap());
        BufReader::new(update.stderr.as_mut().unwrap())
            .lines()
            .find(|line| line.as_ref().unwrap().ends_with(step))
            .unwrap()
            .unwrap();
        run(&bench, &["update"]).failure(1, "another update is running");
        signal(&update, how);
        update.wait().unwrap();
        bench.put("../cargo-runs", "");
        await_release(&bench.user.join("cargo-runs"));
    }
    bench.put("../broken", "");
    run(&bench, &["update"]).failure(1, "error: it does not compile");
    bench.sh("cmp $MAGI ~/root/bin/magi; rm ~/broken").success();
    assert!(run(&bench, &["update"]).success().stdout.starts_with("Installed"));
    bench.run(&["update"]).failure(1, "no record of this executable");
}

#[test]
fn the_screen_waits_for_its_turn_and_comes_back_in_the_same_session() {
    let bench = installed([Step::bash("flock ../gate-turn true"), Step::says("First answer")]);
    bench.put("sub/a", "");
    let (turn, build) = (gate(&bench, "turn"), gate(&bench, "trial"));
    let mut screen =
        Tty::start(magi(&bench, &["--permissions", "full", "--allow", "ls", "go"]).current_dir(bench.path("sub")));
    screen.shows("flock").send("/update\r").shows("the update starts after this turn");
    turn.unlock().unwrap();
    screen.shows("updating: Compiling at trial").send("my draft").shows("my draft");
    // A newer session must not be taken for ours.
    bench.run(&["run", "another"]).success();
    build.unlock().unwrap();
    screen.until(|seen| {
        String::from_utf8_lossy(&seen.bytes).matches("\x1b[?1049h").count() == 2
            && seen.screen().contents().contains("First answer")
    });
    screen.shows("> my draft").shows("full access").send("\r").rests_at("done").send("/quit\r");
    assert_eq!(screen.finish().0, Some(0));
    let request = bench.server.last_body();
    assert!(request.contains("First answer") && request.contains("my draft") && !request.contains("folder is now"));
    assert!(bench.text("../started").contains("--permissions=full --allow=ls"));
}

#[test]
fn a_daemon_restarts_once_it_is_idle_and_its_clients_come_back() {
    let bench =
        installed([Step::bash("flock ../gate-turn true"), Step::bash("touch ../out"), Step::says("First answer")]);
    let (turn, daemon) = (gate(&bench, "turn"), Daemon::of(magi(&bench, &["daemon", "run"])));
    let mut client = Client::on_socket(&bench);
    client.open(&bench, json!("new"));
    let screen = Tty::start(&magi(&bench, &["--daemon", "go"]));
    screen.shows("flock").send("my draft").shows("my draft");
    run(&bench, &["update"]).success();
    assert!(!bench.text("../started").contains("daemon run"));
    turn.unlock().unwrap();
    client.event("restarting");
    screen.until(|seen| {
        String::from_utf8_lossy(&seen.bytes).matches("\x1b[?1049h").count() == 2
            && seen.screen().contents().contains("First answer")
    });
    screen.shows("> my draft").send("\r").rests_at("done");
    assert!(
        bench.server.results()[1].contains("Read-only file system") && bench.text("../started").contains("daemon run")
    );
    assert!(bench.run(&["daemon", "status"]).success().stdout.contains(&format!("process {}.", daemon.0.id())));
}

#[test]
fn a_session_whose_executable_has_been_replaced_still_gets_its_sandbox() {
    let bench = installed([Step::bash("touch in ../out")]);
    let (mut client, mut child) = Client::on_stdio(&mut magi(&bench, &["serve", "--stdio"]));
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
