//! `grep` and `find` beside ripgrep. `MAGI_BENCH_TREE` names a real repository to search, in place of a made one.

use serde_json::json;

use crate::harness::{Bench, Step};
use crate::{report, time};

/// Times the call alone.
fn call(bench: &Bench, root: &str, case: &str, tool: &str, pattern: &str) {
    let once = |_| {
        bench.server.play([Step::calls(tool, json!({"pattern": pattern}))]);
        let events = bench.run(&["run", "--json", "--root", root, "go"]).success().events();
        let result = events.iter().find(|event| event["type"] == "tool_result").unwrap();
        assert_eq!(result["success"], true, "{result}");
        result["elapsed_ms"].as_f64().unwrap()
    };
    report(case, (0..9).map(once).collect());
}

pub fn run() {
    let bench = Bench::new([]);
    let tree = std::env::var("MAGI_BENCH_TREE").unwrap_or_else(|_| {
        let source = |n: usize| (0..100).map(|k| format!("pub fn f{n}_{k}() -> u32 {{ {k} }}\n")).collect::<String>();
        (0..50_000).for_each(|n| bench.put(&format!("../tree/m{}/f{n}.rs", n % 997), source(n)));
        bench.path("../tree").to_str().unwrap().to_owned()
    });
    let ripgrep = |arguments: &[&str]| {
        let run = || bench.program("rg").args(["--hidden", "-g", "!.git"]).args(arguments).arg(&tree).output();
        if run().is_ok() {
            time("`rg` there", 9, |_| drop(run()));
        }
    };
    for (case, pattern) in [
        ("with no match", "no_such_words"),
        ("with a few", r"fn \w+77\(|fn \w+_sorted\("),
        ("with very many", "pub fn"),
    ] {
        call(&bench, &tree, &format!("`grep` {case}"), "grep", pattern);
        ripgrep(&["-n", pattern]);
    }
    for glob in ["*.rs", "*.none"] {
        call(&bench, &tree, &format!("`find {glob}`"), "find", glob);
        ripgrep(&["--files", "-g", glob]);
    }
}
