//! A scripted session that is killed, cut, stalled and split at seeded random points, on every API.

use std::io::{BufRead, BufReader};
use std::ops::Range;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::harness::{APIS, Bench, Ending, Step};

const DURABLE: [&str; 7] = ["setup", "user", "assistant", "tool_result", "checkpoint", "changes", "turn_ended"];
const ANSWER: &str = "Alles geändert: 完成 🎉\nBye";

#[test]
fn a_few_kills_lose_nothing() {
    each_seed(0..16, 2, killed);
}

#[test]
fn a_few_broken_streams_lose_nothing() {
    each_seed(0..12, 12, broken);
}

#[test]
#[ignore = "takes minutes"]
fn a_thousand_of_each_fault_lose_nothing() {
    each_seed(0..1000, 2, killed);
    each_seed(0..1000, 16, broken);
}

/// A failure names its seed, as its thread's name.
fn each_seed(seeds: Range<u64>, at_once: usize, round: fn(&str, u64)) {
    for batch in seeds.collect::<Vec<_>>().chunks(at_once) {
        std::thread::scope(|scope| {
            for &seed in batch {
                let named = std::thread::Builder::new().name(format!("seed {seed}"));
                named.spawn_scoped(scope, move || round(APIS[seed as usize % APIS.len()], seed)).unwrap();
            }
        });
    }
}

fn killed(api: &str, seed: u64) {
    let versions = ["one", "two", "three"].map(|word| format!("{word}\n{}", "A line of the user's.\n".repeat(2000)));
    let script = [
        Step::edit("file", "one", "two").thinking("hm"),
        Step::bash("setsid tail -f /dev/null >/dev/null & seq 3"),
        Step::calls("subagent", json!({"task": "Go on"})),
        Step::edit("file", "two", "three"),
        Step::says("Reported"),
        Step::calls("bash", json!({"command": "tail -f /dev/null", "background": true})),
        Step::says(ANSWER),
    ];
    let (bench, mut random) = (Bench::on(api, script), Rng::with_seed(seed));
    bench.put("file", &versions[0]);
    let mut child = bench.magi(&["run", "--json", "go"]).env("TMPDIR", &bench.user).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
    let mut printed: Vec<_> = lines.by_ref().take(random.usize(..48)).collect();
    // Somewhere between that event and the next few.
    (0..random.u32(..150_000)).for_each(|turn| _ = std::hint::black_box(turn));
    child.kill().and_then(|()| child.wait()).unwrap();
    printed.extend(lines);

    await_every_process(&bench);
    assert!(versions.contains(&bench.text("file")), "the file is half written");
    let acknowledged = durable(printed.iter().map(String::as_str));
    let Some(log) = bench.logs().pop().filter(|log| log.metadata().unwrap().len() > 0) else {
        return assert!(acknowledged.is_empty());
    };
    // The server refuses a history that is not valid. A request of the dead process may still reach it.
    bench.server.play([]);
    bench.run(&["run", "--continue", "on"]).success();
    assert!(durable(std::fs::read_to_string(log).unwrap().lines()).starts_with(&acknowledged), "an entry is lost");
}

fn durable<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<[Value; 4]> {
    let entries = lines.filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let entries = entries.filter(|entry| DURABLE.iter().any(|kind| entry["type"] == *kind));
    entries.map(|entry| ["type", "text", "content", "usage"].map(|key| entry[key].clone())).collect()
}

/// Commands are known by their folder, and the sandbox's own processes by their arguments.
fn await_every_process(bench: &Bench) {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::process::{Pid, PidfdFlags, pidfd_open};
    for entry in std::fs::read_dir("/proc").unwrap().flatten() {
        let arguments = std::fs::read_to_string(entry.path().join("cmdline")).unwrap_or_default();
        let is_inside = entry.path().join("cwd").read_link().is_ok_and(|folder| folder.starts_with(&bench.user));
        let pid = entry.file_name().to_str().and_then(|name| Pid::from_raw(name.parse().ok()?));
        let ours = pid.filter(|_| is_inside || arguments.contains(bench.user.to_str().unwrap()));
        if let Some(handle) = ours.and_then(|pid| pidfd_open(pid, PidfdFlags::empty()).ok()) {
            let ended = poll(&mut [PollFd::new(&handle, PollFlags::IN)], Some(&Timespec { tv_sec: 12, tv_nsec: 0 }));
            assert_eq!(ended, Ok(1), "a process is left: {arguments}");
        }
    }
}

fn broken(api: &str, seed: u64) {
    let mut random = Rng::with_seed(seed);
    let ending = [Ending::Whole, Ending::Cut, Ending::Stall][seed as usize / APIS.len() % 3];
    let write = Step::write("file", ANSWER).thinking("Erst überlegen");
    let steps = [write, Step::says(ANSWER), Step::says(ANSWER)];
    let victim = random.usize(..2);
    let mangled = Step::Mangled(steps[victim].clone().reply(), ending, random.u64(..));
    let mut bench =
        Bench::on(api, steps[..victim].iter().cloned().chain([mangled]).chain(steps[victim..].iter().cloned()));
    if ending == Ending::Stall {
        bench.set("/stream/idle_timeout", json!(1));
    }
    let ran = bench.run(&["run", "go"]).success();
    assert_eq!([ran.stdout.trim_end(), &bench.text("file")], [ANSWER; 2]);
    bench.run(&["run", "--continue", "on"]).success();
    assert!(!std::fs::read_to_string(&bench.logs()[0]).unwrap().contains(char::REPLACEMENT_CHARACTER));
}
