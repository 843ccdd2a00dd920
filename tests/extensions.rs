//! Subagents, jobs, goals, worktrees, hooks, prices and the web, through the real executable.

use serde_json::json;

use crate::harness::{Bench, Step, await_release, page, site};

fn background(command: &str) -> Step {
    Step::calls("bash", json!({"command": command, "background": true}))
}

#[test]
fn a_subagent_has_a_log_of_its_own_that_the_screen_opens() {
    let task = Step::calls("subagent", json!({"task": "Count the files"}));
    let bench = Bench::new([task, Step::bash("echo seven"), Step::says("There are seven")]);
    let screen = bench.screen(&["go"]);
    screen.rests_at("done").shows("subagent: Count the files");
    screen.send("/subagents\r").shows("just now").send("\r").shows("$ echo seven").shows("There are seven");
    let parent = bench.logs()[0].file_stem().unwrap().to_str().unwrap().to_owned();
    assert_eq!(bench.sh(&format!("grep -c tool_result ../.magi/sessions/subagents/{parent}/*.jsonl")).stdout, "1\n");
    assert_eq!(bench.run(&["sessions", "list", "--json"]).json().as_array().unwrap().len(), 1);
}

#[test]
fn a_flood_in_the_background_is_capped_and_times_out() {
    let flood = Step::calls("bash", json!({"command": "yes", "background": true, "timeout": 0.3}));
    let bench = Bench::new([flood, Step::calls("job", json!({"id": 1, "action": "wait"}))]);
    let result = &bench.results()[1];
    assert!(
        result.contains("timed out and was killed.\ny\n")
            && result.contains("bytes are cut here")
            && result.len() < 32 << 10
    );
    let saved = std::fs::read_dir(bench.user.join(".magi/output")).unwrap().next().unwrap().unwrap();
    assert!(saved.metadata().unwrap().len() <= 16 << 20);
}

#[test]
fn the_screen_shows_the_plan_and_stops_a_job() {
    let plan = Step::calls("plan", json!({"steps": "[x] Look\n[>] Serve"}));
    let bench = Bench::new([
        plan,
        background("flock held sh -c 'echo > ready; exec tail -f /dev/null'"),
        Step::bash("cat ready"),
    ]);
    bench.sh("mkfifo ready").success();
    let screen = bench.screen(&["go"]);
    screen.rests_at("done").shows("[>] Serve").shows("1 job");
    screen.send("/jobs\r").shows("running, started").send("\r").shows("Stop it").send("s");
    await_release(&bench.path("held"));
    screen.until(|seen| seen.screen().contents().contains("? keys") && !seen.screen().contents().contains("1 job"));
}

#[test]
fn the_exit_status_says_whether_the_command_passes() {
    let bench = Bench::new([Step::says("I am done"), Step::write("a", "x"), Step::says("Now I am")]);
    let ran = bench.run(&["run", "--until", "test -f a"]).success();
    assert!(ran.stdout == "Now I am\n" && ran.stderr.contains("does not pass yet"), "{ran:?}");
    bench.run(&["run", "--until", "test -f b", "--max-steps", "2", "go"]).failure(1, "limit of 2 steps");
}

