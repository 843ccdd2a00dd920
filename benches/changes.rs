//! Checkpoints and diffs, each beside git on the same repository.

use crate::harness::{Bench, Step};
use crate::time;

const COMMIT: &str = "git init -q; git add -A; git -c gc.auto=0 commit -qm start; git status >/dev/null";

pub fn run() {
    let bench = Bench::new([]);
    let source = |n: usize| (0..40).map(|k| format!("pub fn f{n}_{k}() -> u32 {{ {k} }}\n")).collect::<String>();
    (0..50_000).for_each(|n| bench.put(&format!("src/m{}/f{n}.rs", n % 997), source(n)));
    bench.sh(COMMIT).success();
    // The call's own time is all spent waiting for the checkpoint.
    let checkpoint = |_| {
        bench.server.play([Step::bash("date >stamp")]);
        let events = bench.run(&["run", "--json", "go"]).success().events();
        events.iter().find_map(|event| event["elapsed_ms"].as_f64()).unwrap()
    };
    crate::report("The first checkpoint of 50,000 files", vec![checkpoint(0)]);
    crate::report("A later one", (0..9).map(checkpoint).collect());
    time("`git status` there", 9, |_| drop(bench.program("git").arg("status").output()));

    let bench = Bench::new([]);
    let text = |n: usize, changed: usize| {
        (0..400)
            .map(|k| format!("let value_{n}_{k} = compute({k}, {});\n", if k % 8 == 0 { changed } else { 0 }))
            .collect::<String>()
    };
    (0..500).for_each(|n| bench.put(&format!("f{n}.rs"), text(n, 0)));
    bench.sh(COMMIT).success();
    (0..500).for_each(|n| bench.put(&format!("f{n}.rs"), text(n, 1)));
    let tty = bench.screen(&[]);
    tty.shows("Say what to do");
    time("Open a diff of 500 files and 50,000 changed lines", 9, |round| {
        tty.send(if round % 2 == 0 { "q\x15/diff HEAD\r" } else { "q\x15/diff @\r" })
            .shows(if round % 2 == 0 { "[since HEAD]" } else { "[since @]" })
            .shows("of 500 seen");
    });
    time("Go to its next hunk", 49, |round| _ = tty.send("]").shows(&format!("hunk {} of", round + 2)));
    time("`magi review diff` there", 9, |_| drop(bench.magi(&["review", "diff"]).output()));
    time("`git diff` there", 9, |_| drop(bench.program("git").arg("diff").output()));
}
