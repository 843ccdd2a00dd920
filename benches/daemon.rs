use std::io::Write;

use serde_json::json;

use crate::harness::{Bench, Client, Daemon};
use crate::{report, time};

const SESSIONS: usize = 200;

fn turn(bench: &Bench) -> Client {
    let mut client = Client::on_socket(bench);
    client.open(bench, json!("new"));
    client.prompt("go");
    client
}

pub fn run() {
    let bench = Bench::new([]);
    let daemon = Daemon::start(&bench);
    bench.server.give_each(100);
    time("100 steps in process", 5, |_| drop(bench.run(&["run", "--json", "go"]).success()));
    time("100 steps through the daemon", 5, |_| drop(turn(&bench).event("turn_ended")));

    bench.server.give_each(20);
    time("200 sessions at once, 20 steps each", 1, |_| {
        let mut clients: Vec<_> = (0..SESSIONS).map(|_| turn(&bench)).collect();
        for client in &mut clients {
            assert_eq!(client.event("turn_ended")["outcome"], "done");
            assert_eq!(client.seen.iter().filter(|message| message["event"]["success"] == true).count(), 20);
        }
    });
    let status = std::fs::read_to_string(format!("/proc/{}/status", daemon.0.id())).unwrap_or_default();
    let peak = status.split("VmHWM:").nth(1).and_then(|rest| rest.split_whitespace().next()?.parse::<f64>().ok());
    peak.inspect(|kib| report("The daemon's peak memory for each, in KiB", vec![kib / SESSIONS as f64]));

    let path = bench.logs().remove(0);
    let mut log = std::fs::File::options().append(true).open(&path).unwrap();
    (0..10_000).for_each(|n| {
        writeln!(log, "{}", json!({"type": "user", "text": format!("A prompt of a few words, number {n}.")})).unwrap()
    });
    writeln!(log, "{}", json!({"type": "turn_ended", "outcome": "done", "elapsed_ms": 0})).unwrap();
    let id = path.file_stem().unwrap().to_str().unwrap();
    time("Attach the screen to a session of 10,000 messages", 5, |_| {
        _ = bench.screen(&["attach", id]).shows("number 9999.")
    });
}