#[test]
fn only_an_answer_that_fits_the_schema_is_printed() {
    let bench = Bench::new([Step::says(r#"{"n": "one"}"#), Step::says("```json\n{\"n\": 1}\n```")]);
    bench.put("s.json", "\u{feff}{\"required\": [\"n\"], \"properties\": {\"n\": {\"type\": \"integer\"}}}\r\n");
    assert_eq!(bench.run(&["run", "--schema", "s.json", "go"]).success().stdout, "{\"n\":1}\n");
    assert_eq!(bench.run(&["run", "--schema", "s.json", "go"]).failure(1, "does not fit").stdout, "");
    bench.put("s.json", r#"{"type": "whole"}"#);
    bench.run(&["run", "--schema", "s.json", "go"]).failure(2, "the schema is not valid");
}

#[test]
fn a_worktree_leaves_the_checkout_alone_and_is_found_again_by_name() {
    let bench = Bench::new([Step::bash("echo new > a; git status --short")]);
    bench.run(&["run", "--worktree", "fix", "go"]).failure(2, "not a git repository");
    bench.sh("git init -q; mkdir sub; echo old > sub/a; git add .; git commit -qm one; cd sub; $MAGI run --worktree fix go").success();
    assert_eq!(bench.server.results(), [" M a"]);
    assert_eq!([bench.text("sub/a"), bench.text("../project.worktrees/fix/sub/a")], ["old\n", "new\n"]);
    bench.run(&["run", "--worktree", "fix", "--continue", "on"]).success();
    bench.run(&["run", "--worktree", "the prompt"]).success();
    bench.run(&["run", "--worktree", "../up", "go"]).failure(2, "worktree's name");
    bench.run(&["run", "--worktree", "absent", "--continue", "on"]).failure(2, "no worktree `absent`");

    bench.put(".magi/settings.json", r#"{"permissions": {"deny": ["rm", "read:private"]}}"#);
    bench.put("private/key", "not committed");
    bench.server.play([Step::bash("rm sub/a"), Step::calls("read", json!({"path": bench.path("private/key")}))]);
    bench.sh("rm -r ../project.worktrees/fix; $MAGI trust; $MAGI run --worktree fix go").success();
    assert!(bench.server.results()[..2].iter().all(|result| result.contains("denies it")));
    assert_eq!(bench.sh("git branch --list 'magi/*' | wc -l").stdout.trim(), "2");
}

#[test]
fn a_hook_reads_json_in_the_sandbox_and_its_two_outputs_differ() {
    let mut bench = Bench::new([Step::bash("echo fine"), Step::bash("rm -rf x"), Step::write("a", "x")]);
    let guard = "echo noise >&2; if grep -q '\"rm -rf'; then echo 'not that' >&2; exit 2; fi; echo seen";
    bench.set(
        "/hooks/before_tool",
        json!([{"command": guard, "tools": ["bash"]}, {"command": "touch ~/out", "tools": ["write"]}]),
    );
    let results = bench.results();
    assert_eq!(results[0], "fine\nA hook adds: seen");
    assert!(results[1].ends_with("not that") && results[2].contains("\"access\": \"outside\""), "{results:?}");
}

#[test]
fn a_page_comes_as_markdown_in_parts_and_only_from_where_it_is_allowed() {
    let url = site(|path, _| match path {
        "/" => page(301, "location: /page", ""),
        "/page" => page(200, "content-type: text/HTML; charset=ISO-8859-1", b"<h1>Caf\xe9</h1><script>x</script>"),
        "/away" => page(302, "location: http://localhost:1/", ""),
        _ => page(200, "content-type: text/plain", "x".repeat(6 << 20)),
    });
    let fetch =
        |path: &str, offset: usize| Step::calls("web_fetch", json!({"url": format!("{url}{path}"), "offset": offset}));
    let bench = Bench::new([fetch("/", 0)]);
    assert!(bench.results()[0].contains("private address"));
    bench.server.play([fetch("/", 0), fetch("/away", 0), fetch("/big", 0), fetch("/big", 5 << 20)]);
    bench.run(&["run", "--allow", "fetch:127.0.0.1", "go"]).success();
    let results = bench.server.results();
    let expected = ["\n\n# Café", "or say what is needed.", "Go on with offset 51200.]", "passed 5 MiB.]"];
    assert!(results.iter().zip(expected).all(|(result, end)| result.ends_with(end)), "{:?}", &results[..2]);
}

#[test]
fn cost_is_absent_until_the_catalogue_has_been_fetched() {
    let mut bench = Bench::new([]);
    let catalogue = json!({"test": {"models": {"model": {"cost": {"input": 1000, "output": 10_000}}}}}).to_string();
    bench.set("/catalogue/url", json!(site(move |_, _| page(200, "content-type: application/json", &catalogue))));
    assert!(!bench.run(&["run", "--json", "go"]).success().stdout.contains("cost_usd"));
    bench.run(&["models", "test"]).success();
    assert!(bench.run(&["run", "go"]).success().stderr.contains("Cost: $0.20"));
    bench.screen(&["--continue", "on"]).rests_at("$0.40").shows("This turn cost $0.20.");
}

#[test]
fn with_nothing_configured_the_first_request_is_under_8_kb() {
    for api in crate::harness::APIS {
        let bench = Bench::on(api, []);
        bench.run(&["run", "go"]).success();
        assert!(bench.server.last_body().len() < 8000, "{api}");
    }
}
