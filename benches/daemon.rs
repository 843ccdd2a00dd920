use serde_json::json;

use crate::harness::{Bench, Client, Daemon};
use crate::{inputs, peak_kib, report, time};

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
    bench.server.give_each(20);
    time("200 sessions at once, 20 steps each", 1, |_| {
        let mut clients: Vec<_> = (0..SESSIONS).map(|_| turn(&bench)).collect();
        for client in &mut clients {
            assert_eq!(client.event("turn_ended")["outcome"], "done");
            assert_eq!(client.seen.iter().filter(|message| message["event"]["success"] == true).count(), 20);
        }
    });
    peak_kib(daemon.0.id())
        .inspect(|kib| report("The daemon's peak memory for each, in KiB", vec![kib / SESSIONS as f64]));

    let bench = Bench::new([]);
    let (_, _daemon) = (inputs::session(&bench, 10_000), Daemon::start(&bench));
    let path = bench.logs().remove(0);
    let id = path.file_stem().unwrap().to_str().unwrap();
    time("Attach the screen to a session of 10,000 messages", 5, |_| {
        _ = bench.screen(&["attach", id]).shows("answer 4999.")
    });
}
