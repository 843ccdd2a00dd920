//! Opt-in tests against a real llama.cpp server. See docs/development.md for how to start one.

use serde_json::json;

use crate::harness::{APIS, Bench};

#[test]
#[ignore = "needs a llama.cpp server at $MAGI_LLAMA_URL"]
fn a_real_model_creates_edits_and_runs_over_each_api() {
    let url = std::env::var("MAGI_LLAMA_URL").expect("MAGI_LLAMA_URL is set");
    for api in APIS {
        let mut bench = Bench::new([]);
        bench.set("/providers/test", json!({"api": api, "base_url": url}));
        bench.run(&["run", "Create hello.txt containing foo"]).success();
        assert_eq!(bench.text("hello.txt").trim(), "foo", "{api}");
        bench.run(&["run", "--continue", "In hello.txt replace foo with bar"]).success();
        assert_eq!(bench.text("hello.txt").trim(), "bar", "{api}");
        bench.run(&["run", "--continue", "Run the command: cp hello.txt copy.txt"]).success();
        assert_eq!(bench.text("copy.txt").trim(), "bar", "{api}");
    }
}
