//! `bash` with real programs.

use rustix::process::Signal;
use serde_json::json;

use crate::harness::{Bench, Step, await_event, await_release, signal};

/// Holds a lock for as long as any of its processes lives.
pub const LOCK_HOLDER: &str = "exec 9>held; flock 9; (trap '' TERM; sleep 600) & echo started; wait";

#[test]
fn no_editor_pager_or_prompt_waits() {
    let bench = Bench::new(["git rebase --continue", "git -p log", "read x; read y </dev/tty", "cat"].map(Step::bash));
    let conflict = "git init -qb main; git config core.editor vi; git config core.pager less
        save() { echo $1 >f; git add f; git commit -qm $1; }; save a; git branch side; save b; git checkout -q side; save c
        git rebase main || true; echo d >f; git add f";
    bench.sh(conflict).success();
    bench.run(&["run", "--permissions", "full", "go"]).success();
    let results = bench.server.results();
    assert!(results[0].contains("Successfully rebased") && results[1].matches("commit ").count() == 3, "{results:?}");
    assert!(results[2].contains("/dev/tty") && results[2].ends_with("[Exit code 1]") && results[3] == "[No output]");
}

#[test]
fn no_command_gets_the_users_terminal() {
    for mode in ["workspace", "full"] {
        let bench = Bench::new([
            Step::bash("(: </dev/tty) 2>/dev/null || echo none; echo $PAGER $GIT_PAGER"),
            Step::says("Over"),
        ]);
        bench.screen(&["--permissions", mode, "go"]).rests_at("Over");
        assert_eq!(bench.server.results(), ["none\ncat cat"]);
    }
}

#[test]
fn a_background_child_does_not_hold_the_call() {
    let commands = [
        "sleep 600 & echo hi",
        "(while :; do echo >&2; sleep 1; done) & echo hi",
        "setsid tail --pid=$PPID -f /dev/null & echo hi",
    ];
    let results = Bench::new(commands.map(Step::bash)).results();
    assert_eq!(results.iter().map(|result| result.trim()).collect::<Vec<_>>(), ["hi"; 3]);
}

#[test]
fn a_flood_is_capped_and_times_out() {
    let bench = Bench::new([Step::calls("bash", json!({"command": "yes", "timeout": 0.3})), Step::bash("seq 100000")]);
    let results = bench.results();
    assert!(
        results[0].len() < 31 << 10
            && results[0].contains("bytes are cut")
            && results[0].contains("Timed out after 0.3 s")
    );
    assert!(results[1].starts_with("1\n2\n") && results[1].ends_with("\n100000"));
    let saved = results[1].split("All of it is in ").nth(1).unwrap().split(']').next().unwrap();
    assert_eq!(bench.text(saved).lines().count(), 100_000);
    assert_eq!(bench.sh("find ../.magi -size +16385k").stdout, "");
}

#[test]
fn an_interrupt_ends_the_whole_group() {
    for sent in [Signal::INT, Signal::TERM] {
        let bench = Bench::new([Step::bash(LOCK_HOLDER)]);
        let mut child = bench.magi(&["run", "--json", "go"]).spawn().unwrap();
        assert_eq!(await_event(&mut child, "output")["lines"], "started\n");
        signal(&child, sent);
        assert_eq!(child.wait_with_output().unwrap().status.code(), Some(130));
        await_release(&bench.path("held"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_flood_takes_no_memory_in_the_foreground_or_as_a_job() {
    let flood = |background| {
        Step::calls(
            "bash",
            json!({"command": "head -c 40M /dev/zero | tr '\\0' y | fold -w 4000", "background": background}),
        )
    };
    let peak = || Step::bash("grep VmHWM /proc/$PPID/status | tr -dc 0-9");
    let bench = Bench::new([
        Step::bash("date"),
        peak(),
        flood(false),
        flood(true),
        Step::calls("job", json!({"id": 1, "action": "wait"})),
        peak(),
    ]);
    bench.run(&["run", "--permissions", "full", "go"]).success();
    let [before, after] = [1, 5].map(|at| bench.server.results()[at].parse::<u64>().unwrap());
    assert!(after - before < 15_000, "{before} KiB became {after}");
    assert_eq!(bench.sh("find ../.magi/output -size 16384k | wc -l").stdout, "2\n");
}
