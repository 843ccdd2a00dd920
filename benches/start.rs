use crate::harness::Bench;
use crate::time;

pub fn run() {
    let bench = Bench::new([]);
    time("`magi run`, one request", 30, |_| drop(bench.run(&["run", "go"]).success()));
    for n in 0..500 {
        let text =
            format!("---\ndescription: {}\n---\n{}", "Does a thing. ".repeat(20), "A line of the body.\n".repeat(500));
        bench.put(&format!(".agents/skills/s{n}/SKILL.md"), text);
    }
    time("The same with 500 skills of 10 KB", 30, |_| drop(bench.run(&["run", "go"]).success()));
}
