//! Long sessions, and `magi sessions`.

use serde_json::{Value, json};

use crate::harness::{APIS, Bench, Step, await_event};

fn field(list: &Value, name: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item[name].as_str().unwrap().to_owned()).collect()
}

fn with_window(bench: &mut Bench, tokens: usize) {
    bench.set("/providers/test/models/model/context_window", json!(tokens));
}

#[test]
fn a_long_run_on_a_small_window_keeps_the_first_instruction() {
    run_on_a_small_window(100);
}

#[test]
#[ignore = "it takes ten seconds"]
fn so_does_one_of_two_thousand_steps() {
    run_on_a_small_window(2000);
}

fn run_on_a_small_window(steps: usize) {
    let mut bench = Bench::new((0..steps).map(|n| Step::calls("read", json!({"path": "notes", "offset": n % 7 + 1}))));
    with_window(&mut bench, 4000);
    bench.put("notes", "A line of plain words to read.\n".repeat(20));
    bench.run(&["run", "Never touch the tests."]).success();
    let requests = bench.server.requests();
    assert!(requests.len() == steps + 1 && bench.server.last_body().contains("Never touch the tests."));
    // Plain words and their JSON framing come to more than four bytes a token.
    assert!(requests.iter().chain(&bench.server.asides()).all(|request| request.body.to_string().len() < 4 * 4000));
}

#[test]
fn an_overflow_is_compacted_on_each_api_and_an_image_is_stored_once() {
    for api in APIS {
        let overflow = || Step::error(400, "context_length_exceeded", "prompt is too long");
        let bench =
            Bench::on(api, [Step::bash("seq 5000").thinking("hm"), Step::bash("seq 5000").thinking("hm"), overflow()]);
        bench.put("a.gif", [&b"GIF89a\x01\0\x01\0\0\0\0"[..], &[b'x'; 100_000], b";"].concat());
        bench.server.play_aside([overflow(), Step::says("THE NOTE"), Step::says("THE NOTE"), Step::says("THE NOTE")]);
        bench.run(&["run", "--attach", "a.gif", "go"]).success();
        assert!(
            bench.server.last_body().contains("THE NOTE") && !bench.server.last_body().contains("SIGNATURE"),
            "{api}"
        );
        bench.sh("for n in 1 2 3; do $MAGI run --continue on; $MAGI run --continue /compact; done").success();
        let sizes = (bench.logs()[0].metadata().unwrap().len(), bench.server.last_body().len());
        assert!(sizes.0 < 250_000 && sizes.1 < 20_000, "{api}: {sizes:?}");
    }
}

#[test]
fn sessions_are_listed_searched_renamed_and_forked_by_short_ids() {
    let bench = Bench::new([Step::bash("echo 'Ünique \"needle\"'")]);
    bench.sh("$MAGI run First; $MAGI run --continue Zweite; $MAGI run Other; mkdir ../elsewhere; cd ../elsewhere; $MAGI run Far").success();
    let run = |arguments: &[&str]| bench.run(&[&["sessions"], arguments].concat()).success();
    assert_eq!(field(&run(&["list", "--all", "--json"]).json(), "title"), ["Far", "Other", "First"]);
    let listed = run(&["list"]).stdout;
    let id = listed.lines().nth(1).unwrap().split(' ').next().unwrap();
    assert_eq!(field(&run(&["search", "üNIQUE \"needle", "--json"]).json(), "snippet"), ["Ünique \"needle\""]);
    assert!(["call_id", "coding agent", "Far"].iter().all(|text| run(&["search", text]).stdout.is_empty()));

    run(&["rename", id, "Mine"]);
    let fork = run(&["fork", id, "--turn", "1"]).stdout;
    bench.run(&["run", "--resume", fork.trim(), "Third"]).success();
    assert!(bench.server.last_body().contains("needle") && !bench.server.last_body().contains("Zweite"));
    assert!(run(&["show", id]).stdout.starts_with("# Mine\n\n## Turn 1\n\n> First\n\n    ok $ echo"));
    bench.run(&["sessions", "fork", id, "--turn", "3"]).failure(2, "has 2 turns");
}

