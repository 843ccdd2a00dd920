use std::io::Write;

use serde_json::json;

use crate::harness::{Bench, Step};
use crate::time;

pub fn run() {
    let bench = Bench::new([Step::bash("seq 5000")]);
    bench.sh("$MAGI run go; $MAGI run --continue on; $MAGI run --continue /compact").success();
    let (path, log) = (bench.logs().remove(0), std::fs::read_to_string(&bench.logs()[0]).unwrap());
    (0..10_000).for_each(|n| bench.put(&format!("../.magi/sessions/copy{n}.jsonl"), &log));
    let title = |n| {
        json!({"session": format!("copy{n}"), "title": "A title of a few words", "by_user": false}).to_string() + "\n"
    };
    bench.put("../.magi/titles.jsonl", (0..10_000).map(title).collect::<String>());
    time("List 10,000 sessions", 9, |_| drop(bench.run(&["sessions", "list"]).success()));
    time("Search them, 330 MB", 9, |_| drop(bench.run(&["sessions", "search", "absent words"]).success()));
    if bench.program("rg").arg("--version").output().is_ok() {
        time("`rg -il` there", 9, |_| {
            drop(bench.program("rg").args(["-il", "absent words", "../.magi/sessions"]).output())
        });
    }

    let step: String = log.split_inclusive('\n').skip(3).take_while(|line| !line.contains("turn_ended")).collect();
    let mut file = std::fs::File::options().append(true).open(&path).unwrap();
    (0..(200 << 20) / step.len()).for_each(|_| file.write_all(step.as_bytes()).unwrap());
    let id = path.file_stem().unwrap().to_str().unwrap();
    bench.run(&["run", "--resume", id, "/compact"]).success();
    time("Resume a compacted log of 200 MB, and run a turn", 5, |_| {
        drop(bench.run(&["run", "--resume", id, "on"]).success())
    });
}
