//! `grep` and `find` beside ripgrep. `MAGI_BENCH_TREE` names a real repository to search, in place of a made one.

use std::time::Instant;

use serde_json::json;

use crate::harness::{Bench, Step};
use crate::report;

/// Times the call alone, and `rg` in turns with it, so that both meet the machine in the same state.
fn compare(bench: &Bench, tree: &str, case: &str, tool: &str, pattern: &str) {
    let own = || {
        bench.server.play([Step::calls(tool, json!({"pattern": pattern}))]);
        let events = bench.run(&["run", "--json", "--root", tree, "go"]).success().events();
        let result = events.iter().find(|event| event["type"] == "tool_result").unwrap();
        assert_eq!(result["success"], true, "{result}");
        result["elapsed_ms"].as_f64().unwrap()
    };
    let ripgrep = || {
        let (started, flags) = (Instant::now(), if tool == "grep" { ["-n", "-e"] } else { ["--files", "-g"] });
        bench.program("rg").args(["--hidden", "-g", "!.git"]).args(flags).args([pattern, tree]).output().ok()?;
        Some(started.elapsed().as_secs_f64() * 1000.0)
    };
    let (own, others): (Vec<_>, Vec<_>) = (0..9).map(|_| (own(), ripgrep())).unzip();
    report(case, own);
    others.into_iter().collect::<Option<_>>().into_iter().for_each(|times| report("`rg` there", times));
}

pub fn run() {
    let bench = Bench::new([]);
    let tree = std::env::var("MAGI_BENCH_TREE").unwrap_or_else(|_| {
        let source = |n: usize| (0..100).map(|k| format!("pub fn f{n}_{k}() -> u32 {{ {k} }}\n")).collect::<String>();
        (0..50_000).for_each(|n| bench.put(&format!("../tree/m{}/f{n}.rs", n % 997), source(n)));
        bench.path("../tree").to_str().unwrap().to_owned()
    });
    for (case, pattern) in [
        ("with no match", "no_such_words"),
        ("with a few", r"fn \w+77\(|fn \w+_sorted\("),
        ("with very many", "pub fn"),
    ] {
        compare(&bench, &tree, &format!("`grep` {case}"), "grep", pattern);
    }
    for glob in ["*.rs", "*.none"] {
        compare(&bench, &tree, &format!("`find {glob}`"), "find", glob);
    }
}
