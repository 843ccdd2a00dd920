use std::io::Write;

use crate::harness::{Bench, Step};
use crate::{inputs, time};

pub fn run() {
    let bench = Bench::new([]);
    let _ = inputs::sessions(&bench, 10_000);
    time("Search 10,000 sessions, of 330 MB", 9, |_| {
        drop(bench.run(&["sessions", "search", "absent words"]).success())
    });
    if bench.program("rg").arg("--version").output().is_ok() {
        time("`rg -il` there", 9, |_| {
            drop(bench.program("rg").args(["-il", "absent words", "../.magi/sessions"]).output())
        });
    }

    let bench = Bench::new([Step::bash("seq 5000")]);
    bench.run(&["run", "go"]).success();
    let (path, log) = (bench.logs().remove(0), std::fs::read_to_string(&bench.logs()[0]).unwrap());
    let step: String = log.split_inclusive('\n').skip(3).take_while(|line| !line.contains("turn_ended")).collect();
    let mut file = std::fs::File::options().append(true).open(&path).unwrap();
    (0..(200 << 20) / step.len()).for_each(|_| file.write_all(step.as_bytes()).unwrap());
    bench.run(&["run", "--continue", "/compact"]).success();
    time("Resume a compacted log of 200 MB, and run a turn", 5, |_| {
        drop(bench.run(&["run", "--continue", "on"]).success())
    });
}
