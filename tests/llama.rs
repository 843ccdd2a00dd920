//! Opt-in tests against a real llama.cpp server. See docs/development.md for how to start one.

use serde_json::json;

use crate::harness::{APIS, Bench};

#[test]
#[ignore = "needs a llama.cpp server at $MAGI_LLAMA_URL"]
fn a_real_model_creates_edits_and_runs_over_each_api() {
    let url = std::env::var("MAGI_LLAMA_URL").expect("MAGI_LLAMA_URL is set");
    for api in APIS.into_iter().filter(|api| *api != "gemini") {
        let mut bench = Bench::new([]);
        bench.set("/providers/test", json!({"api": api, "base_url": url}));
        bench.run(&["run", "Use the write tool with path \"a.txt\" and content \"foo\"."]).success();
        assert_eq!(bench.text("a.txt").trim(), "foo", "{api}");
        bench
            .run(&[
                "run",
                "--continue",
                "Use the edit tool with path \"a.txt\", old_text \"foo\" and new_text \"bar\".",
            ])
            .success();
        assert_eq!(bench.text("a.txt").trim(), "bar", "{api}");
        bench.run(&["run", "--continue", "Use the bash tool with command \"cp a.txt copy.txt\"."]).success();
        assert_eq!(bench.text("copy.txt").trim(), "bar", "{api}");
    }
}

#[test]
#[ignore = "needs a llama.cpp server at $MAGI_LLAMA_URL, with a window of 4096"]
fn a_real_overflow_is_compacted_and_the_work_goes_on() {
    let url = std::env::var("MAGI_LLAMA_URL").expect("MAGI_LLAMA_URL is set");
    let mut bench = Bench::new([]);
    // A window that is stated wrongly leaves it to the server to refuse.
    bench.set(
        "/providers/test",
        json!({"base_url": url, "models": {"model": {"context_window": 100_000, "max_output_tokens": 200}}}),
    );
    let events =
        bench.run(&["run", "--json", "--max-steps", "4", r#"Use the bash tool with command "seq 3000"."#]).events();
    assert!(events.iter().any(|event| event["type"] == "compacted"), "{events:?}");
    // What so small a model makes of the summary is not the point. That the server takes the next requests is.
    assert!(events.iter().skip_while(|event| event["type"] != "compacted").any(|event| event["type"] == "assistant"));
    bench.run(&["run", "--continue", "Say hello."]).success();
}
