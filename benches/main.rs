//! Times the real executable, as a user meets it: `cargo bench`, or `cargo bench -- WORD` for one group, or for the features
//! whose names hold that word.

mod changes;
mod daemon;
mod features;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../tests/harness/mod.rs"]
mod harness;
mod inputs;
mod sandbox;
mod screen;
mod search;
mod sessions;

use std::process::Command;
use std::time::Instant;

const GROUPS: &[(&str, fn())] = &[
    ("screen", screen::run),
    ("sandbox", sandbox::run),
    ("changes", changes::run),
    ("sessions", sessions::run),
    ("daemon", daemon::run),
    ("search", search::run),
];

fn main() {
    let words: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    if words.is_empty() {
        return GROUPS.iter().map(|(name, _)| *name).chain(["features"]).for_each(run_apart);
    }
    let is_group = |word: &String| GROUPS.iter().any(|(name, _)| name == word);
    for (name, run) in GROUPS.iter().filter(|(name, _)| words.iter().any(|word| word == name)) {
        println!("\n| `{name}` | Median, ms | Slowest, ms |\n| --- | --- | --- |");
        run();
    }
    let asks_for = |name: &str, word: &String| word == "features" || (!is_group(word) && name.contains(word));
    features::run(|name| words.iter().any(|word| asks_for(name, word)));
}

/// A process that one group has made large would be slow to fork in the next.
fn run_apart(group: &str) {
    assert!(Command::new(std::env::current_exe().unwrap()).arg(group).status().unwrap().success());
}

/// Prints one row of a group's table. `work` gets the number of its round.
fn time(case: &str, rounds: usize, mut work: impl FnMut(usize)) {
    let timed = |round| {
        let started = Instant::now();
        work(round);
        started.elapsed().as_secs_f64() * 1000.0
    };
    report(case, (0..rounds).map(timed).collect());
}

fn report(case: &str, times: Vec<f64>) {
    let slowest = times.iter().copied().fold(0.0, f64::max);
    println!("| {case} | {:.1} | {slowest:.1} |", median(times));
}

fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

/// Only Linux tells.
fn peak_kib(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.split("VmHWM:").nth(1)?.split_whitespace().next()?.parse().ok()
}