#[test]
fn a_fork_of_a_compacted_session_sees_what_the_original_does() {
    let bench = Bench::new([Step::bash("echo one >a"), Step::says("a"), Step::bash("echo two >a")]);
    bench.sh("$MAGI run First; $MAGI run -c Zweite; $MAGI run -c /compact").success();
    let original = bench.logs()[0].file_stem().unwrap().to_str().unwrap().to_owned();
    let bodies = ["$($MAGI sessions fork)", &original].map(|id| {
        bench.sh(&format!("$MAGI run --resume {id} on")).success();
        bench.server.last_body()
    });
    assert!(bodies[0] == bodies[1] && bodies[0].contains("Zweite"));
}

#[test]
fn a_fork_knows_of_a_rewind_of_files_alone() {
    let bench = Bench::new([Step::bash("echo 1 >>a"), Step::says("ok"), Step::bash("echo 2 >>a")]);
    bench.sh("echo 0 >a; $MAGI run one; $MAGI rewind --files-only; $MAGI run -c two").success();
    bench.sh("$MAGI rewind --turns 2 --session $($MAGI sessions fork)").success();
    assert_eq!(bench.text("a"), "0\n");
}

#[test]
fn an_export_keeps_text_as_text() {
    let bench = Bench::new([Step::bash("echo '```'; echo '</pre><script>'"), Step::says("<img src=x onerror=y>")]);
    bench.run(&["run", "</title><b>"]).success();
    let page = bench.run(&["sessions", "export", "--html"]).success().stdout;
    assert!(["<script", "<img", "<b>"].iter().all(|tag| !page.contains(tag)) && page.contains("&lt;img src=x"));
    assert!(bench.run(&["sessions", "export"]).stdout.contains("\n```\n</pre><script>\n````\n"));
}

#[test]
fn pruning_takes_all_that_belongs_to_a_session_but_never_a_live_one() {
    let mut bench =
        Bench::new([Step::bash("echo only-old >a"), Step::says("a"), Step::bash("echo started; sleep 600")]);
    bench.set("/summaries/enabled", json!(true));
    bench.server.play_aside([Step::says("Done: it")]);
    bench.run(&["run", "old"]).success();
    assert_eq!(field(&bench.run(&["sessions", "summary", "--json"]).json(), "text"), ["Done: it"]);
    let id = bench.logs()[0].file_stem().unwrap().to_str().unwrap().to_owned();
    bench.put(&format!("../.magi/sessions/subagents/{id}/b.jsonl"), "only-old");
    bench.sh(&format!("rm a; $MAGI sessions rename {id} only-old")).success();
    let mut live = bench.magi(&["run", "--json", "live"]).spawn().unwrap();
    await_event(&mut live, "output");

    bench.sh("$MAGI sessions prune; $MAGI sessions prune --older-than 0 --dry-run").success();
    assert_eq!(bench.logs().len(), 2);
    assert_eq!(field(&bench.run(&["sessions", "prune", "--older-than", "0", "--json"]).json(), "id"), [id]);
    assert_eq!((bench.logs().len(), &*bench.sh("grep -rlE 'only-old|Done: it' ../.magi").stdout), (1, ""));
    live.kill().and_then(|()| live.wait()).unwrap();
}

#[test]
fn measuring_counts_savings_and_shows_no_session_text() {
    let bench = Bench::new([
        Step::bash("printf '{\\n    \"secret\":   [\\n  1 ]\\n}'"),
        Step::bash("yes secret line | head -50"),
    ]);
    bench.run(&["run", "go"]).success();
    let report = bench.run(&["sessions", "measure", "--json"]).success();
    let (json, number) = (report.json(), |value: &Value| value.as_u64().unwrap());
    assert!(
        json["tool_results"] == 2 && (100..number(&json["baseline_tokens"])).contains(&number(&json["saved_tokens"]))
    );
    assert!(
        json["tools"][0]["codecs"].as_array().unwrap().iter().all(|codec| codec["chosen"] == 1)
            && !report.stdout.contains("secret")
    );
}
