//! `magi run` as a script sees it.

use std::process::Stdio;

use rustix::process::Signal;
use serde_json::json;

use crate::harness::{Bench, KEY, Ran, Step, await_event, signal};

#[test]
fn stdout_holds_the_answer_alone_and_no_text_carries_a_control_code() {
    let mut remark = Step::bash("printf '\\033]0;title\\007oops'; exit 3").reply();
    remark.text = "Looking\x1b[2J".into();
    let bench = Bench::new([Step::Reply(remark), Step::says("The \x1b[31manswer\u{9b}")]);
    let ran = bench.run(&["run", "go"]).success();
    assert_eq!(ran.stdout, "The ␛[31manswer\u{fffd}\n");
    assert!(ran.stderr.contains("Looking") && ran.stderr.contains("exit 3") && !ran.stderr.contains(['\x1b', '\x07']));
}

#[test]
fn piped_input_is_added_and_a_dash_waits_for_it() {
    let bench = Bench::new([]);
    bench.sh(r#"printf '\xef\xbb\xbfone\r\ntwo\r\n' | $MAGI run Review -"#).success();
    assert!(bench.server.last_body().contains(r#""Review\n\none\ntwo""#));
    bench.sh("echo alone | $MAGI run").success();
    assert!(bench.server.last_body().contains(r#""alone""#));
    bench.sh("yes | $MAGI run -").failure(2, "limit of 8 MiB");
}

#[test]
fn a_silent_pipe_is_skipped_with_a_note() {
    let bench = Bench::new([]);
    let mut child = bench.magi(&["run", "go"]).stdin(Stdio::piped()).spawn().unwrap();
    let _open = child.stdin.take();
    assert!(Ran::from(child.wait_with_output().unwrap()).success().stderr.contains("skipped"));
}

#[test]
fn wrong_usage_exits_2_before_anything_is_created() {
    let bench = Bench::new([]);
    for (arguments, words) in [
        (&["run", "--continue", "--resume", "a", "go"][..], "cannot be used with"),
        (&["--permissions", "ask", "run", "go"], "go after the command"),
        (&["run", "--model", "nope/m", "go"], "unknown provider `nope`"),
        (&["run", "--resume", "nope", "go"], "no session `nope`"),
        (&["run", "--continue", "go"], "no session yet"),
        (&["run", "--permissions", "yolo", "go"], "not one of"),
        (&["run", "--attach", "absent", "go"], "absent: no such file"),
        (&["run", "--max-steps", "0", "go"], "--max-steps"),
        (&["run"], "give a prompt"),
        (&[], "magi run"),
    ] {
        bench.run(arguments).failure(2, words);
    }
    assert_eq!(bench.sh("find ../.magi . -mindepth 1").stdout, "../.magi/settings.json\n");
}

#[test]
fn json_runs_end_in_an_error_event_unless_a_retry_repairs_them() {
    let bench = Bench::new([Step::error(401, "invalid_api_key", &format!("Incorrect key {KEY}"))]);
    let refused = bench.run(&["run", "--json", "go"]).failure(1, "Put a valid key in TEST_KEY");
    let unknown = bench.run(&["run", "--json", "--resume", "nope", "go"]).failure(2, "no session");
    for ran in [&refused, &unknown] {
        assert_eq!(ran.events().last().unwrap()["type"], "error");
    }
    assert!(!format!("{refused:?}").contains(KEY));
    assert_eq!(bench.sh("cat ../.magi/logs/* ../.magi/sessions/* | grep -c 'Incorrect key .key.'").stdout, "2\n");

    bench.server.play([Step::CutAfter(Step::says("half\nof it").reply(), "half"), Step::says("whole")]);
    let events = bench.run(&["run", "--json", "go"]).success().events();
    assert!(events.iter().any(|event| event["type"] == "retrying"));
    assert!(events.iter().zip(1..).all(|(event, seq)| event["seq"] == seq));
    assert_eq!(events.last().unwrap()["outcome"], "done");
}

#[test]
fn a_turn_that_did_not_finish_never_exits_0() {
    let bench = Bench::new([Step::bash("true"), Step::says("hal").cut_by_length()]);
    bench.run(&["run", "--max-steps", "1", "go"]).failure(1, "limit of 1 step");
    assert_eq!(bench.run(&["run", "go"]).failure(1, "output limit").stdout, "hal\n");
}

#[test]
fn an_interrupt_exits_130_and_keeps_what_was_said() {
    let bench = Bench::new([Step::StallAfter(Step::says("so far\nmore").reply(), "so far", false)]);
    let mut child = bench.magi(&["run", "--json", "go"]).spawn().unwrap();
    await_event(&mut child, "text_delta");
    signal(&child, Signal::INT);
    Ran::from(child.wait_with_output().unwrap()).failure(130, "interrupted");
    bench.run(&["run", "--continue", "on"]).success();
    assert!(bench.server.last_body().contains("so far"));
}

#[test]
fn settings_may_be_saved_as_people_save_them() {
    let bench = Bench::new([]);
    let provider = json!({"base_url": bench.server.url()});
    let text = format!(
        "\u{feff}// mine\r\n{{\r\n\"Model\": \"a/b\", /* c */ \"modle\": 1,\r\n\"providers\": {{\"a\": {provider},}},\r\n}}\r\n"
    );
    bench.put("../.magi/settings.json", text);
    assert!(
        bench
            .run(&["run", "go"])
            .success()
            .stderr
            .contains("unknown key `modle` is ignored; the nearest known one is `model`")
    );
    bench.put("../.magi/settings.json", "{\n\"model\": \"a/b\"\n\"effort\": \"low\"}");
    assert!(bench.run(&["run", "go"]).failure(2, "settings.json").stderr.contains("line 2"));
}

#[test]
fn a_stored_key_is_private_and_used_and_models_are_listed() {
    let bench = Bench::new([]);
    let login = format!(
        "echo sk-stored-key | $MAGI login mine --base-url {}; stat -c %a ../.magi/keys.json",
        bench.server.url()
    );
    assert_eq!(bench.sh(&login).success().stdout, "600\n");
    bench.run(&["run", "--model", "mine/model", "go"]).success();
    bench.run(&["login", "mine", "--command", "echo noise >&2; echo sk-printed-key"]).success();
    bench.run(&["run", "--model", "mine/model", "go"]).success();
    let requests = bench.server.requests();
    assert!(requests[0].head.contains("bearer sk-stored-key") && requests[1].head.contains("bearer sk-printed-key"));
    assert_eq!(bench.run(&["models", "mine", "--json"]).json()[1]["id"], "mine/other");
}

#[test]
fn the_demo_needs_nothing_but_a_shell_and_leaves_nothing() {
    let bench = Bench::new([]);
    let ran = Ran::from(bench.magi(&["demo"]).env("PATH", "/nowhere").env("TMPDIR", &bench.project).output().unwrap())
        .success();
    assert!(
        ran.stderr.contains("replay")
            && ran.stderr.contains("expected 399, got 350")
            && ran.stdout.starts_with("Fixed")
    );
    assert!(bench.logs().is_empty() && bench.project.read_dir().unwrap().next().is_none());
}

#[test]
fn trust_takes_a_piped_no_and_refuses_settings_that_cannot_be_used() {
    let bench = Bench::new([]);
    bench.put(".magi/settings.json", "{}");
    bench.sh("echo n | $MAGI trust").failure(1, "not trusted");
    bench.put(".magi/settings.json", r#"{"permissions": {"deny": ["netwrok:curl"]}}"#);
    bench.run(&["trust"]).failure(2, "`netwrok:` is not one of");
}
