//! Times the real executable, as a user meets it: `cargo bench`, or `cargo bench -- NAME` for one group.

mod changes;
mod daemon;
mod extensions;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../tests/harness/mod.rs"]
mod harness;
mod sandbox;
mod screen;
mod sessions;
mod start;
mod tools;

use std::time::Instant;

const GROUPS: &[(&str, fn())] = &[
    ("start", start::run),
    ("screen", screen::run),
    ("sandbox", sandbox::run),
    ("changes", changes::run),
    ("sessions", sessions::run),
    ("daemon", daemon::run),
    ("tools", tools::run),
    ("extensions", extensions::run),
];

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    println!("| Case | Median, ms | Slowest, ms |\n| --- | --- | --- |");
    GROUPS
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name))
        .for_each(|(_, run)| run());
}

/// Prints one row of the table. `work` gets the number of its round.
fn time(case: &str, rounds: usize, mut work: impl FnMut(usize)) {
    let timed = |round| {
        let started = Instant::now();
        work(round);
        started.elapsed().as_secs_f64() * 1000.0
    };
    report(case, (0..rounds).map(timed).collect());
}

fn report(case: &str, mut times: Vec<f64>) {
    times.sort_by(f64::total_cmp);
    println!("| {case} | {:.1} | {:.1} |", times[times.len() / 2], times[times.len() - 1]);
}
