//! Checkpoints and diffs, each beside git on the same repository.

use crate::harness::{Bench, Step};
use crate::{inputs, report, time};

pub fn run() {
    let bench = Bench::new([]);
    inputs::repository(&bench, 50_000);
    // The call's own time is all spent waiting for the checkpoint.
    let checkpoint = |_| {
        bench.server.play([Step::bash("date >stamp")]);
        let events = bench.run(&["run", "--json", "go"]).success().events();
        events.iter().find_map(|event| event["elapsed_ms"].as_f64()).unwrap()
    };
    report("The first checkpoint of 50,000 files", vec![checkpoint(0)]);
    report("A later one", (0..9).map(checkpoint).collect());
    time("`git status` there", 9, |_| drop(bench.program("git").arg("status").output()));

    let bench = Bench::new([]);
    inputs::changed_files(&bench, 500);
    time("`magi review diff` of 500 files and 50,000 changed lines", 9, |_| {
        drop(bench.magi(&["review", "diff"]).output())
    });
    time("`git diff` there", 9, |_| drop(bench.program("git").arg("diff").output()));
    let tty = bench.screen(&[]);
    tty.shows("Say what to do").send("/diff\r").shows("hunk 1 of");
    time("Go to its next hunk", 49, |round| _ = tty.send("]").shows(&format!("hunk {} of", round + 2)));
}
